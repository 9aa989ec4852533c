// RUN: ptx-opt %s --ptx-print-shapes --verify-diagnostics -o /dev/null

func.func @division_by_a_product() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i64
  %first = ptx.sreg ctaid_x
  %shift = ptx.sreg nctaid_x
  %factor = ptx.load weak param[%c0] : i32, i64
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %i = arith.addi %first, %lane : i32
  %wide = arith.extui %i : i32 to i64
  %product = arith.muli %wide, %factor : i64
  %high = arith.shrui %product, %c32 : i64
  %narrow = arith.trunci %high : i64 to i32
  %sum = arith.addi %narrow, %i : i32
  %shifted = arith.shrui %sum, %shift : i32
  // PTX clamps the amount of a shift.
  %all = arith.cmpi ugt, %shift, %first : i32
  // expected-remark-re @below {{likely chunk{{$}}}}
  %row = arith.select %all, %c0, %shifted {show} : i32
  // expected-remark-re @below {{likely chunk{{$}}}}
  %start = ptx.load weak shared[%row] {show} : i32, i32
  // expected-remark @below {{likely chunk + [0 1 2 3]}}
  %index = arith.addi %start, %i {show} : i32

  // Nothing is known of a product of data.
  %data = ptx.load weak shared[%i] : i32, i64
  %hash = arith.muli %data, %factor : i64
  // expected-remark @below {{varying}}
  %bucket = arith.shrui %hash, %c32 {show} : i64
  return
}
