"""Loops that the compiler must take to poll. Each ends without another thread's help, as the reference needs."""

from __future__ import annotations

from .arrays import element, load
from .builder import Builder, Together, shape
from .cooperation import published, scratch
from .operands import condition, uniform, value
from .warps import ALL_LANES, collective

# Masks for a number of rounds. Direct code stops after 64.
ROUNDS = (3, 127, 127, 255)


def count_up(b: Builder, together: Together) -> None:
    """Each thread adds to a word of its own until that reaches a limit. Those that are `together` leave at once."""
    array = scratch(b, b.threads.high)
    word = f"[{element(b, array.base, b.thread.operand)}]"
    limit = b.op("and.b32", b.pick(value, uniform)(b), b.pick(*ROUNDS) if b.scope.repeats < 4 else 3)
    b.emit(f"st{array.space}.u32", word, 0)
    rounds, top = b.op("mov.u32", 0), b.label()
    b.place(top)
    seen = b.op(f"atom{array.space}.add.u32", word, 1)
    b.emit("add.s32", rounds, rounds, 1)
    with b.nested(together, 8) as scope:
        scope.values.append(seen)
        scope.escapes = []
        b.mix(rounds)
        b.statements(1, 0)
    more = b.op("setp.lt.u32", seen, limit)
    if together == Together.WARP:
        more = b.op("vote.sync.any.pred", more, ALL_LANES)
    elif together == Together.BLOCK:
        more = b.op("bar.red.or.pred", 0, more)
    b.jump(top, more)
    b.produce(rounds, uniform=together == Together.BLOCK)


@shape(0.4, nests=True)
def thread_polls(b: Builder) -> None:
    count_up(b, Together.THREAD)


@shape(0.6, Together.WARP, nests=True)
def warp_polls(b: Builder) -> None:
    """Lanes leave a loop together or apart, and then meet."""
    count_up(b, b.pick(Together.THREAD, Together.WARP))
    b.produce(collective(b, ALL_LANES))


@shape(0.6, Together.BLOCK, nests=True)
def block_polls(b: Builder) -> None:
    """Some threads poll, or all do, and then the block meets."""
    if b.chance(0.4):
        return count_up(b, Together.BLOCK)
    with b.when(condition(b)), b.nested(Together.THREAD):
        count_up(b, Together.THREAD)
    b.produce(b.op("bar.red.popc.u32", 0, condition(b)), uniform=True)


@shape(0.3, Together.BLOCK, nests=True)
def warps_take_sides(b: Builder) -> None:
    """Whole warps poll on either side of a branch, and meet from there. Only the scheduler can run that."""
    otherwise, end = b.label(), b.label()
    b.jump(otherwise, b.op("vote.sync.any.pred", condition(b), ALL_LANES))
    for label in (otherwise, end):
        with b.nested(Together.WARP) as scope:
            scope.escapes = []
            b.produce(b.op("mov.u32", uniform(b)))
            count_up(b, b.pick(Together.WARP, Together.WARP, Together.THREAD))
            b.emit("barrier.sync", 0)
            b.statements(1, 0)
        b.jump(end)
        b.place(label)


@shape(0.4, Together.BLOCK, nests=True)
def swapped_sum(b: Builder) -> None:
    """Threads add to one word by compare-and-swap."""
    array, addend = scratch(b, 1, filled=True), value(b)
    expected, top = b.op("mov.u32", 0), b.label()
    b.place(top)
    found = b.op(f"atom{array.space}.cas.b32", f"[{array.base}]", expected, b.op("add.s32", expected, addend))
    failed = b.op("setp.ne.s32", found, expected)
    b.emit("mov.u32", expected, found)
    b.jump(top, failed)
    with published(b, array):
        b.produce(load(b, array.space, array.base), uniform=True)


@shape(0.5, Together.WARP)
def two_places(b: Builder) -> None:
    """Lanes meet at different instructions."""
    otherwise, end = b.label(), b.label()
    b.jump(otherwise, condition(b))
    for label in (otherwise, end):
        b.mix(value(b))
        b.emit("bar.warp.sync", ALL_LANES)
        b.jump(end)
        b.place(label)
