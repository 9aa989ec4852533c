//===- AttachTarget.cpp - Say which CPU a module is for -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Passes.h"

namespace ptxjit {
#define GEN_PASS_DEF_ATTACHTARGET
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace ptxjit;

namespace {
struct AttachTargetPass : ptxjit::impl::AttachTargetBase<AttachTargetPass> {
  using Base::Base;

  void transform() override {
    ptx::setFact<ptx::TargetAttr>(getOperation(), cpu.getValue());
    if (!TargetInfo::lookup(getOperation()))
      signalPassFailure();
  }
};
} // namespace
