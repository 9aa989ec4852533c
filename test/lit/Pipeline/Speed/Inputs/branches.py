"""Prints a kernel of so many steps, with a branch around each hundred, or else its results for the inputs 0 to 63."""

import sys

rounds = range(int(sys.argv[1]) // 100)

if "--results" in sys.argv:
    for x in range(64):
        for bit in rounds:
            for _ in range(100 * (x >> bit % 7 & 1)):
                x = (x * x + x + 1) * 3 % 2**32 ^ bit
        print(x)
    sys.exit()

print(""".version 7.8
.target sm_80
.address_size 64
.entry branches(.param .u64 from, .param .u64 to) {
  .reg .u32 %t, %x, %far, %bit, %flag;
  .reg .u64 %a, %b;
  .reg .pred %p;
  mov.u32 %t, %tid.x;
  ld.param.u64 %a, [from];
  ld.param.u64 %b, [to];
  mad.wide.u32 %a, %t, 4, %a;
  ld.global.u32 %x, [%a];
  shr.u32 %far, %x, 6;""")
for bit in rounds:
    print(f"and.b32 %bit, %x, {1 << bit % 7}; setp.eq.u32 %p, %bit, 0; @%p bra after{bit};")
    print(f"mad.lo.u32 %x, %x, %x, %x; mad.lo.u32 %x, %x, 3, 3; xor.b32 %x, %x, {bit};" * 100)
    print(f"after{bit}:")
print(""".loc 1 1 0
  ld.global.u32 %flag, [%b];
  .loc 1 2 0
  and.b32 %flag, %flag, %far;
  add.u32 %x, %x, %flag;
  mad.wide.u32 %b, %t, 4, %b;
  cvt.u64.u32 %a, %far;
  mad.lo.u64 %b, %a, 0x100000000000000, %b;
  st.global.u32 [%b], %x;
}
.file 1 "end.cu\"""")
