"""The state that shapes share: what is in scope, the launches, and the parameters."""

from __future__ import annotations

import copy
import enum
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from case import Launch

from .emitter import Emitter, Operand

T = TypeVar("T")
AXES = "xyz"
MAX_LINES = 130  # after which no shape starts


class Together(enum.IntEnum):
    """The threads that all reach a place if one does, unless they have exited."""

    THREAD = 0
    WARP = 1
    BLOCK = 2


@dataclass(frozen=True)
class Index:
    """An integer that is known to lie from `low` to `high`."""

    operand: Operand
    low: int
    high: int

    @staticmethod
    def constant(value: int) -> Index:
        return Index(value, value, value)


@dataclass(frozen=True)
class Array:
    space: str  # such as ".shared", or empty for a generic address
    base: str
    words: Index | None = None  # an input has no end
    alignment: int = 4


@dataclass(frozen=True)
class Owner:
    """An index that no other thread has, and so may write at."""

    index: Index
    # For each buffer that is written so: the bytes to an element, and pointers that may be the same.
    buffers: list[tuple[int, list[str]]] = field(default_factory=list)


@dataclass
class Scope:
    together: Together = Together.BLOCK
    depth: int = 0
    repeats: int = 1  # about how often a thread comes here
    values: list[str] = field(default_factory=list)
    floats: list[str] = field(default_factory=list)
    uniforms: list[str] = field(default_factory=list)  # the same throughout the block
    variables: list[str] = field(default_factory=list)  # which may be assigned
    indices: list[Index] = field(default_factory=list)
    owners: list[Owner] = field(default_factory=list)
    readable: list[Array] = field(default_factory=list)
    private: list[Array] = field(default_factory=list)
    escapes: list[str] = field(default_factory=list)  # labels that a thread may jump to on its own
    endings: list[Callable[[], None]] = field(default_factory=list)  # emit what closes the scope


@dataclass(frozen=True)
class Shape:
    emit: Callable[[Builder], None]
    weight: float
    needs: Together
    nests: bool


SHAPES: list[Shape] = []


def shape(
    weight: float, needs: Together = Together.THREAD, nests: bool = False
) -> Callable[[Callable[[Builder], None]], Callable[[Builder], None]]:
    """Registers a kind of statement."""

    def register(emit: Callable[[Builder], None]) -> Callable[[Builder], None]:
        SHAPES.append(Shape(emit, weight, needs, nests))
        return emit

    return register


@dataclass
class Module:
    rng: random.Random
    launches: list[Launch]
    shapes: list[Shape]
    may_exit: bool  # whether threads may leave early
    odd_loops: bool  # whether loops may have forms that few programs have, and that few passes recognise
    definitions: list[str] = field(default_factory=list)
    names: int = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"


