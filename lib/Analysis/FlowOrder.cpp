//===- FlowOrder.cpp - The order in which lanes run blocks ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/FlowOrder.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace ptxjit;

SmallVector<Block *> ptxjit::getReversePostOrder(Region &body) {
  SmallVector<Block *> blocks(llvm::post_order(&body.front()));
  std::reverse(blocks.begin(), blocks.end());
  return blocks;
}

FlowOrder::FlowOrder(Region &body) {
  // MLIR keeps no dominator tree for a single block.
  if (!body.hasOneBlock())
    loops.analyze(dominance.getDomTree(&body));
  sort(body);
}

Block *FlowOrder::getDominator(Block *block) const {
  return dominance.getNode(block)->getIDom()->getBlock();
}

// A preorder walk of the dominator tree, in which a block that leaves loops
// hangs from the header of the outermost one and comes after its body.
void FlowOrder::sort(Region &body) {
  DenseMap<Block *, SmallVector<Block *, 2>> inside, after;
  SmallVector<Block *> order = getReversePostOrder(body);
  for (Block *block : llvm::drop_begin(order)) {
    Block *parent = getDominator(block);
    Loop *left = nullptr;
    for (Loop *loop = getLoop(parent); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      left = loop;
    (left ? after[left->getHeader()] : inside[parent]).push_back(block);
  }

  SmallVector<Block *> stack{&body.front()};
  while (!stack.empty()) {
    Block *block = blocks.emplace_back(stack.pop_back_val());
    indices[block] = blocks.size() - 1;
    llvm::append_range(stack, llvm::reverse(after[block]));
    llvm::append_range(stack, llvm::reverse(inside[block]));
  }

  sizes.assign(blocks.size(), 1);
  for (unsigned index : llvm::reverse(llvm::seq(blocks.size())))
    for (Block *child : llvm::concat<Block *>(inside.at(blocks[index]),
                                              after.at(blocks[index])))
      sizes[index] += sizes[indexOf(child)];
}

ArrayRef<Block *> FlowOrder::getExits(const Loop *loop) const {
  auto [entry, isNew] = exits.try_emplace(loop);
  if (isNew)
    loop->getUniqueExitBlocks(entry->second);
  return entry->second;
}

void FlowOrder::findSubtreeExits() const {
  subtreeExits.resize(blocks.size());
  for (unsigned index : llvm::reverse(llvm::seq(blocks.size()))) {
    unsigned end = index + sizes[index];
    llvm::SmallSetVector<Block *, 4> targets(llvm::from_range,
                                             blocks[index]->getSuccessors());
    for (unsigned child = index + 1; child < end; child += sizes[child])
      targets.insert_range(subtreeExits[child]);
    for (Block *target : targets)
      if (unsigned at = indexOf(target); at < index || at >= end)
        subtreeExits[index].push_back(target);
  }
}

ArrayRef<Block *> FlowOrder::getSubtreeExits(Block *block) const {
  if (subtreeExits.empty())
    findSubtreeExits();
  return subtreeExits[indexOf(block)];
}

DenseMap<Block *, Block *> FlowOrder::findEquivalents() const {
  DenseMap<Block *, Block *> equivalents;
  // The earlier blocks from which a thread can get beyond the current one, or
  // stop, with how far it gets.
  struct Bypass {
    size_t from, to;
  };
  SmallVector<Bypass> bypasses;
  for (auto [index, block] : llvm::enumerate(blocks)) {
    while (!bypasses.empty() && bypasses.back().to <= index)
      bypasses.pop_back();
    if (!block->isEntryBlock() && !isHeader(block)) {
      Block *candidate = getDominator(block);
      while (getLoop(candidate) != getLoop(block))
        candidate = getDominator(getLoop(candidate)->getHeader());
      if (bypasses.empty() || bypasses.back().from < indexOf(candidate))
        equivalents[block] = candidate;
    }
    size_t to = block->hasNoSuccessors() ? blocks.size() : 0;
    for (Block *next : block->getSuccessors())
      to = std::max<size_t>(to, indexOf(next));
    bypasses.push_back({index, to});
  }
  return equivalents;
}
