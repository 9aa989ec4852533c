"""From the values of a call to the parameters of Triton's kernel."""

import ctypes
import inspect
import operator
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from triton.backends.nvidia.driver import make_tensordesc_arg

from ..._arguments import Parameter, point_into_storage
from . import libcuda

# A type in Triton's signature, such as "*fp16", "i32" or "constexpr", or a tuple of them.
Kind = str | tuple["Kind", ...]

_WORD_MASK = 2**64 - 1
# Since 3.8 it takes a third argument, and ignores it.
_IGNORED = (None,) * (len(inspect.signature(make_tensordesc_arg).parameters) - 2)


def _get_single_bits(value: float) -> int:
    return int.from_bytes(ctypes.c_float(value), "little")


_FLOAT_BITS: dict[str, Callable[[float], int]] = {
    # Triton's own launcher truncates too.
    "bf16": lambda value: _get_single_bits(value) >> 16,
    "fp16": lambda value: int.from_bytes(struct.pack("<e", value), "little"),
    "f32": _get_single_bits,
    "fp32": _get_single_bits,
    "fp64": lambda value: int.from_bytes(struct.pack("<d", value), "little"),
}


class Arguments:
    """The `words` hold the bits of each parameter but the `maps`. `places` has what `libcuda.locate` gives for each tensor."""

    __slots__ = ("_layouts", "maps", "places", "tensors", "words")

    def __init__(self, kinds: Iterable[Kind], values: Iterable[Any], layouts: Sequence[Any]) -> None:
        """If the kernel uses TMA, the compiler has given each of its descriptors a layout."""
        self._layouts = layouts
        self.maps: dict[int, libcuda.TensorMap] = {}
        self.words: list[int] = []
        self.places: set[int] = set()
        self.tensors: dict[int, Any] = {}
        self._add(kinds, values)

    def _add(self, kinds: Iterable[Kind], values: Iterable[Any]) -> None:
        for kind, value in zip(kinds, values):
            if isinstance(kind, tuple):
                self._add(kind, value)
            elif kind[0] == "*":
                self.add_pointer(value)
            elif kind[0] in "iu":
                self.words.append(operator.index(value) & _WORD_MASK)
            elif kind in _FLOAT_BITS:
                self.words.append(_FLOAT_BITS[kind](value))
            elif kind.startswith("tensordesc"):
                self._add_descriptor(value)
            elif kind != "constexpr":
                raise NotImplementedError(f"ptx-jit cannot pass an argument of type {kind} to a Triton kernel")

    def _add_descriptor(self, value: Any) -> None:
        layout = self._layouts[len(self.maps)] if self._layouts else None
        first, *numbers = make_tensordesc_arg(value, layout, *_IGNORED)
        if layout:
            self.maps[len(self.words)] = first
        self.add_pointer(value.base if layout else first)
        self._add(["i64"] * len(numbers), numbers)

    def add_pointer(self, value: Any) -> None:
        if value is None or isinstance(value, int):
            self.words.append(value or 0)
            return
        if getattr(value, "is_cuda", False) and hasattr(value, "get_device"):
            address = value.data_ptr()
            self.places.add(value.get_device())
        elif getattr(value, "is_meta", False):
            raise ValueError("a tensor on the meta device has no memory for a Triton kernel to use")
        elif not hasattr(value, "data_ptr"):
            raise TypeError(f"a pointer must be an address or have a method data_ptr, unlike {type(value).__name__}")
        elif address := value.data_ptr():
            self.places.add(libcuda.locate(address))
        self.tensors[len(self.words)] = value
        self.words.append(address)

    def get_value(self, index: int, parameter: Parameter) -> object:
        """An argument in the form that `ptxjit.Kernel` takes."""
        if index in self.maps:
            return bytes(self.maps[index])
        if index in self.tensors:
            return point_into_storage(self.tensors[index], self.words[index])
        word = self.words[index] & (1 << 8 * parameter.size) - 1
        if parameter.type.endswith("]"):
            return word.to_bytes(parameter.size, "little")
        if parameter.type.startswith(".f"):
            return struct.unpack({2: "<e", 4: "<f", 8: "<d"}[parameter.size], word.to_bytes(parameter.size, "little"))[
                0
            ]
        return word
