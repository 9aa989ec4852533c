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

LogicalResult ptx::checkLoopDepth(Region &body) {
  constexpr unsigned kMaxDepth = 1024;
  SmallVector<Block *> blocks(llvm::post_order(&body.front()));
  DenseMap<Block *, unsigned> indices;
  for (auto [index, block] : llvm::enumerate(blocks))
    indices[block] = index;
  SmallVector<unsigned> depths(blocks.size()), parents(blocks.size());
  std::iota(parents.begin(), parents.end(), 0);

  // Inner loops come first, and each is collapsed into its header.
  for (auto [header, block] : llvm::enumerate(blocks)) {
    SmallVector<Block *> work(block->getPredecessors());
    while (!work.empty()) {
      auto entry = indices.find(work.pop_back_val());
      if (entry == indices.end() || entry->second > header)
        continue;
      unsigned at = entry->second;
      while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
      depths[header] = std::max(depths[header], 1U);
      if (at == header)
        continue;
      parents[at] = header;
      depths[header] = std::max(depths[header], depths[at] + 1);
      llvm::append_range(work, blocks[at]->getPredecessors());
    }
    if (depths[header] > kMaxDepth)
      return emitError(block->back().getLoc())
             << "loops nest too deeply: the limit is " << kMaxDepth;
  }
  return success();
}
