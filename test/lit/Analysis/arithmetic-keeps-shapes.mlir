// RUN: ptx-opt %s --ptx-print-shapes --verify-diagnostics -o /dev/null

func.func @rows_of_four() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 8, chunk = 4>,
                                      ptx.block = #ptx.block<4, 8, 1>} {
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c8 = arith.constant 8 : i32
  %n = ptx.sreg nctaid_x
  %gang = ptx.gangid
  %lane = ptx.lane_constant [0, 1, 2, 3, 4, 5, 6, 7] : i32
  %first = arith.muli %gang, %c8 : i32
  // expected-remark @below {{gang + [0 1 2 3 4 5 6 7]}}
  %thread = arith.addi %first, %lane {show} : i32
  // expected-remark @below {{gang + [0 1 2 3 0 1 2 3]}}
  %x = arith.andi %thread, %c3 {show} : i32
  // expected-remark @below {{gang + [0 0 0 0 1 1 1 1]}}
  %y = arith.shrui %thread, %c2 {show} : i32
  // expected-remark-re @below {{{{^}}chunk{{$}}}}
  %row = arith.muli %y, %n {show} : i32
  // expected-remark @below {{chunk + [0 1 2 3 0 1 2 3]}}
  %index = arith.addi %row, %x {show} : i32
  // expected-remark @below {{varying}}
  %column = arith.muli %x, %n {show} : i32

  // The bound is a multiple of the gang, so no gang straddles it.
  // expected-remark-re @below {{{{^}}gang{{$}}}}
  %inFirst = arith.cmpi ult, %thread, %c8 {show} : i32
  // expected-remark @below {{varying}}
  %inRange = arith.cmpi ult, %thread, %n {show} : i32

  // A thread index cannot wrap, but a sum with an unknown can.
  // expected-remark-re @below {{[0 1 2 3 4 5 6 7]{{$}}}}
  %safe = arith.extsi %thread {show} : i32 to i64
  // expected-remark @below {{chunk + [0 1 2 3 0 1 2 3] guarded}}
  %unsafe = arith.extsi %index {show} : i32 to i64

  // expected-remark @below {{likely chunk + [0 1 2 3 0 1 2 3]}}
  %clamped = arith.minsi %index, %n {show} : i32
  // expected-remark-re @below {{likely chunk{{$}}}}
  %group = arith.shrui %thread, %n {show} : i32
  return
}
