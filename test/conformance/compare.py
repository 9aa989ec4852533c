"""Decides whether a buffer matches its recording, by the buffer's `compare` rule."""

from __future__ import annotations

import math
import struct
from typing import Any, Literal

# name: (bytes an element, bit pattern of +infinity)
FLOATS = {"f16": (2, 0x7C00), "bf16": (2, 0x7F80), "f32": (4, 0x7F800000), "f64": (8, 0x7FF << 52)}
WORDS: dict[int, Literal["B", "H", "I", "Q"]] = {1: "B", 2: "H", 4: "I", 8: "Q"}


def _value(kind: str, bits: int) -> float:
    if kind == "bf16":
        kind, bits = "f32", bits << 16
    code = {"f16": "<e", "f32": "<f", "f64": "<d"}[kind]
    return float(struct.unpack(code, bits.to_bytes(FLOATS[kind][0], "little"))[0])


def _close(rule: dict[str, Any], got: int, want: int) -> bool:
    kind = rule["type"]
    if kind not in FLOATS:
        return False
    size, infinity = FLOATS[kind]
    sign = 1 << (8 * size - 1)
    got_size, want_size = got & ~sign, want & ~sign
    if got_size > infinity or want_size > infinity:
        return got_size > infinity and want_size > infinity  # any NaN matches any NaN
    if not any(rule.get(bound) for bound in ("ulp", "abs", "rel")):
        return False
    steps = abs(got_size - want_size) if (got ^ want) & sign == 0 else got_size + want_size
    if steps <= rule.get("ulp", 0):
        return True
    a, b = _value(kind, got), _value(kind, want)
    return math.isfinite(a - b) and abs(a - b) <= rule.get("abs", 0) + rule.get("rel", 0) * abs(b)


def mismatch(rule: dict[str, Any], got: bytes, want: bytes, exact: bool = False) -> str | None:
    """None where `got` matches; else a line on the first element that differs. `exact` allows no other bits."""
    if got == want:
        return None
    rule = {"type": "b32" if len(want) % 4 == 0 else "b8", **rule}
    kind = rule["type"]
    size = FLOATS[kind][0] if kind in FLOATS else int(kind[1:]) // 8
    gots, wants = (list(memoryview(data).cast(WORDS[size])) for data in (got, want))
    if rule.get("sorted"):
        gots.sort()
        wants.sort()
    wrong = [i for i, (g, w) in enumerate(zip(gots, wants)) if g != w and (exact or not _close(rule, g, w))]
    if not wrong:
        return None

    def show(bits: int) -> str:
        text = f"0x{bits:0{2 * size}x}"
        return f"{text} ({_value(kind, bits)!r})" if kind in FLOATS else text

    first = wrong[0]
    return f"{len(wrong)} of {len(wants)} differ; [{first}] is {show(gots[first])}, want {show(wants[first])}"
