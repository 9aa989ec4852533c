"""Makes `device="cuda"` work in a PyTorch whose kernels have no PTX; see docs/pytorch.md.

Allocation, views, streams and events stay PyTorch's own, on our runtime. Its operators run as their CPU kernels.
"""

import operator
from types import ModuleType

TESTED_VERSIONS = "2.11 and 2.16"

_PRIVATE_NAMES = [
    "_C.DisableTorchFunction",
    "_C._DisableAutocast",
    "_C._construct_storage_from_data_pointer",
    "_C._cuda_exchangeDevice",
    "_C._cuda_getCurrentRawStream",
    "_C._cuda_getDevice",
    "_C._cuda_isCurrentStreamCapturing",
    "_C._cuda_sleep",
    "_C._dispatch_get_all_op_names",
    "_C._dispatch_has_kernel_for_dispatch_key",
    "_C._dynamo.eval_frame.set_code_exec_strategy",
    "_C._get_schema",
    "_C._is_any_autocast_enabled",
    "_C._set_conj",
    "_C._set_cudnn_enabled",
    "_C._set_neg",
    "_C._should_allow_numbers_as_tensors",
    "cuda._lazy_call",
    "ops.aten.add.Tensor._op_dk",
]


def _require(torch: ModuleType, name: str) -> None:
    try:
        operator.attrgetter(name)(torch)
    except AttributeError:
        raise RuntimeError(
            f"ptx-jit needs torch.{name} for CUDA tensors, and PyTorch {torch.__version__} lacks it; "
            f"ptx-jit was tested with PyTorch {TESTED_VERSIONS}"
        ) from None


def _hide_cupti(torch: ModuleType) -> None:
    """The profiler would turn to CUPTI by default. Without it, it times CUDA's work with events."""
    activities = torch.autograd._supported_activities

    def list_activities() -> set[object]:
        return activities() - {torch.autograd.ProfilerActivity.CUDA}

    torch.autograd._supported_activities = torch.autograd.profiler._supported_activities = list_activities


def adapt(torch: ModuleType) -> None:
    if not torch.version.cuda:
        return

    def install() -> None:
        for name in _PRIVATE_NAMES:
            _require(torch, name)
        from . import checks, registry

        checks.warn_if_too_late()
        registry.install()

    _require(torch, "autograd._supported_activities")
    _hide_cupti(torch)
    if torch.distributed.is_available():
        from . import distributed

        distributed.install()
    _require(torch, "cuda._lazy_call")
    torch.cuda._lazy_call(install)
