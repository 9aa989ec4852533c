//===- MakeReducible.cpp - Give each cycle a single entry -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every edge into an entry of an irreducible cycle goes to a new header
// instead, which dispatches on the entry's number. No code is copied.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"
#include "ptxjit/Transforms/Utils.h"

#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace ptxjit;

using Blocks = SmallVector<Block *>;

namespace {
/// A block of a part of the flow graph, with its edges within that part.
struct Node {
  Block *block = nullptr;
  SmallVector<Node *, 2> successors;
};
} // namespace

template <>
struct llvm::GraphTraits<Node *> {
  using NodeRef = Node *;
  using ChildIteratorType = Node **;
  static Node *getEntryNode(Node *node) { return node; }
  // NOLINTBEGIN(readability-identifier-naming): GraphTraits names these.
  static Node **child_begin(Node *node) { return node->successors.begin(); }
  static Node **child_end(Node *node) { return node->successors.end(); }
  // NOLINTEND(readability-identifier-naming)
};

static SmallVector<Blocks> findCycles(ArrayRef<Block *> blocks) {
  std::vector<Node> nodes(blocks.size());
  DenseMap<Block *, Node *> nodeOf;
  Node root;
  for (auto [block, node] : llvm::zip(blocks, nodes)) {
    node.block = block;
    root.successors.push_back(nodeOf[block] = &node);
  }
  for (Node &node : nodes)
    for (Block *successor : node.block->getSuccessors())
      if (Node *target = nodeOf.lookup(successor))
        node.successors.push_back(target);

  SmallVector<Blocks> cycles;
  for (auto scc = llvm::scc_begin(&root); !scc.isAtEnd(); ++scc)
    if (scc->size() > 1)
      cycles.push_back(
          llvm::map_to_vector<6>(*scc, [](Node *node) { return node->block; }));
  return cycles;
}

void ptxjit::addDispatcher(ArrayRef<BlockOperand *> edges) {
  llvm::MapVector<Block *, SmallVector<BlockOperand *>> edgesTo;
  for (BlockOperand *edge : edges)
    edgesTo[edge->get()].push_back(edge);
  auto entries = llvm::to_vector(edgesTo.keys());
  ptx::IntBuilder b(entries.front()->front().getLoc(),
                    entries.front()->getParent()->getContext());
  Block *header = b.createBlock(entries.front(), b.getI32Type(), b.getLoc());
  // A thread goes to one entry, so all share the header's arguments.
  DenseMap<Type, SmallVector<BlockArgument>> slots;
  SmallVector<SmallVector<BlockArgument>> places;
  for (Block *entry : entries) {
    DenseMap<Type, size_t> taken;
    SmallVector<BlockArgument> &own = places.emplace_back();
    for (Type type : entry->getArgumentTypes()) {
      if (taken[type] == slots[type].size())
        slots[type].push_back(header->addArgument(type, b.getLoc()));
      own.push_back(slots[type][taken[type]++]);
    }
  }

  SmallVector<Block *> targets;
  for (auto [number, entry, own] : llvm::enumerate(entries, places)) {
    for (BlockOperand *edge : edgesTo[entry]) {
      MutableOperandRange passed =
          cast<BranchOpInterface>(edge->getOwner())
              .getSuccessorOperands(edge->getOperandNumber())
              .getMutableForwardedOperands();
      b.setInsertionPoint(edge->getOwner());
      SmallVector<Value> operands(header->getNumArguments());
      operands.front() = b.i32(int64_t(number));
      for (auto [slot, value] : llvm::zip(own, OperandRange(passed)))
        operands[slot.getArgNumber()] = value;
      for (auto [operand, type] :
           llvm::zip(operands, header->getArgumentTypes()))
        operand = operand ? operand : ptx::UndefOp::create(b, type);
      passed.assign(operands);
      edge->set(header);
    }
    targets.push_back(b.createBlock(entry));
    cf::BranchOp::create(b, entry, ValueRange(own));
  }
  b.setInsertionPointToEnd(header);
  createNumberedSwitch(b, header->getArgument(0), targets);
}

static bool isReducible(ArrayRef<Block *> order) {
  DominanceInfo dominance;
  DenseSet<Block *> earlier;
  for (Block *block : order) {
    earlier.insert(block);
    for (Block *successor : block->getSuccessors())
      if (earlier.contains(successor) && !dominance.dominates(successor, block))
        return false;
  }
  return true;
}

void ptxjit::makeReducible(Region &body) {
  SmallVector<Blocks> parts{getReversePostOrder(body)};
  if (isReducible(parts.front()))
    return;

  // The blocks of a dispatcher lie on no cycle that avoids its header, so the
  // parts need not learn of them.
  while (!parts.empty()) {
    for (Blocks &cycle : findCycles(parts.pop_back_val())) {
      DenseSet<Block *> inside(llvm::from_range, cycle);
      Blocks entries = llvm::filter_to_vector<6>(cycle, [&](Block *block) {
        return !llvm::all_of(block->getPredecessors(), [&](Block *pred) {
          return inside.contains(pred);
        });
      });
      if (entries.size() == 1) {
        llvm::erase(cycle, entries.front());
      } else {
        SmallVector<BlockOperand *> edges;
        for (Block *entry : entries)
          llvm::append_range(edges, llvm::make_pointer_range(entry->getUses()));
        addDispatcher(edges);
      }
      parts.push_back(std::move(cycle));
    }
  }
  ptx::repairDominance(body);
}
