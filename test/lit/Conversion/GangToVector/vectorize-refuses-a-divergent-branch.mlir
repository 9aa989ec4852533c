// RUN: ptx-opt %s --ptx-vectorize --verify-diagnostics

func.func @claims_to_be_masked() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %odd = ptx.lane_constant [0, 1, 0, 1] : i1
  // expected-error @+1 {{may diverge, which no branch may at stage 'masked'}}
  cf.cond_br %odd, ^then, ^end
^then:
  cf.br ^end
^end:
  return
}
