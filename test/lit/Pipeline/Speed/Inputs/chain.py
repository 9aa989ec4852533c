"""Print a kernel whose loop adds up 1 to N, an instruction each, as often as the thread's index or once."""

import sys

steps = "".join(f"  mad.lo.u32 %sum, %one, {step + 1}, %sum;\n" for step in range(int(sys.argv[1])))
print(f""".version 8.0
.target sm_80
.address_size 64
.entry chain(.param .u64 data) {{
  .reg .pred %p; .reg .u32 %sum, %one, %left; .reg .u64 %at;
  mov.u32 %left, %tid.x;
  ld.param.u64 %at, [data];
  mad.wide.u32 %at, %left, 4, %at;
  ld.global.u32 %one, [%at];
  mov.u32 %sum, 0;
again:
{steps}
  setp.gt.u32 %p, %left, 1;
  sub.u32 %left, %left, 1;
  @%p bra again;
  st.global.u32 [%at], %sum;
}}""")
