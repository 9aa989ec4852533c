"""Runs NVIDIA PTX on the CPU.

Activation imports this before pytest starts, which would warn of that but for the word PYTEST_DONT_REWRITE.
"""

from . import _native
from ._activation import activate, get_include_dir, get_library_dir
from ._arguments import Parameter
from ._errors import Error, KernelFault, PtxError, PtxWarning
from ._module import Kernel, Module

__version__: str = _native.version

__all__ = [
    "Error",
    "Kernel",
    "KernelFault",
    "Module",
    "Parameter",
    "PtxError",
    "PtxWarning",
    "activate",
    "get_include_dir",
    "get_library_dir",
]
