"""links.py KIND LENGTH: prints a kernel in which a chain leads to a loop's addresses and to its end."""

import sys

# Each link takes %x to %x, or %q to %q. Most use it twice, so that the paths through a chain are exponential.
LINKS = {
    "clamps": "add.s32 %x, %x, %n; min.s32 %x, %x, {big};",
    "sums": "mul.lo.s32 %y, %x, %n; add.s32 %x, %x, %y;",
    "widths": "cvt.s64.s32 %w, %x; add.s64 %w, %w, %base; cvt.u32.u64 %x, %w;",
    "selects": "setp.lt.s32 %p, %x, {big}; add.s32 %y, %x, %n; selp.b32 %x, %y, %x, %p;",
    "guards": "setp.lt.s32 %p, %x, {big}; @%p add.s32 %x, %x, %n;",
    "logic": "setp.lt.s32 %p, %i, {big}; and.pred %p, %p, %q; xor.pred %q, %q, %p; not.pred %q, %q;",
    "branches": "setp.lt.s32 %p, %n, {big}; @%p bra L{big}; add.s32 %x, %x, %n; L{big}:",
    "spaces": "cvt.u64.u32 %w, %x; cvta.shared.u64 %w, %w; add.s64 %w, %w, %base; cvta.to.shared.u64 %w, %w;"
    " cvt.u32.u64 %x, %w;",
    "quotients": "setp.lt.s32 %p, %x, %i; xor.b32 %y, %x, %i; selp.b32 %x, %y, %x, %p; shr.u32 %y, %x, 9;"
    " add.s32 %x, %x, %y;",
    "loads": "and.b32 %x, %x, 255; mad.wide.u32 %w, %x, 4, %base; ld.global.u32 %x, [%w];",
}

KERNEL = """
.version 8.0
.target sm_80
.address_size 64
.entry k(.param .u64 data, .param .u32 count) {{
  .reg .pred %p, %q;
  .reg .b32 %i, %n, %x, %y, %step;
  .reg .b64 %w, %base;
  ld.param.u64 %base, [data];
  ld.param.u32 %n, [count];
  mov.u32 %x, %ctaid.x;
  mov.u32 %y, %tid.x;
  mad.lo.s32 %i, %x, 64, %y;
  mov.u32 %x, %i;
  mov.u32 %step, %nctaid.x;
  shl.b32 %step, %step, 6;
  setp.lt.s32 %q, %i, %n;
{chain}
  bar.sync 0;
loop:
  mad.wide.s32 %w, %x, 4, %base;
  @%q st.global.u32 [%w], %i;
  add.s32 %x, %x, %step;
  setp.lt.and.s32 %p, %x, %n, %q;
  @%p bra loop;
}}
"""

link, length = LINKS[sys.argv[1]], int(sys.argv[2])
print(KERNEL.format(chain="\n".join(link.format(big=100000 + index) for index in range(length))))
