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

static constexpr ModifierSet kSets[] = {
    {"tiny",
     "e2m1x2|e2m3x2|e3m2x2|ue8m0x2|e2m1x4|e2m3x4|e3m2x4|e4m3x4|e5m2x4|s2f6x2"},
};

static constexpr Row kRows[] = {
    {"mma.block_scale|kind::f8f6f4... @sm_100a @8.6"},
    {"wmma.mma.satfinite.f16|f32... @sm_70 @6.0"},
    {"ldmatrix|stmatrix.m16n16|m8n16|m16n8... @sm_100a @8.6"},
    {"cp.bulk... @sm_90 @8.0"},
    {"wgmma... @sm_90a @8.0"},
    {"tcgen05... @sm_100a @8.6"},
    {"tensormap... @sm_90 @8.3"},
    {"multimem... @sm_90 @8.1"},
    {"clusterlaunchcontrol... @sm_100 @8.6"},
    {"fence.sync_restrict::shared::cta|sync_restrict::shared::cluster... "
     "@sm_90 @8.6"},
    {"st.async... @sm_90 @8.1"},
    {"st.bulk... @sm_100 @8.6"},
    {"red.async... @sm_90 @8.1"},
    {"prefetch.tensormap... @sm_90 @8.0"},
    {"redux.f32... @sm_100a @8.6"},
    {"add|sub|mul|fma.f32x2... @sm_100 @8.6"},
    {"add|sub|fma.f32.f16|bf16... @sm_100 @8.6"},
    {"cvt.rs|$tiny... @sm_100a @8.6"},
};

constexpr Family ptxjit::kRefusedFamily = {"Not implemented", kRows, kSets};
