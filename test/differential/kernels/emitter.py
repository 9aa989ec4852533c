"""Writes the PTX of one function, a statement to a line."""

from __future__ import annotations

import collections
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager

Operand = str | int
REGISTER_TYPES = {"p": "pred", "rs": "b16", "r": "b32", "rd": "b64", "f": "f32", "fd": "f64"}
PREFIXES = {"pred": "p", "f32": "f", "f64": "fd", "8": "r", "16": "rs", "32": "r", "64": "rd"}


def result_prefix(opcode: str) -> str:
    parts = opcode.split(".")
    if parts[0] in ("setp", "isspacep"):
        return "p"
    if parts[0] in ("popc", "clz", "vabsdiff4") or opcode.endswith("x2"):
        return "r"
    kind = parts[-2] if parts[0] == "cvt" else parts[-1]
    return PREFIXES.get(kind) or PREFIXES[str(int(kind[1:]) * (2 if "wide" in parts else 1))]


class Emitter:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._registers = collections.Counter[str]()
        self._labels = itertools.count()

    def register(self, prefix: str = "r") -> str:
        self._registers[prefix] += 1
        return f"%{prefix}{self._registers[prefix]}"

    def declarations(self) -> list[str]:
        return [f"\t.reg .{REGISTER_TYPES[name]} %{name}<{count + 1}>;" for name, count in self._registers.items()]

    def emit(self, opcode: str, *operands: Operand) -> None:
        self.lines.append(f"\t{opcode} {', '.join(map(str, operands))}".rstrip() + ";")

    def op(self, opcode: str, *sources: Operand) -> str:
        """Emits an instruction that sets a new register, and returns that."""
        result = self.register(result_prefix(opcode))
        self.emit(opcode, result, *sources)
        return result

    def label(self) -> str:
        return f"$L{next(self._labels)}"

    def place(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def jump(self, label: str, condition: str | None = None) -> None:
        """A condition is a predicate, with `!` in front for its opposite."""
        self.emit(f"@{condition} bra" if condition else "bra.uni", label)

    @contextmanager
    def when(self, condition: str) -> Iterator[None]:
        end = self.label()
        self.jump(end, f"!{condition}")
        yield
        self.place(end)

    @contextmanager
    def into(self, lines: list[str]) -> Iterator[list[str]]:
        """Sends what is emitted to `lines` for a while."""
        saved, self.lines = self.lines, lines
        yield lines
        self.lines = saved

    def paste(self, lines: list[str]) -> None:
        """Emits a copy of `lines` with labels of its own."""
        names = {line[:-1]: self.label() for line in lines if line.endswith(":")}
        self.lines += [re.sub(r"\$L\d+", lambda match: names.get(match[0], match[0]), line) for line in lines]
