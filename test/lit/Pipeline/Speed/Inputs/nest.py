"""Print a kernel of the KIND in `bodies`, with N levels."""

import sys

kind, levels = sys.argv[1], range(int(sys.argv[2]))
REGISTERS = ".reg .pred %p; .reg .u32 %x, %sum; .reg .u64 %at;"


def branch_to(labels):
    return [
        *(f"setp.le.u32 %p, %x, {i}; @%p bra l{i}; add.u32 %sum, %sum, 1;" for i in levels),
        *(f"l{i}: add.u32 %sum, %sum, 10000; st.global.u32 [%at], %sum;" for i in labels),
    ]


def repeat(level):
    return f"add.u32 %sum, %sum, 1; setp.lt.u32 %p, %sum, %x; @%p bra l{level};"


def nest_loops(inside):
    return [*(f"l{i}: add.u32 %sum, %sum, 1;" for i in levels), inside, *map(repeat, reversed(levels))]


bodies = {
    "ifs": branch_to(reversed(levels)),
    "ladder": branch_to(levels),
    "loops": nest_loops(""),
    "row": [f"l{i}: {repeat(i)}" for i in levels],
    "call": nest_loops("call (%sum), inner, (%x);"),
}
print(".version 8.0 .target sm_80 .address_size 64")
if kind == "call":
    print(".func (.reg .u32 %sum) inner(.reg .u32 %x) { .reg .pred %p;", *nest_loops(""), "ret; }")
print(f""".entry nest(.param .u64 data) {{ {REGISTERS}
mov.u32 %x, %tid.x; ld.param.u64 %at, [data]; mad.wide.u32 %at, %x, 4, %at; ld.global.u32 %x, [%at]; mov.u32 %sum, 0;""")
print(*bodies[kind], "st.global.u32 [%at], %sum; }", sep="\n")
