"""Shapes in which threads pass values to each other through memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from .arrays import block_slice, confine, element, flatten, generic, load, new_input, new_shared, read, store
from .builder import Array, Builder, Index, Together, shape
from .emitter import Operand
from .flow import Loop, exit_if, finish, small_number
from .memory import accumulate, tap
from .operands import (
    add,
    bit_test,
    condition,
    factor,
    index,
    is_leader,
    multiply,
    plain_index,
    shifted,
    subtract,
    uniform,
    value,
)


def scratch(b: Builder, words: int, filled: bool = False) -> Array:
    """Memory for the block. If `filled`, or if threads may exit, all of it may be read at once."""
    return block_slice(b, words) if b.chance(0.3) else new_shared(b, words, filled or b.module.may_exit)


def wait(b: Builder, together: Together) -> None:
    if b.chance(0.05):
        b.emit(b.pick("membar.cta", "membar.gl"))
    if together == Together.WARP:
        b.emit("bar.warp.sync", -1)
    else:
        b.barrier()


@contextmanager
def published(b: Builder, array: Array, together: Together = Together.BLOCK) -> Iterator[None]:
    """Waits until `array` is written, lets the body and other statements read it, and waits again if need be."""
    wait(b, together)
    with b.nested() as scope:
        scope.readable.append(array)
        scope.escapes = []
        yield
        b.statements(2, 0)
    if b.scope.repeats > 1 or b.chance(0.3):
        wait(b, together)


def fill_slot(b: Builder, array: Array, slot: Index) -> None:
    """Stores to the thread's slot. Some threads may do so on their way out."""
    address = element(b, array.base, slot.operand)

    def last_words() -> None:
        store(b, array.space, address, value(b))
        if not b.caller and b.chance(0.5):
            finish(b)

    if b.module.may_exit and b.chance(0.7):
        exit_if(b, condition(b), last_words)
    store(b, array.space, address, value(b))


def other_slot(b: Builder, own: Index, count: Index) -> Index:
    mirror = subtract(b, shifted(b, count, -1), own)
    return b.pick(mirror, shifted(b, own, b.pick(1, -1, 2, 16, 32)), index(b), Index.constant(0))


@shape(3, Together.BLOCK, nests=True)
def tile(b: Builder) -> None:
    array = replace(scratch(b, b.threads.high), words=b.threads)
    fill_slot(b, array, b.thread if b.chance(0.7) else flatten(b, b.tid[::-1], b.ntid[::-1]))
    if b.chance(0.3):
        reduce_in_place(b, array)
    with published(b, array):
        b.produce(read(b, array, other_slot(b, b.thread, b.threads)))
        if b.chance(0.3):
            b.produce(load(b, array.space, array.base), uniform=True)


def reduce_in_place(b: Builder, array: Array) -> None:
    """Sums a tile as a tree, in a loop or unrolled."""
    first = 1 << max((b.threads.high - 1).bit_length() - 1, 0)
    own = element(b, array.base, b.thread.operand)

    def step(distance: Index) -> None:
        b.barrier()
        other = add(b, b.thread, distance).operand
        test = b.op("setp.lt.u32", b.thread.operand, distance.operand)
        with b.when(b.op("and.pred", test, b.op("setp.lt.u32", other, b.threads.operand))):
            total = b.op("add.s32", load(b, array.space, own), load(b, array.space, element(b, array.base, other)))
            store(b, array.space, own, total)

    if b.chance(0.5):
        for shift in range(min(first.bit_length(), 3)):
            step(Index.constant(first >> shift))
        return
    distance, top = b.op("mov.u32", first), b.label()
    b.place(top)
    step(Index(distance, 1, first))
    b.emit("shr.u32", distance, distance, 1)
    b.jump(top, b.op("setp.ne.s32", distance, 0))


