"""Tensor maps for Triton's descriptors. Triton lists axes from the outermost on, and CUDA from the innermost."""

from collections.abc import Sequence
from ctypes import c_int, c_uint32, c_uint64, c_void_p
from typing import Any

from .libcuda import TensorMap

_NO_INTERLEAVE = 0
_NO_L2_PROMOTION = 0


def _reverse(kind: Any, numbers: Sequence[int]) -> Any:
    return (kind * len(numbers))(*reversed(numbers))


def _describe_tensor(address: int, size: int, kind: int, shape: Sequence[int], strides: Sequence[int]) -> list[object]:
    if len(strides) != len(shape):
        raise ValueError(f"a descriptor with the shape {shape} cannot have the strides {strides}")
    outer_strides = [stride * size for stride in strides[:-1]]
    return [kind, len(shape), c_void_p(address), _reverse(c_uint64, shape), _reverse(c_uint64, outer_strides)]


def make_tiled(
    address: int,
    swizzle: int,
    size: int,
    kind: int,
    box: Sequence[int],
    shape: Sequence[int],
    strides: Sequence[int],
    fill: int,
) -> TensorMap:
    """An element has `size` bytes, and the `strides` count elements."""
    if len(box) != len(shape):
        raise ValueError(f"a descriptor with the shape {shape} cannot have blocks of {box}")
    result = TensorMap()
    result.encode(
        "Tiled",
        *_describe_tensor(address, size, kind, shape, strides),
        _reverse(c_uint32, box),
        _reverse(c_uint32, [1] * len(shape)),
        _NO_INTERLEAVE,
        swizzle,
        _NO_L2_PROMOTION,
        fill,
    )
    return result


def make_im2col(
    address: int,
    swizzle: int,
    size: int,
    kind: int,
    box: Sequence[int],
    shape: Sequence[int],
    strides: Sequence[int],
    fill: int,
    lower_corner: Sequence[int],
    upper_corner: Sequence[int],
    steps: Sequence[int],
) -> TensorMap:
    if not len(steps) == len(lower_corner) + 2 == len(upper_corner) + 2 == len(shape):
        raise ValueError(f"the corners or the element strides of a descriptor do not fit its shape {shape}")
    pixels, channels = box
    result = TensorMap()
    result.encode(
        "Im2col",
        *_describe_tensor(address, size, kind, shape, strides),
        _reverse(c_int, lower_corner),
        _reverse(c_int, upper_corner),
        channels,
        pixels,
        _reverse(c_uint32, steps),
        _NO_INTERLEAVE,
        swizzle,
        _NO_L2_PROMOTION,
        fill,
    )
    return result
