"""Writes a kernel that takes a 3 x 3 sum in an array with padded rows. The argument names a variation."""

import sys

DIVISIONS = {
    "product": ["mul.hi.s32 %row, %i, 1374389535", "shr.u32 %t, %row, 31", "shr.s32 %row, %row, 4", "add.s32 %row, %row, %t"],
    "long": [
        "cvt.s64.s32 %wide, %i", "or.b64 %address, %wide, 50", "and.b64 %address, %address, -4294967296",
        "setp.eq.s64 %p, %address, 0", "@%p bra SHORT", "div.s64 %wide, %wide, 50", "cvt.u32.u64 %row, %wide", "bra DIVIDED",
        "SHORT: div.u32 %row, %i, 50", "DIVIDED: mov.u32 %t, 0",
    ],
    "unknown-divisor": ["div.s32 %row, %i, %n"],
    "loaded-index": ["ld.global.u32 %i, [%own]", "div.s32 %row, %i, 50"],
}  # fmt: skip
BETWEEN_TAPS = {
    "barrier": ["bar.sync 0"],
    "shared-store": ["st.shared.f32 [tile], %sum"],
    "volatile": ["ld.volatile.global.f32 %x, [%in]", "add.f32 %sum, %sum, %x"],
    "much-arithmetic": ["fma.rn.f32 %sum, %sum, %sum, %x"] * 100,
}

variation = sys.argv[1]
body = ["mad.wide.s32 %own, %i, 4, %out", *DIVISIONS.get(variation, ["div.s32 %row, %i, 50"])]
body += ["rem.s32 %at, %i, 50"] if variation == "remainder" else ["mad.lo.s32 %at, %row, -50, %i"]
if variation == "table":
    body += ["mad.wide.s32 %address, %row, 4, %in", "ld.global.u32 %row, [%address]", "and.b32 %row, %row, 1"]
if variation == "unsigned-column":
    body += ["mad.wide.u32 %in, %at, 4, %in", "mov.u32 %at, 0"]
body += ["mad.lo.s32 %at, %row, 52, %at", "mov.f32 %sum, 0.0"]
for tap in range(9):
    body += [f"add.s32 %t, %at, {tap // 3 * 52 + tap % 3}", "mad.wide.s32 %address, %t, 4, %in"]
    body += ["ld.global.f32 %x, [%address]", "add.f32 %sum, %sum, %x", *BETWEEN_TAPS.get(variation, [])]
body += ["st.global.f32 [%own], %sum"]
if variation in ("grid-stride", "unsigned-column"):
    body[0] = "LOOP: ld.param.u64 %in, [in]; ld.param.u32 %n, [n]; " + body[0]
    body += ["mov.u32 %t, %nctaid.x", "mad.lo.s32 %i, %t, 256, %i", "setp.lt.s32 %p, %i, %n", "@%p bra LOOP"]

print("""\
.version 8.0
.target sm_80
.address_size 64
.visible .entry sums(.param .u64 in, .param .u64 out, .param .u32 n) {
  .reg .pred %p;
  .reg .b32 %i, %n, %row, %at, %t;
  .reg .b64 %in, %out, %own, %address, %wide;
  .reg .f32 %x, %sum;
  .shared .f32 tile;
  ld.param.u64 %in, [in];
  ld.param.u64 %out, [out];
  ld.param.u32 %n, [n];
  mov.u32 %t, %ctaid.x;
  mov.u32 %i, %tid.x;
  mad.lo.s32 %i, %t, 256, %i;""")
print("".join(f"  {line};\n" for line in body) + "  ret;\n}")
