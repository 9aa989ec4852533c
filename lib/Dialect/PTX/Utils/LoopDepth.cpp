//===- LoopDepth.cpp - The limit on how deeply loops nest -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Utils/LoopDepth.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

#include <numeric>

using namespace mlir;
using namespace ptxjit;

SmallVector<ptx::NestedLoop, 0> ptx::findLoopNest(Region &body) {
  SmallVector<Block *> blocks(llvm::post_order(&body.front()));
  DenseMap<Block *, unsigned> indices;
  for (auto [index, block] : llvm::enumerate(blocks))
    indices[block] = index;
  SmallVector<unsigned> parents(blocks.size());
  std::iota(parents.begin(), parents.end(), 0);
  SmallVector<NestedLoop, 0> loops;
  DenseMap<unsigned, unsigned> loopOfHeader;

  // Inner loops come first, and each is collapsed into its header.
  for (auto [header, block] : llvm::enumerate(blocks)) {
    auto isEarlier = [&](Block *other) {
      return indices.lookup_or(other, UINT_MAX) <= header;
    };
    NestedLoop loop{block};
    SmallVector<Block *> work;
    for (BlockOperand &edge : block->getUses()) {
      if (isEarlier(edge.getOwner()->getBlock())) {
        loop.backEdges.push_back(&edge);
        work.push_back(edge.getOwner()->getBlock());
      }
    }
    while (!work.empty()) {
      unsigned at = indices.at(work.pop_back_val());
      while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
      if (at == header)
        continue;
      parents[at] = header;
      if (auto inner = loopOfHeader.find(at); inner != loopOfHeader.end()) {
        loops[inner->second].parent = loops.size();
        loop.height = std::max(loop.height, loops[inner->second].height + 1);
      }
      llvm::append_range(work, llvm::make_filter_range(
                                   blocks[at]->getPredecessors(), isEarlier));
    }
    if (!loop.backEdges.empty()) {
      loopOfHeader[header] = loops.size();
      loops.push_back(std::move(loop));
    }
  }
  return loops;
}

LogicalResult ptx::checkLoopDepth(Region &body) {
  constexpr unsigned kMaxDepth = 1024;
  for (const NestedLoop &loop : findLoopNest(body))
    if (loop.height > kMaxDepth)
      return emitError(loop.header->back().getLoc())
             << "loops nest too deeply: the limit is " << kMaxDepth;
  return success();
}