class Builder(Emitter):
    """Builds the kernel, or a function that `caller` calls."""

    def __init__(self, module: Module, caller: Builder | None = None) -> None:
        super().__init__()
        self.module, self.caller = module, caller
        self.rng, self.launches = module.rng, module.launches
        self.kernel: Builder = caller.kernel if caller else self
        self.name = module.name("function") if caller else "kernel"
        self.scope = Scope()
        self.body_lines = self.lines
        # Ahead of the body come straight code and then loops; blocks that exit may follow it.
        self.entry: list[str] = []
        self.setup: list[str] = []
        self.tail: list[str] = []
        self.parameters: list[tuple[str, str]] = []  # each with its type
        self.arguments: list[Operand] = []  # what the caller passes for them
        self.started = 0  # shapes

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def recent(self, choices: Sequence[T]) -> T:
        """One of `choices`, more likely a late one."""
        return choices[-1 - min(int(self.rng.expovariate(0.6)), self.rng.randrange(2 * len(choices))) % len(choices)]

    # Statements

    @contextmanager
    def nested(self, together: Together = Together.BLOCK, repeats: int = 1) -> Iterator[Scope]:
        outer = self.scope
        self.scope = Scope(**{name: copy.copy(value) for name, value in vars(outer).items()})
        self.scope.together = min(together, outer.together)
        self.scope.depth += 1
        self.scope.repeats *= max(repeats, 1)
        self.scope.endings = []
        yield self.scope
        self.close_scope()
        self.scope = outer

    def close_scope(self) -> None:
        while self.scope.endings:
            self.scope.endings.pop()()

    def statements(self, most: int = 3, least: int = 1) -> None:
        for _ in range(self.rng.randint(least, most)):
            if len(self.lines) + len(self.body_lines) * (self.lines is not self.body_lines) > MAX_LINES:
                return
            may_nest = self.scope.depth < 3 and self.scope.repeats < 12 and self.kernel.started < 14
            shapes = [s for s in self.module.shapes if s.needs <= self.scope.together and (may_nest or not s.nests)]
            self.kernel.started += 1
            self.rng.choices(shapes, [s.weight for s in shapes])[0].emit(self)

    def mix(self, value: Operand) -> None:
        """Makes the function's result depend on `value`."""
        if self.chance(0.6):
            self.emit("mad.lo.s32", self.total, self.total, self.pick(3, 33, 65599), value)
        else:
            self.emit("add.s32", self.total, self.total, value)

    def produce(self, value: str, uniform: bool = False) -> None:
        """Offers `value` to later statements, and has it checked, often only as the scope ends."""
        self.scope.values.append(value)
        if uniform:
            self.scope.uniforms.append(value)
        if self.chance(0.6):
            self.scope.endings.append(lambda: self.mix(value))
        else:
            self.mix(value)

    def barrier(self) -> None:
        self.emit(self.pick("bar.sync", "bar.sync", "bar.sync", "barrier.sync"), self.pick(0, 0, 0, 1))

    # Parameters

    def receive(self, kind: str, argument: Operand = 0) -> str:
        """Adds a parameter, and returns the register that holds it."""
        name = f"{self.name}_param_{len(self.parameters)}"
        self.parameters.append((kind, name))
        self.arguments.append(argument)
        with self.into(self.entry):
            return self.op(f"ld.param.{kind}", f"[{name}]")

    def parameter(self, kind: str, values: Sequence[int | str]) -> str:
        """A register that has one of `values` in each launch."""
        if self.caller:
            return self.receive(kind, self.caller.parameter(kind, values))
        register = self.receive(kind)
        for launch, value in zip(self.launches, values):
            launch.arguments[self.parameters[-1][1]] = value if isinstance(value, str) else value % 2**32
        return register

    def per_launch(self, draw: Callable[[], T]) -> list[T]:
        """Values that may change from one launch to the next."""
        values = [draw()]
        for _ in self.launches[1:]:
            values.append(draw() if self.chance(0.4) else values[-1])
        return values

    def number(self, values: Sequence[int]) -> Index:
        return Index(self.parameter("u32", values), min(values), max(values))

    def size(self, extents: Sequence[int]) -> Index:
        """A parameter that is near the extent for its launch, and may be round."""
        ways: list[Callable[[int], int]] = [
            lambda n: n,
            lambda n: n - self.rng.randint(1, 9),
            lambda n: n + self.rng.randint(1, 9),
            lambda n: n - n % self.pick(4, 8, 16, 32, 64, 128),
            lambda n: (n - 1) // 32 * 32 or n,
            lambda n: self.rng.randint(n // 2, n),
        ]
        return self.number([max(way(n), 1) for way, n in zip(self.per_launch(lambda: self.pick(*ways)), extents)])

    def pointer(self, buffers: Sequence[str] | None = None, contents: str = "bits") -> str:
        """The global address of a buffer for each launch; by default, of a new one."""
        address = self.parameter("u64", buffers or [self.module.name(contents)] * len(self.launches))
        with self.into(self.entry):
            return self.op("cvta.to.global.u64", address)

    # Where the thread is. Each of these is computed on entry.

    def _special(self, name: str, values: list[int], counts: bool) -> Index:
        if counts and min(values) == max(values) and name.startswith("ntid") and self.chance(0.3):
            return Index.constant(values[0])
        with self.into(self.entry):
            register = self.op("mov.u32", f"%{name}")
        return Index(register, min(values), max(values)) if counts else Index(register, 0, max(values) - 1)

    def _axes(self, name: str, shapes: list[tuple[int, int, int]], counts: bool) -> list[Index]:
        return [self._special(f"{name}.{AXES[a]}", [s[a] for s in shapes], counts) for a in range(self.dimensions)]

    def _combine(self, major: Index, extent: Index, minor: Index | None = None) -> Index:
        with self.into(self.entry):
            if not minor:
                product = self.op("mul.lo.s32", major.operand, extent.operand)
                return Index(product, major.low * extent.low, major.high * extent.high)
            total = self.op("mad.lo.s32", major.operand, extent.operand, minor.operand)
        return Index(total, 0, major.high * extent.high + minor.high)

    def _flatten(self, position: list[Index], extents: list[Index], most: int) -> Index:
        flat = position[-1]
        for axis in reversed(range(self.dimensions - 1)):
            flat = self._combine(flat, extents[axis], position[axis])
        return Index(flat.operand, 0, most - 1)

    def _volume(self, extents: list[Index], values: list[int]) -> Index:
        volume = extents[0]
        for extent in extents[1:]:
            volume = self._combine(volume, extent)
        return Index(volume.operand, min(values), max(values))

    @cached_property
    def dimensions(self) -> int:
        return 1 + max(a for one in self.launches for a in range(3) if a == 0 or one.grid[a] * one.block[a] > 1)

    @cached_property
    def tid(self) -> list[Index]:
        return self._axes("tid", [one.block for one in self.launches], False)

    @cached_property
    def ntid(self) -> list[Index]:
        return self._axes("ntid", [one.block for one in self.launches], True)

    @cached_property
    def ctaid(self) -> list[Index]:
        return self._axes("ctaid", [one.grid for one in self.launches], False)

    @cached_property
    def nctaid(self) -> list[Index]:
        return self._axes("nctaid", [one.grid for one in self.launches], True)

    @cached_property
    def position(self) -> list[Index]:
        """In the grid, along each axis."""
        return [self._combine(*axis) for axis in zip(self.ctaid, self.ntid, self.tid)]

    @cached_property
    def sizes(self) -> list[Index]:
        """Of the data that the grid is meant to cover."""
        return [self.size([one.grid[a] * one.block[a] for one in self.launches]) for a in range(self.dimensions)]

    @cached_property
    def threads(self) -> Index:
        return self._volume(self.ntid, [one.threads for one in self.launches])

    @cached_property
    def thread(self) -> Index:
        return self._flatten(self.tid, self.ntid, self.threads.high)

    @cached_property
    def block(self) -> Index:
        return self._flatten(self.ctaid, self.nctaid, max(one.blocks for one in self.launches))

    @cached_property
    def grid_threads(self) -> Index:
        blocks = self._volume(self.nctaid, [one.blocks for one in self.launches])
        return self._combine(blocks, self.threads)

    @cached_property
    def grid_thread(self) -> Index:
        flat = self.position[0] if self.dimensions == 1 else self._combine(self.block, self.threads, self.thread)
        return Index(flat.operand, 0, max(math.prod(one.grid + one.block) for one in self.launches) - 1)

    @cached_property
    def lane(self) -> Index:
        with self.into(self.entry):
            lane = self.op("mov.u32", "%laneid") if self.chance(0.3) else self.op("and.b32", self.thread.operand, 31)
        return Index(lane, 0, 31)

    @cached_property
    def has_gaps(self) -> bool:
        """Whether a warp may lack lanes."""
        return self.module.may_exit or any(one.threads % 32 for one in self.launches)

    @cached_property
    def total(self) -> str:
        """What a function returns, and the kernel stores for each thread."""
        with self.into(self.entry):
            return self.op("mov.u32", self.pick(0, 1))

    @cached_property
    def output(self) -> str:
        return self.pointer()

    def text(self) -> str:
        parameters = ", ".join(f".param .{kind} {name}" for kind, name in self.parameters)
        start = ".func (.param .b32 func_retval0)" if self.caller else ".visible .entry"
        lines = self.declarations() + self.entry + self.setup + self.lines + self.tail
        return "\n".join([f"{start} {self.name}({parameters})", "{", *lines, "}"])
