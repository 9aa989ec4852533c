"""Makes a failing case smaller. Any change may be tried, since the reference refuses those that add a race."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from dataclasses import replace

from case import Case
from execution import Outcome, Runner
from expectation import Invalid

REGISTER = re.compile(r"%(?:p|rs|r|rd|f|fd)\d+")
MOVES = {"p": ("pred", "0"), "rs": ("b16", "1"), "r": ("b32", "1"), "rd": ("b64", "0")}
MOVES |= {"f": ("f32", "0f3F800000"), "fd": ("f64", "0d3FF0000000000000")}
# An instruction that only sets its first operand.
PURE = re.compile(r"\t(?!@|\{|\.|st\.|red\.|atom\.|cp\.|bar|shfl|vote|match|redux)\S+ (%([a-z]+)\d+), (.*);")
MOVE = re.compile(r"\tmov\.\w+ (%\w+), (%\w+);")


def is_instruction(line: str) -> bool:
    return line.startswith("\t") and not line.startswith(("\t.reg", "\t.local", "\tret;", "\tst.param"))


def tidy(case: Case, lines: list[str]) -> Case:
    """The case with these lines, less the registers, labels, variables and functions that nothing uses."""
    while True:
        text = "\n".join(lines)
        read = set(REGISTER.findall(PURE.sub(r"\3", text)))

        def is_dead(line: str, text: str = text, read: set[str] = read) -> bool:
            if match := PURE.match(line):
                return match[1] not in read
            match = re.match(r"(\$\w+):$|\s*\.(?:shared|local) .* (\w+)\[", line)
            return match is not None and len(re.findall(re.escape(match[1] or match[2]) + r"\b", text)) == 1

        text = "\n".join(line for line in lines if not is_dead(line))
        for function in re.finditer(r"^\.func \(.*?\) (\w+)\(.*?^}\n", text, re.MULTILINE | re.DOTALL):
            if not re.search(rf"\b{function[1]}\b", rest := text.replace(function[0], "")):
                text = rest
        if text.split("\n") == lines:
            return replace(case, ptx=text).without_unused_parameters()
        lines = text.split("\n")


def simpler_settings(case: Case) -> Iterator[Case]:
    for i in range(len(case.launches) if len(case.launches) > 1 else 0):
        yield replace(case, launches=case.launches[:i] + case.launches[i + 1 :])
    for name in case.environment:
        yield replace(case, environment={key: value for key, value in case.environment.items() if key != name})
    yield replace(case, mxcsr=None)
    yield replace(case, skew=0)
    for i, launch in enumerate(case.launches):
        (gx, gy, gz), (x, y, z) = launch.grid, launch.block
        smaller = [replace(launch, grid=grid) for grid in ((1, 1, 1), (gx, 1, 1), ((gx + 1) // 2, gy, gz))]
        smaller += [replace(launch, block=block) for block in ((x, 1, 1), ((x + 1) // 2, y, z))]
        for other in smaller:
            yield replace(case, launches=[*case.launches[:i], other, *case.launches[i + 1 :]])


def simpler_lines(line: str) -> Iterator[str]:
    """An instruction without its guard, or a move in its place."""
    if line.startswith("\t@"):
        yield "\t" + line.split(" ", 1)[1]
    elif (match := PURE.match(line)) and not line.startswith("\tmov"):
        kind, constant = MOVES[match[2]]
        for source in (constant, *re.findall(rf"%{match[2]}\d+", match[3])):
            yield f"\tmov.{kind} {match[1]}, {source};"


class Shrinker:
    def __init__(self, runner: Runner, case: Case, outcome: Outcome, seconds: float) -> None:
        self.case, self.outcome = case, outcome
        self._runner, self._deadline = runner, time.monotonic() + seconds
        self._tried: set[str] = {repr(case)}

    def _accept(self, case: Case) -> bool:
        """Goes on from `case` if it fails in the same way."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        if repr(case) in self._tried:
            return False
        self._tried.add(repr(case))
        try:
            outcome = self._runner.run(case)
        except Invalid:
            return False
        if outcome.failure != self.outcome.failure:
            return False
        self.case, self.outcome = case, outcome
        return True

    def _remove_lines(self, count: int) -> None:
        end = self.case.ptx.count("\n")
        while end > 0:
            lines, start = self.case.ptx.split("\n"), max(end - count, 0)
            kept = [line for i, line in enumerate(lines) if not (start <= i < end and is_instruction(line))]
            self._accept(tidy(self.case, kept))
            end = start

    def _replace_lines(self) -> None:
        for i in reversed(range(self.case.ptx.count("\n"))):
            lines = self.case.ptx.split("\n")
            for line in simpler_lines(lines[i]) if i < len(lines) else ():
                if self._accept(tidy(self.case, [*lines[:i], line, *lines[i + 1 :]])):
                    break

    def _skip_moves(self) -> None:
        for target, _ in reversed(MOVE.findall(self.case.ptx)):
            source = dict(MOVE.findall(self.case.ptx)).get(target)
            lines = [line for line in self.case.ptx.split("\n") if MOVE.findall(line) != [(target, source)]]
            if source and source.rstrip("0123456789") == target.rstrip("0123456789"):
                self._accept(tidy(self.case, [re.sub(rf"{target}\b", source, line) for line in lines]))

    def run(self) -> None:
        """Shrinks until nothing helps or the time is up."""
        try:
            before = None
            while before != self.case:
                before = self.case
                while any(map(self._accept, simpler_settings(self.case))):
                    pass
                for count in (32, 16, 8, 4, 2, 1):
                    self._remove_lines(count)
                self._replace_lines()
                self._skip_moves()
        except TimeoutError:
            pass
