// The loop gets a preheader, `^bb1`, and a latch, `^bb2`. `%next` leaves it as the
// argument of `^bb4`.
func.func @search(%n: i32, %enters: i1) {
  cf.cond_br %enters, ^loop(%n : i32), ^done
^loop(%link: i32):
  %next = ptx.load weak shared[%link] : i32, i32
  %more = arith.cmpi ne, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^found
^found:
  ptx.store weak shared[%n], %next : i32, i32
  cf.br ^done
^done:
  return
}
