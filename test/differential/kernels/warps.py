"""Shapes in which the lanes of a warp pass values in registers."""

from __future__ import annotations

from dataclasses import replace

from .arrays import generic, read
from .builder import Builder, Together, shape
from .emitter import Operand
from .memory import declare_local
from .operands import condition, index, uniform, value

ALL_LANES = -1


def shuffle(b: Builder, x: Operand, mask: Operand) -> str:
    """`x` from another lane, or the lane's own where that other is missing."""
    mode, width = b.pick("up", "down", "bfly", "idx"), b.pick(32, 32, 32, 16, 8, 2)
    distance = b.pick(0, 1, 1, 2, 4, 16, 31) if b.chance(0.7) else b.op("and.b32", b.pick(value, uniform)(b), 31)
    control = (32 - width) << 8 | (0 if mode == "up" else 31)
    result, found = b.register(), b.register("p")
    b.emit(f"shfl.sync.{mode}.b32", f"{result}|{found}", x, distance, control, mask)
    if b.chance(0.2):
        b.mix(b.op("selp.b32", 1, 0, found))
    if mask == ALL_LANES and not b.has_gaps:
        return result
    if mode == "idx":
        source = b.op("or.b32", b.op("and.b32", b.lane.operand, -width), b.op("and.b32", distance, width - 1))
    else:
        source = b.op({"up": "sub.s32", "down": "add.s32", "bfly": "xor.b32"}[mode], b.lane.operand, distance)
    present = b.op("vote.sync.ballot.b32", b.op("setp.lt.u32", b.lane.operand, 32), mask)
    is_there = b.op("setp.ne.s32", b.op("and.b32", b.op("shr.u32", present, source), 1), 0)
    return b.op("selp.b32", result, x, is_there)


def collective(b: Builder, mask: Operand) -> str:
    match b.rng.randrange(9):
        case 0:
            return b.op("vote.sync.ballot.b32", condition(b), mask)
        case 1:
            vote = b.op(f"vote.sync.{b.pick('all', 'any', 'uni')}.pred", condition(b), mask)
            return b.op("selp.b32", 1, 0, vote)
        case 2:
            return b.op(f"redux.sync.{b.pick('add.u32', 'min.s32', 'max.u32', 'xor.b32')}", value(b), mask)
        case 3:
            return b.op("match.any.sync.b32", b.op("and.b32", value(b), b.pick(1, 7, 48)), mask)
        case _:
            total = b.op("mov.u32", value(b))
            for _ in range(b.pick(1, 1, 2, 3)):
                total = b.op("add.s32", total, shuffle(b, total, mask))
            return total


@shape(3, Together.WARP)
def whole_warp(b: Builder) -> None:
    b.produce(collective(b, ALL_LANES))


@shape(1, Together.WARP)
def some_lanes(b: Builder) -> None:
    test = condition(b)
    mask = b.op("vote.sync.ballot.b32", test, ALL_LANES)
    with b.when(test), b.nested(Together.THREAD):
        b.produce(collective(b, mask))


@shape(1, Together.WARP)
def passed_pointer(b: Builder) -> None:
    """Reads an array through the generic address that another lane has for it."""
    if not b.scope.private and not b.caller:
        declare_local(b)
    if not b.scope.private:
        return whole_warp(b)
    array = generic(b, b.pick(*b.scope.private))
    low = shuffle(b, b.op("cvt.u32.u64", array.base), ALL_LANES)
    theirs = b.op("or.b64", b.op("and.b64", array.base, -(2**32)), b.op("cvt.u64.u32", low))
    if b.chance(0.5):
        b.mix(b.op("selp.b32", 1, 0, b.op("setp.eq.s64", theirs, array.base)))
    else:
        b.produce(read(b, replace(array, base=theirs), index(b)))
