//===- ShareSamplers.cpp - One sampler for many reads ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptor.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Dialect/PTX/PTXTextureOps.h"

#include "mlir/IR/IRMapping.h"

namespace ptxjit {
#define GEN_PASS_DEF_SHARESAMPLERS
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

static constexpr size_t kMinReads = 3;

static SmallVector<Value> getUsedResults(Operation *op) {
  return llvm::filter_to_vector<6>(
      ValueRange(op->getResults()),
      [](Value value) { return !value.use_empty(); });
}

/// Whether two reads differ only in their operands.
static bool areAlike(Operation *lhs, Operation *rhs) {
  auto isUnused = [](Value value) { return value.use_empty(); };
  return lhs->getName() == rhs->getName() &&
         lhs->getPropertiesAsAttribute() == rhs->getPropertiesAsAttribute() &&
         llvm::equal(llvm::map_range(lhs->getResults(), isUnused),
                     llvm::map_range(rhs->getResults(), isUnused));
}

static bool readsUnknownTexture(Operation &op) {
  if (!isa<ptx::TextureFetchOp, ptx::TextureSampleOp, ptx::TextureGatherOp>(op))
    return false;
  ptx::IntBuilder b(op.getLoc(), &op);
  return !texture::Descriptor(b, /*handle=*/op.getOperand(0)).isKnown();
}

/// Whether a thread might see at `op` how far other lanes have come.
static bool mayNoticeOtherLanes(Operation *op) {
  if (auto conversion = dyn_cast<ptx::ToGenericOp>(op))
    return conversion.getSpace() == ptx::Space::Shared;
  return ptx::getSync(op) != ptx::Sync::None || ptx::needsWholeWarp(op) ||
         llvm::any_of(ptx::getAccesses(op), [](const ptx::Access &access) {
           return access.space == ptx::Space::Shared || !access.isWeak();
         });
}

static void share(ArrayRef<Operation *> reads, SymbolTable &symbols) {
  Operation *model = reads.front();
  ptx::IntBuilder b(model->getLoc(), model->getContext());
  SmallVector<Value> used = getUsedResults(model);
  // No name in a PTX module has a dot.
  auto sampler = func::FuncOp::create(
      b, "sampler.",
      b.getFunctionType(model->getOperandTypes(), ValueRange(used).getTypes()));
  sampler.setPrivate();
  symbols.insert(sampler);
  b.setInsertionPointToStart(sampler.addEntryBlock());
  IRMapping copies;
  b.clone(*model, copies)->setOperands(sampler.getArguments());
  func::ReturnOp::create(b, llvm::map_to_vector(used, [&](Value result) {
                           return copies.lookup(result);
                         }));

  for (Operation *read : reads) {
    b.setLoc(read->getLoc());
    b.setInsertionPoint(read);
    auto call = func::CallOp::create(b, sampler, read->getOperands());
    for (auto [old, result] :
         llvm::zip(getUsedResults(read), call.getResults()))
      old.replaceAllUsesWith(result);
    read->erase();
  }
}

namespace {
struct ShareSamplersPass : ptxjit::impl::ShareSamplersBase<ShareSamplersPass> {
  void transform() override {
    SmallVector<SmallVector<Operation *>> groups;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      for (Operation &op : function.getOps()) {
        if (mayNoticeOtherLanes(&op))
          return;
        if (!readsUnknownTexture(op))
          continue;
        auto *group = llvm::find_if(groups, [&](ArrayRef<Operation *> reads) {
          return areAlike(reads.front(), &op);
        });
        (group == groups.end() ? groups.emplace_back() : *group).push_back(&op);
      }
    }
    SymbolTable symbols(getOperation());
    for (ArrayRef<Operation *> reads : groups)
      if (reads.size() >= kMinReads)
        share(reads, symbols);
  }
};
} // namespace
