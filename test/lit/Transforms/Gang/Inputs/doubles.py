"""Prints a loop that carries as many sums of f64 as its argument says."""

import sys

sums = range(int(sys.argv[1]))
types = ", ".join("f64" for _ in sums)
print(f"""func.func @sums() attributes {{ptx.kernel}} {{
  %c0 = arith.constant 0 : i32
  %tid = ptx.sreg tid_x
  %t = arith.uitofp %tid : i32 to f64
  cf.br ^loop({", ".join("%t" for _ in sums)} : {types})
^loop({", ".join(f"%s{i}: f64" for i in sums)}):""")
for i in sums:
    print(f"  %t{i} = arith.addf %s{i}, %t{i - 1 if i else ''} : f64")
print(f"""  %left = ptx.load weak param[%c0] : i32, i32
  %more = arith.cmpi ne, %left, %c0 : i32
  cf.cond_br %more, ^loop({", ".join(f"%t{i}" for i in sums)} : {types}), ^done
^done:
  ptx.store weak local[%c0], %t{sums[-1]} : i32, f64
  return
}}""")
