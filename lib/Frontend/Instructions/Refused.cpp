//===- Refused.cpp - Valid PTX that is not implemented --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These rows come last, and take only what no other row does.
//
//===----------------------------------------------------------------------===//

#include "Frontend/Syntax/InstructionTable.h"

using namespace ptxjit;

static constexpr Row kRows[] = {
    {"mma.block_scale|kind::f8f6f4... @sm_100a @8.6"},
    {"wmma.mma.satfinite.f16|f32... @sm_70 @6.0"},
    {"cp.tensor.im2col::w|im2col::w::128|cta_group::2... @sm_100 @8.6"},
    {"tcgen05... @sm_100a @8.6"},
    {"multimem... @sm_90 @8.1"},
    {"clusterlaunchcontrol... @sm_100 @8.6"},
    {"fabric... @sm_100 @9.3"},
};

constexpr Family ptxjit::kRefusedFamily = {"Not implemented", kRows};
