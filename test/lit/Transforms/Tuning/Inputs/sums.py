"""Prints a kernel that loads COUNT sums, advances them all together twice, and stores them.

Usage: sums.py COUNT [OP], where OP comes between the two rounds.
"""

import sys

count, between = int(sys.argv[1]), sys.argv[2:]
print("func.func @sums() attributes {ptx.kernel, ptx.stage = #ptx.stage<masked>,")
print("    ptx.gang = #ptx.gang<width = 4, chunk = 4>} {")
print("  %lane = ptx.lane_constant [0, 4, 8, 12] : i32")
print("  %anywhere = ptx.sreg nctaid_x")
print("  %other = arith.addi %lane, %anywhere : i32")
for i in range(count):
    print(f"  %c{i} = arith.constant {16 * i} : i32")
    print(f"  %at{i} = arith.addi %lane, %c{i} : i32")
    print(f"  %a{i} = ptx.load weak shared[%at{i}] : i32, i32")
    print(f"  %b{i} = arith.muli %a{i}, %a{i} : i32")
print(*between)
for i in range(count):
    print(f"  %d{i} = arith.xori %b{i}, %lane : i32")
for i in range(count):
    print(f"  ptx.store weak shared[%at{i}], %d{i} : i32, i32")
print("  return\n}")
