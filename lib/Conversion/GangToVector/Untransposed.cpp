//===- Untransposed.cpp - Records that need no transposing ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// If all fields of a record go through the same elementwise ops, from loads to
// stores, and meet nothing else that differs within a chunk, then it does not
// matter to those ops which field of which thread a lane holds. It is enough
// that all of the loads and stores arrange the fields alike.
//
//===----------------------------------------------------------------------===//

#include "Untransposed.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Dialect/PTX/Statistics.h"

using namespace mlir;
using namespace ptxjit;

namespace {
/// One value for each field of a record.
using Row = SmallVector<Value, 4>;

/// A store, and all the rows that its values come from.
struct Tree {
  ptx::StoreOp store;
  SmallVector<Row> rows;
};
} // namespace

static bool isVectorAccess(auto access, const ShapeAnalysis &shapes) {
  LaneShape address = shapes.get(access.getAddress());
  return access.getOrdering() == ptx::Ordering::Weak &&
         !shapes.getLattice().perChunk(address).isUniform(Level::Chunk);
}

static bool isSameWork(Operation *lhs, Operation *rhs) {
  return rhs && lhs->getBlock() == rhs->getBlock() &&
         OperationEquivalence::isEquivalentTo(
             lhs, rhs, OperationEquivalence::ignoreValueEquivalence, nullptr,
             OperationEquivalence::IgnoreLocations |
                 OperationEquivalence::IgnoreDiscardableAttrs);
}

/// Fails unless the same ops lead from whole loads to each stored value.
static std::optional<Tree> findTree(ptx::StoreOp store,
                                    const ShapeAnalysis &shapes) {
  Tree tree{store, {}};
  DenseMap<Value, size_t> rowOf;
  for (SmallVector<Row> work{store.getValues()}; !work.empty();) {
    Row row = work.pop_back_val();
    if (llvm::all_equal(row) && shapes.get(row[0]).isUniform(Level::Chunk))
      continue;
    if (auto known = rowOf.find(row[0]);
        known != rowOf.end() && tree.rows[known->second] == row)
      continue;
    for (Value value : row)
      if (!shapes.get(value).isIrregular() ||
          !rowOf.try_emplace(value, tree.rows.size()).second)
        return std::nullopt;
    tree.rows.push_back(row);

    if (isa<BlockArgument>(row[0])) {
      Block *block = row[0].getParentBlock();
      if (!llvm::all_of(row, [&](Value value) {
            return isa<BlockArgument>(value) && value.getParentBlock() == block;
          }))
        return std::nullopt;
      for (BlockOperand &edge : block->getUses())
        work.push_back(llvm::map_to_vector<4>(row, [&](Value value) {
          return getIncomingValue(edge,
                                  cast<BlockArgument>(value).getArgNumber());
        }));
      continue;
    }
    Operation *op = row[0].getDefiningOp();
    if (auto load = dyn_cast<ptx::LoadOp>(op)) {
      if (!llvm::equal(load.getValues(), row) || !isVectorAccess(load, shapes))
        return std::nullopt;
      continue;
    }
    if (!(op->hasTrait<OpTrait::Elementwise>() || isa<ptx::BlendOp>(op)) ||
        op->getNumResults() != 1 || !llvm::all_of(row, [&](Value value) {
          return isSameWork(op, value.getDefiningOp());
        }))
      return std::nullopt;
    for (unsigned index : llvm::seq(op->getNumOperands()))
      work.push_back(llvm::map_to_vector<4>(row, [&](Value value) {
        return value.getDefiningOp()->getOperand(index);
      }));
  }
  return tree;
}

/// Drops the trees with a value that anything but the trees uses, or that two
/// of them have in different rows. Returns whether there were any.
static bool dropOpenTrees(SmallVector<Tree> &trees) {
  DenseSet<Operation *> members;
  DenseMap<Value, Row> rowOf;
  for (Tree &tree : trees) {
    members.insert(tree.store);
    for (const Row &row : tree.rows) {
      for (Value value : row) {
        rowOf.try_emplace(value, row);
        members.insert(value.getDefiningOp());
      }
    }
  }
  auto isData = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto branch = dyn_cast<BranchOpInterface>(user))
      return rowOf.contains(
          branch.getSuccessorBlockArgument(use.getOperandNumber())
              .value_or(nullptr));
    if (auto store = dyn_cast<ptx::StoreOp>(user);
        store &&
        (use.get() == store.getAddress() || use.get() == store.getGuard()))
      return false;
    return members.contains(user) && !isa<ptx::LoadOp>(user);
  };
  size_t before = trees.size();
  llvm::erase_if(trees, [&](const Tree &tree) {
    return llvm::any_of(tree.rows, [&](const Row &row) {
      return llvm::any_of(row, [&](Value value) {
        return rowOf.at(value) != row || !llvm::all_of(value.getUses(), isData);
      });
    });
  });
  return trees.size() != before;
}

DenseSet<Operation *>
ptxjit::findUntransposedAccesses(func::FuncOp kernel,
                                 const ShapeAnalysis &shapes) {
  SmallVector<Tree> trees;
  for (auto store : kernel.getOps<ptx::StoreOp>())
    if (store.getValues().size() > 1 && isVectorAccess(store, shapes))
      if (std::optional<Tree> tree = findTree(store, shapes))
        trees.push_back(std::move(*tree));
  while (dropOpenTrees(trees))
    continue;

  DenseSet<Operation *> accesses;
  for (Tree &tree : trees) {
    accesses.insert(tree.store);
    for (const Row &row : tree.rows)
      if (auto load = row[0].getDefiningOp<ptx::LoadOp>())
        accesses.insert(load);
  }
  ptx::count(kernel, ptx::Optimization::UntransposedStores, trees.size());
  return accesses;
}
