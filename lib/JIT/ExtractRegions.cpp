//===- ExtractRegions.cpp - Cut a large kernel into functions -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM compiles a function on one core. All that a basic block dominates has
// one entry, and so can be a function of its own: a region of a resumable
// kernel, or all that follows some point of a direct one.
//
//===----------------------------------------------------------------------===//

#include "ExtractRegions.h"
#include "ptxjit/Target/Budgets.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;
using namespace ptxjit;

/// The other core must also read the regions, and starts later.
static constexpr double kMovedShare = 0.4;
/// Each costs a walk over the kernel.
static constexpr size_t kMaxRegions = 8;

namespace {
struct Region {
  /// The first dominates the others.
  std::vector<BasicBlock *> blocks;
  std::vector<AllocaInst *> slots;
};

class Extractor {
public:
  explicit Extractor(Function &kernel) : kernel(kernel) {}

  SmallVector<Function *> run(size_t instructions);

private:
  void chooseRegions(size_t instructions);
  void findSlots();

  Function &kernel;
  SmallVector<Region, kMaxRegions> regions;
  DenseMap<const BasicBlock *, Region *> owners;
};
} // namespace

/// Takes the largest that fit into so many `instructions`.
void Extractor::chooseRegions(size_t instructions) {
  DominatorTree tree(kernel);
  DenseMap<DomTreeNode *, size_t> sizes;
  auto nodes = to_vector(post_order(tree.getRootNode()));
  for (DomTreeNode *node : nodes) {
    size_t size = node->getBlock()->size();
    for (DomTreeNode *child : *node)
      size += sizes.at(child);
    sizes[node] = size;
  }
  std::ranges::sort(nodes, std::greater(),
                    [&](DomTreeNode *node) { return sizes.at(node); });

  size_t smallest = instructions / (4 * kMaxRegions);
  for (DomTreeNode *node : nodes) {
    if (sizes.at(node) < smallest || regions.size() == kMaxRegions)
      break;
    if (sizes.at(node) > instructions || owners.contains(node->getBlock()))
      continue;
    instructions -= sizes.at(node);
    Region &region = regions.emplace_back();
    for (DomTreeNode *inner : depth_first(node))
      owners[region.blocks.emplace_back(inner->getBlock())] = &region;
  }
}

/// A vector's slot that only one region uses goes with it, or it would be one
/// of thousands of arguments. It holds SSA values, which then are defined in
/// the region, so it carries nothing from one call to the next.
void Extractor::findSlots() {
  auto getOwner = [&](User *user) {
    return owners.lookup(cast<Instruction>(user)->getParent());
  };
  for (Instruction &op : kernel.getEntryBlock()) {
    auto *slot = dyn_cast<AllocaInst>(&op);
    if (!slot || !slot->getAllocatedType()->isVectorTy() || slot->use_empty())
      continue;
    if (Region *owner = getOwner(slot->user_back());
        owner && all_equal(map_range(slot->users(), getOwner)))
      owner->slots.push_back(slot);
  }
}

SmallVector<Function *> Extractor::run(size_t instructions) {
  chooseRegions(instructions);
  findSlots();
  for (Region &region : regions)
    for (AllocaInst *slot : region.slots)
      slot->moveBefore(region.blocks.front()->getFirstNonPHIIt());

  CodeExtractorAnalysisCache cache(kernel);
  SmallVector<Function *> functions;
  for (Region &region : regions) {
    CodeExtractor extractor(region.blocks, /*DT=*/nullptr,
                            /*AggregateArgs=*/false, /*BFI=*/nullptr,
                            /*BPI=*/nullptr, /*AC=*/nullptr,
                            /*AllowVarArgs=*/false, /*AllowAlloca=*/true,
                            /*AllocationBlock=*/nullptr,
                            "region" + std::to_string(functions.size()));
    if (Function *function = extractor.extractCodeRegion(cache))
      functions.push_back(function);
    for (AllocaInst *slot : region.slots)
      slot->moveBefore(slot->getFunction()->getEntryBlock().begin());
  }
  return functions;
}

SmallVector<Function *> ptxjit::extractRegions(Function &kernel) {
  size_t instructions = kernel.getInstructionCount();
  if (instructions <= budget::kOneCoreInstructions)
    return {};
  return Extractor(kernel).run(size_t(kMovedShare * double(instructions)));
}
