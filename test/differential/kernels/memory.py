"""Shapes that access memory without waiting for other threads."""

from __future__ import annotations

from .arithmetic import halves, produce_float
from .arrays import (
    access_size,
    accessing,
    clamp,
    element,
    flatten,
    generic,
    in_range,
    load,
    new_input,
    read,
    readable,
    store,
    wrap,
)
from .builder import Array, Builder, Index, Owner, shape
from .operands import add, condition, constant, index, plain_index, shifted, uniform, value

ATOMICS = ("add.u32", "add.u32", "add.u64", "min.s32", "max.s32", "min.u32", "max.u32", "and.b32", "or.b32", "xor.b32")


@shape(5)
def element_load(b: Builder) -> None:
    b.produce(read(b, readable(b), index(b)))


@shape(1)
def uniform_load(b: Builder) -> None:
    array = new_input(b)
    b.produce(load(b, array.space, element(b, array.base, b.op("and.b32", uniform(b), 255))), uniform=True)


@shape(1)
def neighbours(b: Builder) -> None:
    """Loads at constant distances from one address."""
    array, at = new_input(b, "floats"), plain_index(b)
    address, total = element(b, array.base, at.operand, b.pick(4, 4, 4, 8, 16)), "0f3F000000"
    for distance in sorted(b.rng.sample(range(b.pick(4, 8, 40)), b.rng.randint(2, 4))):
        total = b.op("fma.rn.f32", total, "0f3F400000", b.op(f"ld{array.space}.f32", f"[{address}+{4 * distance}]"))
    produce_float(b, total)


def tap(b: Builder, array: Array, position: list[Index], edge: str) -> str:
    """The input at `position`, or what stands in for it beyond the edge."""
    if edge != "guard":
        inside = [(clamp if edge == "clamp" else wrap)(b, *axis) for axis in zip(position, b.sizes)]
        return load(b, array.space, element(b, array.base, flatten(b, inside, b.sizes).operand))
    result, test = b.op("mov.u32", 0), in_range(b, position[0], b.sizes[0])
    for axis in zip(position[1:], b.sizes[1:]):
        test = b.op("and.pred", test, in_range(b, *axis))
    with b.when(test):
        b.emit(f"ld{array.space}.u32", result, f"[{element(b, array.base, flatten(b, position, b.sizes).operand)}]")
    return result


