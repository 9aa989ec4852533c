"""Encodes a case's tensor maps through the library under test, since their bytes are opaque."""

from __future__ import annotations

import ctypes as C
from collections.abc import Callable
from typing import Any

# A value's position is its number in the Driver API.
TYPES = ["u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f64", "bf16", "f32.ftz", "tf32", "tf32.ftz"]
INTERLEAVES, SWIZZLES, L2_PROMOTIONS = [0, 16, 32], [0, 32, 64, 128], [0, 64, 128, 256]
SIZE, ALIGNMENT = 128, 64


def encode(call: Callable[..., None], spec: dict[str, Any], addresses: dict[str, int]) -> bytes:
    """The map that `spec` describes, over the buffers at `addresses`."""
    room = C.create_string_buffer(SIZE + ALIGNMENT)
    start = -C.addressof(room) % ALIGNMENT
    tensor_map, rank = C.byref(room, start), len(spec["dims"])
    if im2col := spec.get("im2col"):
        corners = [(C.c_int * rank)(*im2col[corner]) for corner in ("lower", "upper")]
        function, box = "cuTensorMapEncodeIm2col", [*corners, im2col["channels"], im2col["pixels"]]
    else:
        function, box = "cuTensorMapEncodeTiled", [(C.c_uint32 * rank)(*spec["box"])]
    call(
        function,
        tensor_map,
        TYPES.index(spec["type"]),
        rank,
        C.c_void_p(addresses[spec["buffer"]] + spec.get("offset", 0)),
        (C.c_uint64 * rank)(*spec["dims"]),
        (C.c_uint64 * rank)(*spec["strides"]),
        *box,
        (C.c_uint32 * rank)(*spec.get("element_strides", [1] * rank)),
        INTERLEAVES.index(spec.get("interleave", 0)),
        SWIZZLES.index(spec.get("swizzle", 0)),
        L2_PROMOTIONS.index(spec.get("l2_promotion", 0)),
        int(spec.get("nan_fill", False)),
    )
    if "moved_to" in spec:
        call("cuTensorMapReplaceAddress", tensor_map, C.c_void_p(addresses[spec["moved_to"]]))
    return room.raw[start : start + SIZE]
