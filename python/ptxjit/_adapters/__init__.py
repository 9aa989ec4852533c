"""Adapts the clients that need more than a driver, each as soon as it has been imported."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

# For each client's module, ours that has an `adapt` for it.
_ADAPTERS = {
    "cuda.bindings.cyruntime": ".cuda_bindings",
    "cuda.core": ".cuda_core",
    "cupy": ".cupy",
    "pycuda.compiler": ".pycuda",
    "torch": ".torch",
    "triton": ".triton",
}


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
                execute(module)
                if sys.modules.get(name) is module:
                    _adapt(name)

            vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec


_FINDER = _Finder()


def install() -> None:
    if _FINDER in sys.meta_path:
        return
    sys.meta_path.insert(0, _FINDER)
    for name in _ADAPTERS:
        if sys.modules.get(name):
            _adapt(name)