@shape(2)
def stencil(b: Builder) -> None:
    array, edge = new_input(b), b.pick("clamp", "clamp", "guard", "guard", "wrap")
    for _ in range(b.rng.randint(2, 5 - b.dimensions // 2)):
        position = [shifted(b, at, b.pick(0, 0, -1, 1, -2, 3)) for at in b.position]
        if b.scope.indices and b.scope.indices[-1].high < 64 and b.chance(0.7):
            position[0] = add(b, position[0], b.scope.indices[-1])
        b.mix(tap(b, array, position, edge))


@shape(1)
def wrapped_load(b: Builder) -> None:
    """Loads in those lanes in which an index has wrapped, or in those in which it has not."""
    array, at, signed = new_input(b), plain_index(b), b.chance(0.5)
    end, before = 2**31 if signed else 2**32, b.rng.randint(1, 70)
    start = b.parameter("u32", [end - before] * len(b.launches)) if b.chance(0.6) else end - before
    moved, result = b.op("add.s32", at.operand, start), b.op("mov.u32", 0)
    if b.chance(0.6):
        test, first = b.op("setp.ge.s32", at.operand, before), end - 2**32
    else:
        test, first = b.op("setp.lt.u32", at.operand, before), end - before
    with b.when(test):
        address = element(b, b.op("add.s64", array.base, -4 * first), moved, signed=signed)
        b.emit(f"ld{array.space}.u32", result, f"[{address}]")
    b.produce(result)


@shape(0.7)
def take(b: Builder) -> None:
    """Some threads load a word of their own and overwrite it. All then choose between that word and another."""
    own, test = element(b, b.pointer(), b.grid_thread.operand), condition(b)
    old, new, other = b.op("mov.u32", 0), value(b), value(b)
    b.emit(f"@{test} ld.global.u32", old, f"[{own}]")
    b.emit(f"@{test} st.global.u32", f"[{own}]", new)
    b.produce(b.op("selp.b32", old, other, test))


@shape(0.7)
def filtered_walk(b: Builder) -> None:
    """Threads whose datum passes a test walk a list, and update a word of their own on the way."""
    data, links, values = (new_input(b) for _ in range(3))
    at, top, end = b.grid_thread.operand, b.label(), b.label()
    own = element(b, b.pointer(), at)
    datum = load(b, data.space, element(b, data.base, at))
    b.jump(end, b.op("setp.ne.u32", b.op("and.b32", datum, b.pick(1, 3, 15)), 0))
    link = b.op("and.b32", b.op(f"ld{links.space}.u32", f"[{element(b, links.base, at)}]"), 1023)
    left, extra = b.op("and.b32", link, 7), b.pick(at, at, uniform(b), value(b))
    b.place(top)
    term = b.op(f"ld{values.space}.u32", f"[{element(b, values.base, link)}]")
    b.emit("and.b32", link, b.op(f"ld{links.space}.u32", f"[{element(b, links.base, link)}]"), 1023)
    old = b.op("ld.global.u32", f"[{own}]")
    b.emit("st.global.u32", f"[{own}]", b.op("mad.lo.s32", old, 3, b.op("xor.b32", term, extra)))
    if b.chance(0.3):
        b.jump(end, b.op("setp.lt.u32", link, 100))
    b.emit("add.s32", left, left, -1)
    b.jump(top, b.op("setp.gt.s32", left, 0))
    b.place(end)


@shape(0.7)
def either_space(b: Builder) -> None:
    """Loads through a pointer that lanes may aim at different spaces."""
    x, y = (generic(b, readable(b)) for _ in range(2))
    base = b.op("selp.b64", x.base, y.base, condition(b))
    words = Index.constant(min(array.words.low if array.words else 256 for array in (x, y)))
    b.produce(read(b, Array("", base, words), index(b)))
    if b.chance(0.3):
        b.mix(b.op("selp.b32", 1, 2, b.op(f"isspacep.{b.pick('global', 'shared', 'local')}", base)))


def owned(b: Builder) -> tuple[int, list[str]]:
    """The size of an element that only this thread accesses, and addresses that may all be its own."""
    if not b.scope.owners:
        b.scope.owners.append(Owner(b.grid_thread))
    owner = b.scope.owners[-1] if b.chance(0.8) else b.pick(*b.scope.owners)
    if not owner.buffers or b.chance(0.4):
        name, other = b.module.name("bits"), b.module.name("bits")
        pointers = [b.pointer([name] * len(b.launches))]
        if b.chance(0.4):
            pointers.append(b.pointer(b.per_launch(lambda: b.pick(name, name, other))))
        owner.buffers.append((access_size(b), pointers))
    size, pointers = b.pick(*owner.buffers)
    return size, [element(b, pointer, owner.index.operand, size) for pointer in pointers]


@shape(4)
def owned_accesses(b: Builder) -> None:
    """Stores to the thread's own element, between loads that may be of the same one."""
    size, addresses = owned(b)
    for step in b.pick("s", "s", "s", "ls", "ls", "sl", "lsl", "ss", "sls"):
        part = size if b.chance(0.7) else access_size(b, size)
        address = f"{b.pick(*addresses)}+{b.rng.randrange(size // part) * part}"
        if step == "l":
            b.produce(load(b, ".global", address, part))
        else:
            store(b, ".global", address, value(b), part, condition(b) if b.chance(0.2) else "")


@shape(0.6)
def flag(b: Builder) -> None:
    """Has any number of threads store the same word."""
    if b.chance(0.5):
        store(b, ".global", element(b, b.pointer(), b.block.operand), uniform(b), guard=condition(b))
    else:
        word = b.op("mov.u32", constant(b)) if b.chance(0.5) else b.number(b.per_launch(lambda: b.pick(0, 1))).operand
        store(b, ".global", b.pointer(), word, b.pick(1, 4, 4), condition(b))


def accumulate(b: Builder, array: Array) -> None:
    """Applies an atomic whose outcome does not depend on the order of threads."""
    operation = b.pick(*ATOMICS)
    size = 8 if operation.endswith("64") and array.alignment >= 8 else 4
    operand = b.pick(value, value, uniform, constant)(b)
    operand = b.op("cvt.s64.s32", operand) if size == 8 else operand
    operation = operation if size == 8 else operation.replace("64", "32")
    with accessing(b, array, index(b) if b.chance(0.65) else Index.constant(0), size) as address:
        if b.chance(0.5):
            b.emit(f"red{array.space}.{operation}", f"[{address}]", operand)
        else:
            b.op(f"atom{array.space}.{operation}", f"[{address}]", operand)


@shape(1.5)
def global_atomic(b: Builder) -> None:
    accumulate(b, Array(".global", b.pointer(), Index.constant(b.pick(2, 4, 16, 50, 256, 2048)), 8))


@shape(0.7)
def ticket(b: Builder) -> None:
    """Draws numbers from a counter. Who gets which is open, but not which are drawn."""
    counter = element(b, b.pointer(), b.pick(0, b.block.operand, b.op("and.b32", value(b), 3)))
    operation, operand = b.pick(("add.u32", 1), ("add.u32", 1), ("add.u32", -3), ("inc.u32", 1000), ("xor.b32", 5))
    drawn = b.op(f"atom.global.{operation}", f"[{counter}]", operand)
    b.emit("red.global.add.u32", f"[{b.pointer()}]", b.op("mul.lo.s32", drawn, drawn))


@shape(0.5)
def owned_atomic(b: Builder) -> None:
    size, addresses = owned(b)
    if size >= 4:
        operation = b.pick("exch.b32", "cas.b32", "add.u32", "max.s32")
        expected = [load(b, ".global", b.pick(*addresses))] if operation == "cas.b32" else []
        b.produce(b.op(f"atom.global.{operation}", f"[{b.pick(*addresses)}]", *expected, value(b)))


def declare_local(b: Builder) -> None:
    """Gives each thread an array, which is checked as the scope ends."""
    words, name = b.pick(2, 3, 4, 4, 5, 8, 8, 16), b.module.name("__local_depot")
    b.entry.insert(0, f"\t.local .align 16 .b8 {name}[{4 * words}];")
    array = Array(".local", b.op("mov.u64", name), Index.constant(words), 16)
    size = 16 if words % 4 == 0 and (words > 4 or b.chance(0.5)) else 4
    for offset in range(0, 4 * words, size):
        store(b, ".local", f"{array.base}+{offset}", b.pick(value, constant)(b), size)
    array = generic(b, array) if b.chance(0.3) else array
    b.scope.private.append(array)
    b.scope.readable.append(array)

    def check() -> None:
        for offset in range(0, 4 * words, size):
            b.mix(load(b, array.space, f"{array.base}+{offset}", size))

    b.scope.endings.append(check)


@shape(0.5)
def local_longs(b: Builder) -> None:
    """An array of 64-bit elements, which may be all the local memory that there is."""
    name = b.module.name("__local_depot")
    b.entry.insert(0, f"\t.local .align 8 .b8 {name}[32];")
    base = b.op("mov.u64", name)
    for at in (0, 1, 2, 3, b.op("and.b32", value(b), 3)):
        b.emit("st.local.u64", f"[{element(b, base, at, 8)}]", b.op("mul.wide.s32", value(b), 0x10001235))
    b.produce(halves(b, b.op("ld.local.u64", f"[{element(b, base, b.op('and.b32', value(b), 3), 8)}]")))


@shape(3)
def local_update(b: Builder) -> None:
    if not b.scope.private:
        if b.caller or b.chance(0.7):
            return element_load(b)
        declare_local(b)
    array = b.pick(*b.scope.private)
    assert array.words
    size = access_size(b, 4 if array.words.low < 4 else array.alignment)
    at = b.pick(index(b), index(b), Index(value(b), -(2**31), 2**31 - 1), Index.constant(b.rng.randrange(2)))
    array = generic(b, array) if b.chance(0.05) else array
    with accessing(b, array, at, size) as address:
        new = b.op("add.s32", load(b, array.space, address, size), value(b)) if b.chance(0.6) else value(b)
        store(b, array.space, address, new, size)
