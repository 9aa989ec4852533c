"""Adapts the clients that need more than a driver, each as soon as it has been imported."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import leaks

# For each client's module, ours that has an `adapt` for it.
_ADAPTERS = {
    "cuda.bindings.cyruntime": ".cuda_bindings",
    "cuda.core": ".cuda_core",
    "cupy": ".cupy_checks",
    "cupy_backends.cuda.libs.cusolver": ".cupy_errors",
    "cupy_backends.cuda.libs.cusparse": ".cupy_errors",
    "cupy_backends.cuda.libs.nccl": ".cupy_errors",
    "pycuda.compiler": ".pycuda",
    "torch": ".torch",
    "torch._inductor.codecache": ".inductor",
    "torch._inductor.compile_fx": ".torch.checks",
    "torch._inductor.fx_passes.pad_mm": ".inductor",
    "torch._inductor.runtime.triton_heuristics": ".inductor",
    "torch._inductor.select_algorithm": ".inductor",
    "triton": ".triton",
    "triton.profiler": ".triton.proton",
}
# Ours that has a `prepare`, which must come before the client's module runs.
_PREPARERS = {"torch": ".torch.checks"}


def _adapt(name: str) -> None:
    importlib.import_module(_ADAPTERS[name], __name__).adapt(sys.modules[name])


class _Finder:
    """Leaves the search to the other finders, and adds a step to the loading."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _ADAPTERS:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path[sys.meta_path.index(self) + 1 :])
        spec = next(filter(None, specs), None)
        if spec and spec.origin and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                if name in _PREPARERS:
                    importlib.import_module(_PREPARERS[name], __name__).prepare()
                execute(module)
                if sys.modules.get(name) is module:
                    _adapt(name)

            vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec


_FINDER = _Finder()


def install() -> None:
    if _FINDER in sys.meta_path:
        return
    leaks.ignore_allocators()
    sys.meta_path.insert(0, _FINDER)
    for name in _ADAPTERS:
        if sys.modules.get(name):
            _adapt(name)
