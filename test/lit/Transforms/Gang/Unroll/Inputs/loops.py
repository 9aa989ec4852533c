"""Prints a kernel of loops of many forms, or with `expected`, what it gives.

Each loop folds its counter into a hash, so a trip too many or too few shows.
Thread t makes about t trips, close to where the counter would wrap.
"""

import itertools
import operator
import sys

THREADS = 20
MASK = 2**32 - 1
TESTS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
TESTS["ne"] = operator.ne

# The test, its type, the step and the bound.
COUNTERS = [
    ("lt", "s32", 1, 2**31 - 2),
    ("le", "u32", 3, 2**32 - 8),
    ("gt", "u32", -2, 3),
    ("ge", "s32", -1, -(2**31) + 2),
    ("ne", "u32", 4, 8),
]
# Where the test stands, and whether the trip count is a constant.
LOOPS = list(itertools.product(COUNTERS, ["top", "middle", "bottom"], [False, True]))


def read(value: int, type_: str) -> int:
    value &= MASK
    return value - 2**32 if type_ == "s32" and value >> 31 else value


def print_kernel() -> None:
    print(".version 7.0\n.target sm_80\n.entry k(.param .u64 out) {")
    print(".reg .pred %p; .reg .u32 %t, %i, %h, %low; .reg .u64 %out;")
    print("mov.u32 %t, %tid.x; mov.u32 %h, 0;")
    for index, ((test, type_, step, bound), place, constant) in enumerate(LOOPS):
        leave = f"setp.{test}.{type_} %p, %i, {bound}; @!%p bra done{index};"
        print(f"mov.u32 %i, {7 if constant else '%t'}; add.u32 %i, %i, 1;")
        print(f"mad.lo.s32 %i, %i, {-step}, {bound};\nloop{index}:")
        print(leave if place == "top" else "", "mad.lo.u32 %h, %h, 31, %i;")
        if place == "middle":
            print(f"and.b32 %low, %h, 15; setp.eq.u32 %p, %low, 5; @%p bra done{index};")
            print(leave, "xor.b32 %h, %h, 77;")
        print(f"add.s32 %i, %i, {step};", leave if place == "bottom" else "")
        print(f"bra loop{index};\ndone{index}: add.u32 %h, %h, %i;")
    print("ld.param.u64 %out, [out]; mad.wide.u32 %out, %t, 4, %out;")
    print("st.global.u32 [%out], %h; }")


def compute(thread: int) -> int:
    h = 0
    for (test, type_, step, bound), place, constant in LOOPS:
        i = bound - step * ((7 if constant else thread) + 1)
        stays = TESTS[test]
        while place != "top" or stays(read(i, type_), bound):
            h = (h * 31 + i) & MASK
            if place == "middle":
                if h & 15 == 5 or not stays(read(i, type_), bound):
                    break
                h ^= 77
            i += step
            if place == "bottom" and not stays(read(i, type_), bound):
                break
        h = (h + i) & MASK
    return h


if sys.argv[1:] == ["expected"]:
    print(*map(compute, range(THREADS)), sep="\n")
else:
    print_kernel()
