"""Shapes that read tables in constant memory, whose values the compiler may learn from a launch."""

from __future__ import annotations

from .arrays import read, readable
from .builder import Builder, Index, shape
from .operands import add, constant, plain_index


@shape(1)
def constant_table(b: Builder) -> None:
    """Uses some entries as offsets, and others as numbers."""
    entries = [b.rng.randint(-3, 9) if b.chance(0.7) else constant(b) for _ in range(b.rng.randint(1, 6))]
    name = b.module.name("table")
    b.module.definitions.append(f".const .s32 {name}[{len(entries)}] = {{{', '.join(map(str, entries))}}};")
    for at in b.rng.sample(range(len(entries)), min(len(entries), 2)):
        entry = b.op("ld.const.u32", f"[{name}+{4 * at}]")
        if abs(entries[at]) < 100:
            b.mix(read(b, readable(b), add(b, plain_index(b), Index(entry, entries[at], entries[at]))))
        b.produce(entry, uniform=True)
