"""Decides what runs for each operator, and registers that with PyTorch's dispatcher."""

import functools
import re
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch._C import DispatchKey
from torch._C import _dispatch_has_kernel_for_dispatch_key as has_kernel
from torch._C._dynamo import eval_frame

from . import attention, compositions, corrections, graphs, kernel, precision, random, streams
from .host import HostOperator, Prepare
from .operands import Compute, Operands

_NAMESPACES = ("aten", "fsdp", "quantization", "quantized")

# These launch no kernel, or only through other operators. Views are left alone too.
_NATIVE = re.compile(
    r"empty\w*|_efficientzerotensor|resize_\w*|set_|is_set_to|record_stream|_local_scalar_dense|_fused_sdp_choice"
    r"|_nested_compute_contiguous_strides_offsets|_scaled_dot_product_(flash|efficient)_attention\w*"
    r"|_use_(cudnn|miopen)_ctc_loss"
)
_NATIVE_IF_SPARSE_OR_NESTED = re.compile(
    r"\w*resize\w*|copy_\w*|_to_copy|clone|zero_|\w*_like|_coalesced_|_sparse_\w*tensor\w*|_nested_tensor_\w*(s|size)"
    r"|_scaled_dot_product\w*|\w*(indices|values)(_copy)?"
)

# These have one kernel for all devices, which launches CUDA's own without asking the dispatcher.
_HIDDEN = ["convolution", "_convolution", "copy_", "ldexp.Tensor", "ldexp.out", "ldexp_"]

# The kernel that an operator with an `out` form gets by default. It allocates the results and calls that form.
_THROUGH_OUT = DispatchKey.CompositeExplicitAutogradNonFunctional
_COMPOSITE = DispatchKey.CompositeExplicitAutograd, DispatchKey.CompositeImplicitAutograd

_OWN: dict[str, tuple[Compute, Prepare | None]] = {
    **{name: (compute, None) for name, compute in (compositions.OPERATORS | corrections.OPERATORS).items()},
    **attention.OPERATORS,
    **random.OPERATORS,
}

# The registrations last as long as these.
_libraries: dict[str, torch.library.Library] = {}


def _call(overload: Any, key: DispatchKey, operands: Operands) -> Compute:
    call = functools.partial(overload._op_dk, key)
    if torch._C._should_allow_numbers_as_tensors(operands.name) or len(operands.plain_tensors) < 2:
        return call

    def call_with_numbers(*args: Any, **kwargs: Any) -> Any:
        try:
            return call(*args, **kwargs)
        except RuntimeError:
            # A call with a number fails before its kernel starts.
            if (wrapped := operands.wrap_numbers(args)) is args:
                raise
        return call(*wrapped, **kwargs)

    return call_with_numbers


@functools.cache
def _change_settings() -> None:
    """Not before the first operator, since PyTorch's optimisers start CUDA in programs for the CPU too."""
    # For good, since many programs turn it on. Its operators then give way to ATen's own.
    torch._C._set_cudnn_enabled(False)
    torch._C._set_cudnn_enabled = type(torch.backends.cudnn).__dict__["enabled"].setter = lambda enabled: None
    # A thread for each device would bring a second team of OpenMP's, which fights the first for the cores.
    torch.autograd.set_multithreading_enabled(False)


def _make_kernel(name: str, key: str) -> Callable[[Any, Any], Any]:
    _change_settings()
    namespace, _, short = name.partition("::")
    packet, _, form = short.partition(".")
    overload = getattr(getattr(getattr(torch.ops, namespace), packet), form or "default")
    operands = Operands(overload._schema)

    if key == "CUDA" and short in _OWN:
        compute, prepare = _OWN[short]
    else:
        keys = (getattr(DispatchKey, key.replace("CUDA", "CPU")), *_COMPOSITE)
        if (found := next((each for each in keys if has_kernel(name, each)), None)) is None:
            raise NotImplementedError(f"ptx-jit does not implement {name}, for which PyTorch has no CPU kernel")
        compute, prepare = _call(overload, found, operands), None
        if "generator" in operands.names:
            compute, prepare = random.with_cpu_generator(compute), random.reserving()

    # The kernels of optimisers keep the shapes in their long lists.
    reshaped = [] if re.fullmatch(r"_(foreach|fused)_\w+_", packet) else operands.written
    compute = precision.with_wide_sums(operands, compute)
    operator = HostOperator(operands, compute, key != "CUDA", has_kernel(name, "Negative"), prepare, reshaped)
    if key == "CUDA" and not operands.written and has_kernel(name, _THROUGH_OUT) and has_kernel(name, "CPU"):
        through_out = _call(overload, _THROUGH_OUT, operands)
        if operands.plain_tensors[:1] != [0] or f"{packet}.out" in _OWN:
            return lambda args, kwargs: through_out(*args, **kwargs)
        return functools.partial(kernel.run_or_allocate, operator, through_out)
    return functools.partial(kernel.run, operator)


def _defer(name: str, key: str) -> Compute:
    """Most operators are never called, so each kernel is made at its first call."""
    run = None

    def enter(*args: Any, **kwargs: Any) -> Any:
        nonlocal run
        if run is None:
            run = _make_kernel(name, key)
        return run(args, kwargs)

    return enter


def _hide_from_dynamo(function: Compute) -> None:
    """Otherwise `torch.compile` would trace the kernels of the operators that it leaves to run eagerly."""
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(function.__code__, eval_frame._FrameExecStrategy(skip, skip))


def _needs_kernel(name: str, key: str) -> bool:
    packet, _, form = name.partition(".")
    short = packet.partition("::")[2]
    if _NATIVE.fullmatch(short) or (key != "CUDA" and _NATIVE_IF_SPARSE_OR_NESTED.fullmatch(short)):
        return False
    results = torch._C._get_schema(packet, form).returns
    if any(each.alias_info and not each.alias_info.is_write for each in results):
        return False
    # The others only ask for a sparse or nested tensor's properties.
    return key == "CUDA" or any("Tensor" in str(each.type) for each in results)


def _register_kernels() -> None:
    names = [name for name in torch._C._dispatch_get_all_op_names() if name.partition("::")[0] in _NAMESPACES]
    hidden = {f"aten::{name}" for name in _HIDDEN}
    for key in ("CUDA", "NestedTensorCUDA", "SparseCUDA", "SparseCsrCUDA"):
        parsed = getattr(DispatchKey, key)
        for name in names:
            if (has_kernel(name, parsed) or (key == "CUDA" and name in hidden)) and _needs_kernel(name, key):
                namespace, _, short = name.partition("::")
                if namespace not in _libraries:
                    _libraries[namespace] = torch.library.Library(namespace, "IMPL")
                _libraries[namespace].m.impl(short, key, _defer(name, key), False)
    _hide_from_dynamo(_defer("", ""))


def install() -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        _register_kernels()
    graphs.install()
    torch._C._cuda_sleep = streams.sleep
