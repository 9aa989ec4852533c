"""Addresses and accesses, and ways to keep an index in bounds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from .arithmetic import halves
from .builder import Array, Builder, Index
from .emitter import Operand
from .operands import MAX_INDEX, add, multiply, shifted, value

# The ways to access so many bytes.
TYPES = {1: ("u8", "s8"), 2: ("u16", "s16"), 4: ("u32",), 8: ("u64", "v2.u32"), 16: ("v4.u32", "v2.u64")}


def access_size(b: Builder, most: int = 16) -> int:
    return min(b.pick(4, 4, 4, 4, 4, 4, 1, 2, 8, 8, 16), most)


def element(b: Builder, base: str, at: Operand, size: int = 4, signed: bool | None = None) -> str:
    """The address of an element. Unless `signed` says which, `at` may be read either way."""
    if not base.startswith("%rd"):
        return b.op("add.s32", base, b.op("shl.b32", at, size.bit_length() - 1))
    sign = b.pick("s", "u") if signed is None else "us"[signed]
    if b.chance(0.75):
        return b.op("add.s64", base, b.op(f"mul.wide.{sign}32", at, size))
    return b.op("add.s64", base, b.op("shl.b64", b.op(f"cvt.{sign}64.{sign}32", at), size.bit_length() - 1))


def generic(b: Builder, array: Array) -> Array:
    if not array.space:
        return array
    base = array.base if array.base.startswith("%rd") else b.op("cvt.u64.u32", array.base)
    return replace(array, space="", base=b.op(f"cvta.{array.space.split('.')[1]}.u64", base))


def load(b: Builder, space: str, address: str, size: int = 4) -> str:
    """Loads `size` bytes, and returns 32 bits that depend on them all."""
    *vector, kind = b.pick(*TYPES[size]).split(".")
    parts = [b.register("rd" if kind == "u64" else "r") for _ in range(int(vector[0][1]) if vector else 1)]
    opcode = ".".join(
        [f"ld{'.volatile' if space in ('.global', '.shared') and b.chance(0.03) else ''}{space}", *vector, kind]
    )
    b.emit(opcode, f"{{{', '.join(parts)}}}" if vector else parts[0], f"[{address}]")
    result, *rest = [halves(b, part) if kind == "u64" else part for part in parts]
    for part in rest:
        result = b.op("mad.lo.s32", result, 5, part)
    return result


def store(b: Builder, space: str, address: str, first: Operand, size: int = 4, guard: str = "") -> None:
    *vector, kind = b.pick(*TYPES[size]).split(".")
    parts = [first, *(value(b) for _ in range(int(vector[0][1]) - 1 if vector else 0))]
    texts = [b.op("mul.wide.s32", x, 0x10001235) if kind == "u64" else str(x) for x in parts]
    opcode = ".".join([f"{guard and f'@{guard} '}st{space}", *vector, kind])
    b.emit(opcode, f"[{address}]", f"{{{', '.join(texts)}}}" if vector else texts[0])


def clamp(b: Builder, at: Index, limit: Index) -> Index:
    result = at.operand
    if at.low < 0 and b.chance(0.8):
        result, kind = b.op("max.s32", result, 0), b.pick("s32", "u32")
    else:
        kind = "u32" if at.low < 0 else b.pick("s32", "u32")
    if b.chance(0.8):
        return Index(b.op(f"min.{kind}", result, shifted(b, limit, -1).operand), 0, limit.high - 1)
    inside = b.op(f"setp.lt.{kind}", result, limit.operand)
    return Index(b.op("selp.b32", result, b.pick(0, shifted(b, limit, -1).operand), inside), 0, limit.high - 1)


def wrap(b: Builder, at: Index, limit: Index) -> Index:
    if b.chance(0.5):
        mask = (1 << limit.low.bit_length() - 1) - 1
        return Index(b.op("and.b32", at.operand, mask), 0, mask)
    if at.low >= -limit.low and b.chance(0.5):
        return Index(b.op("rem.s32", add(b, at, limit).operand, limit.operand), 0, limit.high - 1)
    return Index(b.op("rem.u32", at.operand, limit.operand), 0, limit.high - 1)


def confine(b: Builder, at: Index, limit: Index) -> Index:
    """An index from 0 to below `limit`, which is `at` if that is known to be one."""
    return at if at.low >= 0 and at.high < limit.low else b.pick(clamp, wrap)(b, at, limit)


def in_range(b: Builder, at: Index, limit: Index) -> str:
    if b.chance(0.4):
        return b.op("setp.lt.u32", at.operand, limit.operand)
    below = b.op("setp.lt.s32", at.operand, limit.operand)
    return b.op("and.pred", b.op("setp.gt.s32", at.operand, -1), below) if at.low < 0 else below


@contextmanager
def accessing(b: Builder, array: Array, at: Index, size: int = 4) -> Iterator[str]:
    """Gives the address of an element at or near `at`. The body may be skipped if that is out of bounds."""
    if array.words is None:
        fits = at.low >= 0 and at.high < MAX_INDEX and b.chance(0.6)
        limit = (
            Index.constant(MAX_INDEX) if fits else b.pick(b.sizes[0], b.sizes[0], Index.constant(b.pick(64, 100, 1024)))
        )
    else:
        limit = array.words if size == 4 else Index.constant(array.words.low * 4 // size)
    if (at.low >= 0 and at.high < limit.low) or b.chance(0.65):
        yield element(b, array.base, confine(b, at, limit).operand, size)
    else:
        with b.when(in_range(b, at, limit)):
            yield element(b, array.base, at.operand, size)


def read(b: Builder, array: Array, at: Index) -> str:
    size = access_size(b, min(array.alignment, array.words.low * 4 if array.words else 16))
    size = size if size in TYPES else 4
    result = b.op("mov.u32", 0)
    with accessing(b, array, at, size) as address:
        b.emit("mov.u32", result, load(b, array.space, address, size))
    return result


def flatten(b: Builder, position: list[Index], sizes: list[Index]) -> Index:
    flat = position[-1]
    for at, size in zip(position[-2::-1], sizes[-2::-1]):
        flat = add(b, multiply(b, flat, size), at)
    return flat


def new_input(b: Builder, contents: str | None = None) -> Array:
    space = b.pick(".global", ".global", ".global", ".global.nc", ".global.nc", "")
    array = Array(space or ".global", b.pointer(contents=contents or b.pick("bits", "bits", "runs")), None, 16)
    return array if space else generic(b, array)


def readable(b: Builder) -> Array:
    if not b.scope.readable or b.chance(0.2):
        b.scope.readable.insert(0, array := new_input(b))
        return array
    return b.recent(b.scope.readable)


def block_slice(b: Builder, words: int) -> Array:
    """A part of a new buffer that only this block uses."""
    base = element(b, b.pointer(), multiply(b, b.block, Index.constant(words)).operand)
    return Array(".global", base, Index.constant(words), 16 if words % 4 == 0 else 4)


def new_shared(b: Builder, words: int, filled: bool) -> Array:
    """A shared array; if `filled`, the kernel starts by giving each word a value."""
    name = b.module.name("tile")
    b.module.definitions.append(f".shared .align 16 .b8 {name}[{4 * words}];")
    if filled:
        k = b.kernel
        with k.into(k.setup):
            at, top, end = k.op("mov.u32", k.thread.operand), k.label(), k.label()
            k.place(top)
            k.jump(end, k.op("setp.ge.u32", at, words))
            k.emit("st.shared.u32", f"[{element(k, k.op('mov.u32', name), at)}]", at)
            k.emit("add.s32", at, at, k.threads.operand)
            k.jump(top)
            k.place(end)
            k.barrier()
    array = Array(".shared", b.op(b.pick("mov.u32", "mov.u32", "mov.u64"), name), Index.constant(words), 16)
    return generic(b, array) if b.chance(0.12) else array
