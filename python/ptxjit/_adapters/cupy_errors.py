"""The driver names a library that we lack only once. This makes each of CuPy's errors from one say so too."""

from types import ModuleType
from typing import Any

# For each of CuPy's modules, the library and the class of its errors.
_LACKING = {
    "cusolver": ("cuSOLVER", "CUSOLVERError"),
    "cusparse": ("cuSPARSE", "CuSparseError"),
    "nccl": ("NCCL", "NcclError"),
}


def adapt(bindings: ModuleType) -> None:
    library, class_name = _LACKING[bindings.__name__.rpartition(".")[2]]
    error_class = getattr(bindings, class_name)
    initialize = error_class.__init__

    def initialize_with_note(error: Exception, *arguments: Any, **keywords: Any) -> None:
        initialize(error, *arguments, **keywords)
        error.add_note(f"ptx-jit has no {library}, and NVIDIA's works only with their driver")

    error_class.__init__ = initialize_with_note
