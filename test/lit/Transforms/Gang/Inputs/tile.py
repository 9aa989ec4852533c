"""Prints a loop that carries COUNT sums, reads shared memory, and then writes it where TEST is below a limit.

Usage: tile.py COUNT TEST, where TEST is a special register.
"""

import sys

sums, test = range(int(sys.argv[1])), sys.argv[2]
types = ", ".join("i32" for _ in sums)
print(f"""func.func @tile() attributes {{ptx.kernel}} {{
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %tid = ptx.sreg tid_x
  %n = ptx.sreg nctaid_x
  %test = ptx.sreg {test}
  %at = arith.shli %tid, %c2 : i32
  cf.br ^loop(%c0, {", ".join("%c0" for _ in sums)} : i32, {types})
^loop(%round: i32, {", ".join(f"%s{i}: i32" for i in sums)}):
  %t = ptx.load weak shared[%at] : i32, i32""")
for i in sums:
    print(f"  %t{i} = arith.addi %s{i}, %t{i - 1 if i else ''} : i32")
print(f"""  %writes = arith.cmpi ult, %test, %n : i32
  cf.cond_br %writes, ^write, ^next
^write:
  ptx.store weak shared[%at], %t{sums[-1]} : i32, i32
  cf.br ^next
^next:
  ptx.barrier %c0
  %later = arith.addi %round, %c2 : i32
  %more = arith.cmpi ult, %later, %n : i32
  cf.cond_br %more, ^loop(%later, {", ".join(f"%t{i}" for i in sums)} : i32, {types}), ^done
^done:
  return
}}""")
