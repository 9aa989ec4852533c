//===- Registers.cpp - From registers to SSA values -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Pruned SSA construction after Cytron et al., with dominance frontiers after
// Cooper, Harvey and Kennedy. MLIR's mem2reg walks the dominator tree once for
// each slot, which is quadratic in kernels with many thousands of registers.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Utils/Registers.h"
#include "ptxjit/Dialect/PTX/PTXDialect.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace ptxjit;

namespace {

struct Register {
  /// Any one of its reads, until renaming starts.
  Value read;
  Type type;
  SmallVector<Block *, 2> writers;
  /// Blocks that read it before they write it.
  SmallVector<Block *, 2> readers;
  /// The value at the point that renaming has reached.
  Value current;
};

class Promoter {
public:
  explicit Promoter(Region &body) : body(body) {}
  void run();

private:
  using UndoLog = SmallVector<std::pair<Register *, Value>>;

  void collect();
  void computeFrontiers(DominanceInfo &dominance);
  void placeArguments(Register &reg, DominanceInfo &dominance);
  void rename(Block *block, UndoLog &log);
  Value valueOf(Register &reg);

  Region &body;
  llvm::MapVector<unsigned, Register> registers;
  DenseMap<Block *, SmallVector<Block *, 2>> frontiers;
  /// The registers of the arguments that were appended to each block.
  DenseMap<Block *, SmallVector<Register *>> arguments;
  DenseMap<Type, Value> undefs;
};

} // namespace

void Promoter::collect() {
  for (Block &block : body) {
    auto note = [&](SmallVectorImpl<Block *> &blocks) {
      if (blocks.empty() || blocks.back() != &block)
        blocks.push_back(&block);
    };
    for (Operation &op : block) {
      if (auto write = dyn_cast<ptx::WriteOp>(op)) {
        note(registers[write.getIndex()].writers);
      } else if (auto read = dyn_cast<ptx::ReadOp>(op)) {
        Register &reg = registers[read.getIndex()];
        reg.read = read;
        reg.type = read.getType();
        if (reg.writers.empty() || reg.writers.back() != &block)
          note(reg.readers);
      }
    }
  }
}

void Promoter::computeFrontiers(DominanceInfo &dominance) {
  for (Block &join : body) {
    if (join.isEntryBlock())
      continue;
    DominanceInfoNode *stop = dominance.getNode(&join)->getIDom();
    for (Block *pred : join.getPredecessors()) {
      for (DominanceInfoNode *node = dominance.getNode(pred); node != stop;
           node = node->getIDom()) {
        SmallVector<Block *, 2> &frontier = frontiers[node->getBlock()];
        if (!frontier.empty() && frontier.back() == &join)
          break;
        frontier.push_back(&join);
      }
    }
  }
}

void Promoter::placeArguments(Register &reg, DominanceInfo &dominance) {
  if (reg.readers.empty() || reg.writers.empty())
    return;
  // Most registers are written once, ahead of all their uses.
  if (reg.writers.size() == 1 && llvm::all_of(reg.readers, [&](Block *reader) {
        return dominance.properlyDominates(reg.writers.front(), reader);
      }))
    return;

  SmallPtrSet<Block *, 8> writers(llvm::from_range, reg.writers);
  SmallPtrSet<Block *, 16> liveIn(llvm::from_range, reg.readers);
  SmallVector<Block *, 2> work(reg.readers);
  while (!work.empty())
    for (Block *pred : work.pop_back_val()->getPredecessors())
      if (!writers.contains(pred) && liveIn.insert(pred).second)
        work.push_back(pred);

  work.assign(reg.writers);
  while (!work.empty()) {
    for (Block *join : frontiers[work.pop_back_val()]) {
      if (!liveIn.erase(join))
        continue;
      ptx::nameAfter(join->addArgument(reg.type, join->front().getLoc()),
                     reg.read);
      arguments[join].push_back(&reg);
      work.push_back(join);
    }
  }
}