@shape(2, Together.WARP, nests=True)
def warp_tile(b: Builder) -> None:
    whole, lanes = scratch(b, -(-b.threads.high // 32) * 32, b.has_gaps), Index.constant(32)
    array = replace(whole, base=element(b, whole.base, b.op("and.b32", b.thread.operand, -32)), words=lanes)
    fill_slot(b, array, b.lane)
    with published(b, array, Together.WARP):
        b.produce(read(b, array, other_slot(b, b.lane, lanes)))


@shape(1.5, Together.WARP)
def handover(b: Builder) -> None:
    """Each lane accesses a word, perhaps on its way out, and after a wait another lane does."""
    words = -(-b.threads.high // 32) * 32
    array = block_slice(b, words) if b.chance(0.7) else new_shared(b, words, filled=True)
    array = generic(b, array) if b.chance(0.2) else array

    def use(slot: Operand, steps: str) -> None:
        address = element(b, array.base, slot)
        for step in steps:
            if step == "l":
                b.mix(load(b, array.space, address))
            elif step == "s":
                store(b, array.space, address, value(b))
            else:
                b.emit(f"red{array.space}.add.u32", f"[{address}]", value(b))

    def last_words() -> None:
        use(b.thread.operand, b.pick("s", "s", "l", "ls", "a"))
        if not b.caller:
            finish(b)

    if b.module.may_exit:
        exit_if(b, condition(b) if b.chance(0.5) else bit_test(b, b.lane.operand), last_words)
    use(b.thread.operand, b.pick("", "s", "l", "a"))
    wait(b, Together.WARP)
    use(b.op("xor.b32", b.thread.operand, b.pick(1, 3, 7, 16, 31, 31)), b.pick("l", "ls", "ls"))
    if b.scope.repeats > 1:
        wait(b, Together.WARP)


@shape(1.5, Together.BLOCK, nests=True)
def halo_tile(b: Builder) -> None:
    """Copies the block's part of the input, and a margin around it, and then reads neighbours from the copy."""
    margin, source, edge = b.pick(1, 1, 2), new_input(b), b.pick("clamp", "guard")
    extents = [Index.constant(n.high + 2 * margin) for n in b.ntid]
    words = 1
    for extent in extents:
        words *= extent.high
    array = new_shared(b, words, b.module.may_exit)

    def copy(slot: Index) -> None:
        position, rest = [], slot.operand
        for extent, block, threads in zip(extents, b.ctaid, b.ntid):
            local = Index(rest if extent is extents[-1] else b.op("rem.u32", rest, extent.operand), 0, extent.high - 1)
            rest = b.op("div.u32", rest, extent.operand)
            position.append(shifted(b, add(b, multiply(b, block, threads), local), -margin))
        store(b, array.space, element(b, array.base, slot.operand), tap(b, source, position, edge))

    Loop(b.thread, Index.constant(words), b.threads, Together.THREAD, 2).emit(b, copy, plain=True)
    with published(b, array):
        corner = element(b, array.base, flatten(b, b.tid, extents).operand)
        for _ in range(b.rng.randint(2, 4)):
            offset = 0
            for extent in reversed(extents):
                offset = offset * extent.high + b.rng.randint(0, 2 * margin)
            b.mix(load(b, array.space, f"{corner}+{4 * offset}"))


@shape(2.5, Together.BLOCK, nests=True)
def copied_tile(b: Builder) -> None:
    """Fills a tile with cp.async, in one group or two."""
    size, stages = b.pick(4, 4, 8, 16), b.pick(1, 1, 2)
    source, count = b.pointer(), b.threads.high * size // 4
    arrays = []
    for _ in range(stages):
        partial = b.chance(0.25)
        array = new_shared(b, count, partial or b.module.may_exit)
        base = array.base if array.space else b.op("cvta.to.shared.u64", array.base)
        at = confine(b, index(b), b.pick(b.sizes[0], Index.constant(2**14)))
        operands: list[Operand] = [
            f"[{element(b, base, b.thread.operand, size)}]",
            f"[{element(b, source, at.operand, size)}]",
            size,
        ]
        if b.chance(0.3):
            operands.append(b.pick(b.op("selp.b32", size, 0, condition(b)), b.op("and.b32", value(b), size - 1)))
        guard = f"@{condition(b)} " if partial else ""
        b.emit(f"{guard}cp.async.{'cg' if size == 16 and b.chance(0.5) else 'ca'}.shared.global", *operands)
        b.emit("cp.async.commit_group")
        arrays.append(replace(array, words=multiply(b, b.threads, Index.constant(size // 4))))
    for left, array in zip(reversed(range(stages)), arrays):
        b.emit(f"cp.async.wait_group {left}" if left or b.chance(0.5) else "cp.async.wait_all")
        if left:
            b.barrier()
            b.produce(read(b, array, index(b)))
    with published(b, array):
        b.mix(load(b, array.space, element(b, array.base, b.thread.operand, size), size))
        b.produce(read(b, array, other_slot(b, b.thread, b.threads)))


@shape(2, Together.BLOCK, nests=True)
def tiled_loop(b: Builder) -> None:
    """The block works on a tile in each round, while each thread moves an index of its own on."""
    start, limit = plain_index(b), small_number(b, Together.BLOCK, 3)
    step = b.pick(b.threads, factor(b))
    own = Index(b.op("mov.u32", start.operand), start.low, start.high + limit.high * step.high)

    def one_round(_: Index) -> None:
        b.scope.indices.append(own)
        b.produce(read(b, new_input(b), own))
        b.pick(tile, tile, copied_tile, mailbox, barrier)(b)
        b.emit("add.s32", own.operand, own.operand, step.operand)

    Loop(Index.constant(0), limit, Index.constant(1), Together.BLOCK, 3).emit(b, one_round, plain=True)


@shape(2.5, Together.BLOCK, nests=True)
def mailbox(b: Builder) -> None:
    """All threads load a word that one of them then overwrites, and the old value is used afterwards."""
    array, leader = scratch(b, 1, filled=True), is_leader(b)
    old = load(b, array.space, array.base)
    # Without this barrier, the others' loads race with the store, so only the leader may use its own.
    if all_use := b.chance(0.5):
        b.barrier()
    new = b.op("add.s32", b.pick(old, value(b), uniform(b)), 1)
    if b.chance(0.5):
        store(b, array.space, array.base, new, guard=leader)
    else:
        with b.when(leader):
            store(b, array.space, array.base, new)
    with published(b, array):
        if all_use:
            b.produce(old, uniform=True)
        else:
            with b.when(leader):
                b.mix(old)
        if b.chance(0.5):
            b.produce(load(b, array.space, array.base), uniform=True)


@shape(1.5, Together.BLOCK, nests=True)
def work_list(b: Builder) -> None:
    """A loop with barriers, which runs until a count in memory, that one thread lowers, has reached zero."""
    if b.module.may_exit:  # the leader may be gone
        return mailbox(b)
    array, leader, top, end = scratch(b, 1), is_leader(b), b.label(), b.label()
    store(b, array.space, array.base, b.op("and.b32", b.pick(value, uniform)(b), 3), guard=leader)
    b.place(top)
    b.barrier()
    left = load(b, array.space, array.base)
    b.jump(end, b.op("setp.eq.s32", left, 0))
    with b.nested(Together.BLOCK, 2) as scope:
        scope.uniforms.append(left)
        scope.indices.append(Index(left, 0, 3))
        scope.escapes = []
        b.statements(2)
    b.barrier()
    store(b, array.space, array.base, b.op("add.s32", left, -1), guard=leader)
    b.jump(top)
    b.place(end)
    if b.scope.repeats > 1:
        b.barrier()


@shape(1, Together.BLOCK, nests=True)
def histogram(b: Builder) -> None:
    array = scratch(b, b.pick(2, 8, 32, 100), filled=True)
    accumulate(b, array)
    with published(b, array):
        b.produce(read(b, array, index(b)))


@shape(1.5, Together.BLOCK)
def barrier(b: Builder) -> None:
    match b.rng.randrange(5):
        case 0:
            b.produce(b.op("bar.red.popc.u32", 0, condition(b)), uniform=True)
        case 1:
            vote = b.op(f"bar.red.{b.pick('and', 'or')}.pred", 0, condition(b))
            b.produce(b.op("selp.b32", 1, 0, vote), uniform=True)
        case 2:  # threads meet from two places
            otherwise, end = b.label(), b.label()
            b.jump(otherwise, condition(b))
            for label in (otherwise, end):
                b.mix(value(b))
                b.emit("barrier.sync", 0)
                b.jump(end)
                b.place(label)
        case _:
            b.barrier()
