"""Modules of PTX and their kernels."""

import ctypes
import functools
import operator
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import SupportsIndex

from . import _native
from ._arguments import Loan, Parameter, pack
from ._errors import PtxWarning
from ._native import get_display_name

Extents = SupportsIndex | Sequence[SupportsIndex]


def _to_dim3(what: str, extents: Extents) -> tuple[int, int, int]:
    given = [operator.index(extent) for extent in (extents if isinstance(extents, Sequence) else [extents])]
    if not 1 <= len(given) <= 3 or min(given) < 1 or max(given) >= 2**32:
        raise ValueError(f"the {what} must have one to three extents, each from 1 to 2^32 - 1, not {extents}")
    x, y, z = [*given, 1, 1][:3]
    return x, y, z


def _to_optional_dim3(what: str, extents: Extents | None) -> tuple[int, int, int]:
    return (0, 0, 0) if extents is None else _to_dim3(what, extents)


def _raises_on_interrupt() -> bool:
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler


class Kernel:
    """An entry point. `kernel[grid, block](arguments)` launches it, as does `kernel[grid, block, shared_bytes]`."""

    def __init__(self, executable: "_native._Executable", name: str, parameters: Sequence[Parameter]) -> None:
        self._executable = executable
        self.name = name
        self.parameters = tuple(parameters)

    def __repr__(self) -> str:
        return f"<kernel {self._get_signature()}>"

    def _get_signature(self) -> str:
        if (name := get_display_name(self.name)) != self.name:
            return name
        return f"{name}({', '.join(f'{param.type} {param.name}' for param in self.parameters)})"

    def __getitem__(self, shape: tuple[Extents, Extents] | tuple[Extents, Extents, int]) -> Callable[..., None]:
        if not isinstance(shape, tuple) or len(shape) not in (2, 3):
            raise TypeError("a launch is kernel[grid, block](...) or kernel[grid, block, shared_bytes](...)")
        return functools.partial(self.launch, *shape[:2], shared_bytes=shape[2] if len(shape) == 3 else 0)

    def launch(
        self,
        grid: Extents,
        block: Extents,
        *arguments: object,
        shared_bytes: int = 0,
        cooperative: bool = False,
        cluster: Extents | None = None,
    ) -> None:
        """Runs the kernel on the arrays' own memory, and waits for it. Other Python threads go on meanwhile."""
        if len(arguments) != len(self.parameters):
            raise TypeError(f"{self._get_signature()} takes {len(self.parameters)} arguments, not {len(arguments)}")
        if not 0 <= shared_bytes < 2**32:
            raise ValueError(f"shared_bytes must be from 0 to 2^32 - 1, not {shared_bytes}")
        loans: list[Loan] = []
        packed: list[bytes] = []
        for param, argument in zip(self.parameters, arguments):
            try:
                packed.append(pack(param, argument, loans))
            except (OverflowError, TypeError, ValueError) as error:
                place = f"argument {len(packed)} of {get_display_name(self.name)} ({param.type} {param.name})"
                raise type(error)(f"{place}: {error}") from None
        shape = _to_dim3("grid", grid), _to_dim3("block", block), _to_optional_dim3("cluster", cluster)
        arrays = [(loan.address, loan.size) for loan in loans]
        _native.launch(
            self._executable, self.name, *shape, shared_bytes, cooperative, packed, arrays, _raises_on_interrupt()
        )

    def estimate_registers(self) -> int:
        """About how many registers a GPU would give each thread."""
        return _native.estimate_registers(self._executable, self.name)

    def emit(self, stage: str, block: Extents | None = None) -> str:
        """The kernel as it stands after a stage of the compiler, as `ptx-jit --emit` shows it."""
        return _native.emit(self._executable, self.name, stage, _to_optional_dim3("block", block))


class Module(Mapping[str, Kernel]):
    """Loaded PTX, as a mapping from names to kernels.

    `ptx` is the text, the bytes of a file that holds it, or a `Path` to either. The other keywords are the
    command's options, such as `device="sm_13"`, `vector_width=8` or `O=0`.
    """

    def __init__(
        self,
        ptx: str | bytes | os.PathLike[str],
        *,
        name: str | None = None,
        strict: bool = False,
        **options: str | int,
    ) -> None:
        if isinstance(ptx, os.PathLike):
            name, ptx = name or os.fspath(ptx), Path(ptx).read_bytes()
        flags = {
            ("-" if len(key) == 1 else "--") + key.replace("_", "-"): str(
                int(value) if isinstance(value, bool) else value
            )
            for key, value in options.items()
        }
        image = ptx.encode() if isinstance(ptx, str) else ptx
        self._executable = _native.load(image, name or "module.ptx", strict, flags.items())
        self._kernels = {
            kernel: Kernel(self._executable, kernel, [Parameter(*param) for param in params])
            for kernel, params in _native.list_kernels(self._executable)
        }
        for warning in _native.get_warnings(self._executable):
            warnings.warn(warning.rstrip(), PtxWarning, stacklevel=2)

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            raise KeyError(f"there is no kernel {name!r} among {list(self._kernels)}")
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)

    __hash__ = object.__hash__

    def get_variable(self, name: str) -> memoryview:
        """The memory of a `.global` or `.const` variable, to read or to write."""
        address, size = _native.find_variable(self._executable, name)
        memory = (ctypes.c_char * size).from_address(address)
        vars(memory)["owner"] = self
        return memoryview(memory).cast("B")

    def emit(self, stage: str, block: Extents | None = None) -> str:
        """As `Kernel.emit`, with all kernels in one module."""
        return _native.emit(self._executable, None, stage, _to_optional_dim3("block", block))
