"""Shapes around wgmma, whose sums live across waits, branches and loops. All floats are small whole numbers."""

from __future__ import annotations

from collections.abc import Callable

from .arrays import element
from .builder import Builder, Index, Together
from .clusters import Cluster, cluster_barrier
from .emitter import Operand
from .flow import Loop, exit_if, finish
from .mbarriers import arrive, await_next_phase, await_phase, bulk_load, new_mbarriers
from .operands import condition, uniform, value
from .warps import ALL_LANES, collective

WARPGROUP = 128
TILE_BYTES = 2048
SWIZZLES = {16: 0, 128: 1, 64: 2, 32: 3}  # by the bytes to a row
FIRST_BARRIER = 2  # of those for one warpgroup each


class Products:
    """Sets of sums, and the steps that a warpgroup may take with them."""

    def __init__(self, b: Builder, tiles: int, as_one: bool = False) -> None:
        """If `as_one`, all warpgroups take the same steps, and wait as a block. Such a kernel can stay direct."""
        self.b, self.as_one, self.is_float = b, as_one, b.chance(0.5)
        self.kind, self.columns = "f32" if self.is_float else "s32", b.pick(8, 8, 8, 16, 16, 32)
        b.module.definitions.append(f".shared .align 1024 .b8 matrices[{tiles * TILE_BYTES}];")
        self.tiles = b.op("mov.u32", "matrices")
        self.group = b.op("shr.u32", b.thread.operand, 7)
        if b.chance(0.3):  # as programs tell a compiler that a warp agrees
            self.group = self._broadcast(self.group)
        self.member = b.op("and.b32", b.thread.operand, WARPGROUP - 1)
        self.sets = [self._new_sums() for _ in range(b.pick(1, 2, 2))]
        self.tile = self.tiles
        self.extra_steps: list[Callable[[], None]] = []

    def _broadcast(self, x: str) -> str:
        result = self.b.register()
        self.b.emit("shfl.sync.idx.b32", f"{result}|{self.b.register('p')}", x, 0, 31, ALL_LANES)
        return result

    def _number(self, x: Operand) -> str:
        return self.b.op("cvt.rn.f32.s32", self.b.op("and.b32", x, 15)) if self.is_float else self.b.op("mov.s32", x)

    def _new_sums(self) -> list[str]:
        b = self.b
        start = b.pick(lambda: 0, lambda: value(b), lambda: uniform(b))
        return [self._number(start()) for _ in range(self.columns // 2)]

    def _factors(self, seed: Operand) -> str:
        """Four registers of elements."""
        b = self.b
        words = [b.op("mad.lo.s32", seed, b.rng.randrange(2**31) | 1, b.rng.randrange(2**31)) for _ in range(4)]
        if self.is_float:  # 2, 3, 4 or 6, of either sign
            words = [b.op("or.b32", b.op("and.b32", word, 0x86008600), 0x40004000) for word in words]
        return f"{{{', '.join(words)}}}"

    def _descriptor(self, rows: int) -> str:
        b, width = self.b, self.b.pick(16, *SWIZZLES)
        stride = 8 * max(width, 32)
        stride = stride if stride * rows // 8 <= TILE_BYTES else 0
        start = b.op("add.s32", self.tile, b.rng.randrange(0, max(width, 32), 32))
        low = b.op("cvt.u64.u32", b.op("shr.u32", b.op("and.b32", start, 0x3FFFF), 4))
        return b.op("or.b64", low, hex(SWIZZLES[width] << 62 | stride >> 4 << 32 | 128 >> 4 << 16))

    def _group_condition(self) -> str:
        b = self.b
        if self.as_one or b.chance(0.5):
            return condition(b, Together.BLOCK)
        return b.op(f"setp.{b.pick('eq', 'ne')}.s32", b.op("and.b32", b.op("add.s32", self.group, uniform(b)), 1), 0)

    def fill(self, slot: Operand) -> None:
        """Writes 16 bytes of the tile."""
        b = self.b
        factors = self._factors(b.op("add.s32", slot, b.pick(b.total, uniform(b))))
        b.emit("st.shared.v4.b32", f"[{element(b, self.tile, slot, 16)}]", factors)
        b.emit("fence.proxy.async")

    def multiply(self) -> None:
        b, lines = self.b, []
        orders = [sums[::-1] if b.chance(0.1) else sums for sums in self.sets]
        for _ in range(b.pick(1, 1, 2, 3)):
            in_registers = b.chance(0.5)
            left = self._factors(b.op("add.s32", self.member, value(b))) if in_registers else self._descriptor(64)
            adds = self._group_condition() if b.chance(0.25) else b.pick(1, 1, 1, 1, 0)
            rest = [b.pick(1, 1, -1), 1, *[0] * (1 if in_registers else 2)] if self.is_float else []
            guard = f"@{self._group_condition()} " if b.chance(0.1) else ""
            form = "k16.f32.f16.f16" if self.is_float else "k32.s32.s8.s8"
            opcode = f"{guard}wgmma.mma_async.sync.aligned.m64n{self.columns}{form}"
            sums = f"{{{', '.join(b.pick(*orders))}}}"
            lines.append((opcode, [sums, left, self._descriptor(self.columns), adds, *rest]))
        b.emit("wgmma.fence.sync.aligned")
        for opcode, operands in lines:
            b.emit(opcode, *operands)
        b.emit("wgmma.commit_group.sync.aligned")
        b.emit("wgmma.wait_group.sync.aligned", 0)

    def _some(self, sums: list[str]) -> list[str]:
        return sums if self.b.chance(0.6) else [self.b.pick(*sums)]

    def read(self, sums: list[str]) -> None:
        b = self.b
        for x in sums:
            b.emit("mad.lo.s32", b.total, b.total, 33, b.op("cvt.rzi.s32.f32", x) if self.is_float else x)

    def change(self) -> None:
        """Copies, swaps, rotates, scales or reads sums."""
        b = self.b
        first, second = b.rng.sample(self.sets, 2) if len(self.sets) > 1 else self.sets * 2
        match b.rng.randrange(6):
            case 0:
                targets, sources = first, second
            case 1:
                targets, sources = first + second, second + first
            case 2:
                targets, sources = first, first[1:] + first[:1]
            case 3:
                addend = self._number(value(b))
                targets = self._some(first)
                sources = [b.op(f"sub.{self.kind}", addend, x) for x in targets]
            case _:
                return self.read(self._some(first))
        for target, copy in zip(targets, [b.op(f"mov.{self.kind}", x) for x in sources]):
            b.emit(f"mov.{self.kind}", target, copy)

    def meet(self, may_multiply: bool = True) -> None:
        """Has at least the warpgroup wait."""
        b = self.b
        if self.may_wait_for_cluster() and b.chance(0.4):
            cluster_barrier(b, None if self.as_one else b.pick(None, self.multiply if may_multiply else self.change))
        elif self.as_one or (b.scope.together == Together.BLOCK and b.chance(0.6)):
            b.barrier()
        else:
            own = FIRST_BARRIER if b.threads.high < 2 * WARPGROUP else b.op("add.s32", self.group, FIRST_BARRIER)
            b.emit("bar.sync", own, WARPGROUP)

    def may_wait_for_cluster(self) -> bool:
        return bool(self.b.launches[0].cluster) and self.b.scope.together == Together.BLOCK

    def _outlive(self) -> None:
        """Old sums are used after a later product."""
        old = [self.b.op(f"mov.{self.kind}", x) for x in self._some(self.b.pick(*self.sets))]
        for step in self.b.rng.sample([self.multiply, self.meet, self.step], 3):
            step()
        self.read(old)

    def _diverge(self) -> None:
        b = self.b
        with b.when(condition(b)), b.nested(Together.THREAD):
            self.change()
            b.statements(1, 0)

    def _branch(self) -> None:
        b, by_block = self.b, self.as_one or self.b.chance(0.4)
        # A block's choice is not its cluster's.
        together = Together.BLOCK if by_block and not b.launches[0].cluster else Together.WARP
        otherwise, end = b.label(), b.label()
        b.jump(otherwise, condition(b, Together.BLOCK) if by_block else self._group_condition())
        for label, least in ((otherwise, 1), (end, 0)):
            with b.nested(together):
                self.steps(least, 2)
            b.jump(end)
            b.place(label)

    def loop(self, body: Callable[[Index], None] | None = None, rounds: Index | None = None) -> None:
        b = self.b
        together = Together.BLOCK
        if not rounds and not self.as_one and b.chance(0.2):
            together, rounds = Together.WARP, Index(b.op("add.s32", self.group, 1), 1, 3)
        loop = Loop(Index.constant(0), rounds or draw_rounds(b), Index.constant(1), together, 3)
        loop.emit(b, body or (lambda _: self.round()), plain=True)

    def round(self) -> None:
        for step in self.b.rng.sample([self.multiply, self.meet, lambda: self.steps(0, 2)], 3):
            step()

    def step(self) -> None:
        b = self.b
        steps = [self.multiply, self.multiply, self.meet, self.meet, self.change, self.change, *self.extra_steps]
        steps += [lambda: b.statements(1), lambda: b.mix(collective(b, ALL_LANES))]
        if b.scope.depth < 2 and len(b.lines) < 150:
            steps += [self._outlive, self._diverge, self._branch, self.loop]
        b.pick(*steps)()

    def steps(self, least: int, most: int) -> None:
        for _ in range(self.b.rng.randint(least, most)):
            self.step()

    def read_all(self) -> None:
        for sums in self.sets:
            self.read(sums)

    def leave(self) -> None:
        def last_words() -> None:
            self.read(self._some(self.b.pick(*self.sets)))
            finish(self.b)

        exit_if(self.b, self._group_condition(), last_words)


def draw_rounds(b: Builder) -> Index:
    return b.number(b.per_launch(lambda: b.rng.randint(2, 5))) if b.chance(0.7) else Index.constant(b.pick(2, 3))


def products(b: Builder) -> None:
    """Each warpgroup has a tile of its own, which it may fill again as soon as a product has ended."""
    groups = b.threads.high // WARPGROUP
    p = Products(b, groups, as_one=b.chance(0.4))
    p.tile = element(b, p.tiles, p.group, TILE_BYTES)

    def late_product() -> None:
        Cluster(b).signal()
        p.multiply()

    def refill() -> None:
        if p.as_one:
            p.meet()
        elif p.may_wait_for_cluster() and b.chance(0.5):  # its wait lets one warp go on without the others
            cluster_barrier(b)
            cluster_barrier(b, late_product)
        p.fill(p.member)
        p.meet(may_multiply=False)

    p.fill(p.member)
    b.barrier()
    p.extra_steps = [refill, refill]
    if b.chance(0.3):
        p.extra_steps.append(p.leave)
    if not p.as_one and b.chance(0.5):
        mbarrier, parity = element(b, new_mbarriers(b, [WARPGROUP] * groups), p.group, 8), b.op("mov.u32", 0)

        def refill_by_mbarrier() -> None:
            p.fill(p.member)
            arrive(b, mbarrier)
            await_next_phase(b, mbarrier, parity)

        p.extra_steps += [refill_by_mbarrier] * 3
    p.steps(0, 2)
    p.loop() if b.chance(0.7) else p.round()
    p.steps(0, 2)
    if b.chance(0.2):
        exit_if(b, condition(b), lambda: finish(b))
    p.read_all()
    if p.may_wait_for_cluster():
        cluster_barrier(b)


def pipeline(b: Builder) -> None:
    """The warp behind the warpgroups fills a ring of tiles, and they multiply by each in turn."""
    groups, stages, rounds = (b.threads.high - 1) // WARPGROUP, b.pick(1, 2, 2, 3), draw_rounds(b)
    copies, speakers = b.chance(0.6), b.pick(1, 4, WARPGROUP)  # the threads that free a tile for their warpgroup
    mbarriers = new_mbarriers(b, [1 if copies else 32] * stages + [groups * speakers] * stages)
    p = Products(b, stages)

    def enter(number: Index) -> tuple[str, str, str]:
        """Moves on to a round's tile. Returns the mbarriers that say that it is full and empty, and the parity."""
        stage = b.op("rem.u32", number.operand, stages)
        p.tile, full = element(b, p.tiles, stage, TILE_BYTES), element(b, mbarriers, stage, 8)
        return full, b.op("add.s32", full, 8 * stages), b.op("and.b32", b.op("div.u32", number.operand, stages), 1)

    def produce(number: Index) -> None:
        full, empty, parity = enter(number)
        await_phase(b, empty, b.op("xor.b32", parity, 1))
        if copies:
            source = b.pointer(contents="halves" if p.is_float else "bits")
            with b.when(b.op("setp.eq.s32", p.member, 0)):
                bulk_load(b, p.tile, element(b, source, number.operand, TILE_BYTES), TILE_BYTES, full)
            if not alone:  # no lane may miss a phase
                b.emit("bar.warp.sync", ALL_LANES)
        else:
            for first in range(0, WARPGROUP, 32):
                p.fill(b.op("add.s32", p.member, first))
            arrive(b, full)

    def consume(number: Index) -> None:
        full, empty, parity = enter(number)
        await_phase(b, full, parity)
        p.steps(0, 1)
        p.multiply()
        if speakers != WARPGROUP and b.chance(0.5):
            p.meet()
        speaks = b.op("setp.eq.s32", b.op("and.b32", p.member, WARPGROUP // speakers - 1), 0)
        arrive(b, empty, speaks if speakers != WARPGROUP else "")
        if b.chance(0.4):
            p.change()

    consumers, end, alone = b.label(), b.label(), copies and b.chance(0.5)
    b.jump(consumers, b.op("setp.lt.u32", p.group, groups))
    with b.when(b.op("setp.lt.u32", p.member, 1 if alone else 32)), b.nested(Together.THREAD):
        p.loop(produce, rounds)
    b.jump(end) if b.chance(0.6) else b.emit("ret")
    b.place(consumers)
    with b.nested(Together.WARP):
        p.loop(consume, rounds)
        p.read_all()
    b.place(end)