Value Promoter::valueOf(Register &reg) {
  if (reg.current)
    return reg.current;
  Value &undef = undefs[reg.type];
  if (!undef) {
    auto builder = OpBuilder::atBlockBegin(&body.front());
    undef = ptx::UndefOp::create(builder, body.getLoc(), reg.type);
  }
  return undef;
}

void Promoter::rename(Block *block, UndoLog &log) {
  auto assign = [&](Register &reg, Value value) {
    log.emplace_back(&reg, std::exchange(reg.current, value));
  };
  ArrayRef<Register *> own = arguments[block];
  for (auto [reg, argument] :
       llvm::zip(own, block->getArguments().take_back(own.size())))
    assign(*reg, argument);

  for (Operation &op : llvm::make_early_inc_range(*block)) {
    if (auto write = dyn_cast<ptx::WriteOp>(op)) {
      assign(registers[write.getIndex()], write.getValue());
      op.erase();
    } else if (auto read = dyn_cast<ptx::ReadOp>(op)) {
      read.replaceAllUsesWith(valueOf(registers[read.getIndex()]));
      op.erase();
    }
  }

  for (auto [index, successor] : llvm::enumerate(block->getSuccessors())) {
    SmallVector<Value> values;
    for (Register *reg : arguments[successor])
      values.push_back(valueOf(*reg));
    if (!values.empty())
      cast<BranchOpInterface>(block->getTerminator())
          .getSuccessorOperands(index)
          .append(values);
  }
}

void Promoter::run() {
  collect();
  UndoLog log;
  if (body.hasOneBlock())
    return rename(&body.front(), log);

  DominanceInfo dominance;
  computeFrontiers(dominance);
  for (Register &reg : llvm::make_second_range(registers))
    placeArguments(reg, dominance);

  // Each node comes with the length that the log had after its parent.
  SmallVector<std::pair<DominanceInfoNode *, size_t>> stack{
      {dominance.getRootNode(&body), 0}};
  while (!stack.empty()) {
    auto [node, length] = stack.pop_back_val();
    for (; log.size() > length; log.pop_back())
      log.back().first->current = log.back().second;
    rename(node->getBlock(), log);
    for (DominanceInfoNode *child : node->children())
      stack.emplace_back(child, log.size());
  }
}

static void eraseUnreachable(Region &body) {
  IRRewriter rewriter(body.getContext());
  (void)eraseUnreachableBlocks(rewriter, body);
}

void ptx::promoteRegisters(Region &body) {
  eraseUnreachable(body);
  Promoter(body).run();
}

/// Makes the `uses` of `value` read register `index`, which it is written to.
static void demoteUses(Value value, ArrayRef<OpOperand *> uses,
                       unsigned index) {
  OpBuilder builder(value.getContext());
  for (OpOperand *use : uses) {
    builder.setInsertionPoint(use->getOwner());
    use->set(
        ptx::ReadOp::create(builder, value.getLoc(), value.getType(), index));
  }
  builder.setInsertionPointAfterValue(value);
  ptx::WriteOp::create(builder, value.getLoc(), index, value);
}

void ptx::demoteToRegister(Value value, unsigned index) {
  demoteUses(value, llvm::to_vector(llvm::make_pointer_range(value.getUses())),
             index);
}

ptx::UsesByValue ptx::findUndominatedUses(Region &body) {
  eraseUnreachable(body);
  DominanceInfo dominance;
  UsesByValue broken;
  for (Block &block : body)
    for (Operation &op : block)
      for (OpOperand &use : op.getOpOperands())
        if (!dominance.dominates(use.get().getParentBlock(), &block))
          broken[use.get()].push_back(&use);
  return broken;
}

void ptx::repairDominance(Region &body, unsigned nextIndex) {
  for (auto &[value, uses] : findUndominatedUses(body))
    demoteUses(value, uses, nextIndex++);
  Promoter(body).run();
}
