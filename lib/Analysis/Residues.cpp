//===- Residues.cpp - Integers modulo a power of two ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The low bits of a sum or a product follow from those of its operands, whether
// it wraps or not. Zeros are counted first, since a product needs fewer of each
// factor than the modulus has.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Residues.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Target/Budgets.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;

static constexpr unsigned kMaxBits = 8;

/// Sweeps `blocks` until the facts about their arguments stay as they are. They
/// start as those of the earliest edge, and `merge` only ever weakens them. If
/// that takes too long, each becomes what is `unknown`, which is always true.
template <typename Fact>
static void solve(ArrayRef<Block *> blocks, DenseMap<Value, Fact> &facts,
                  auto unknown, auto merge, auto transfer) {
  for (unsigned sweep = 1, changes = 1; changes; ++sweep) {
    changes = sweep == 1;
    for (Block *block : blocks) {
      for (BlockArgument argument : block->getArguments()) {
        if (block->isEntryBlock() || sweep > budget::kResidueSweeps) {
          facts[argument] = unknown(argument);
          continue;
        }
        for (BlockOperand &edge : block->getUses()) {
          auto incoming =
              facts.find(getIncomingValue(edge, argument.getArgNumber()));
          if (incoming == facts.end())
            continue;
          Fact fact = incoming->second;
          Fact &own = facts.try_emplace(argument, fact).first->second;
          fact = merge(argument, own, fact);
          changes += std::exchange(own, fact) != fact;
        }
      }
      for (Operation &op : *block) {
        for (Value result : op.getResults()) {
          Fact fact = result.getType().isInteger() ? transfer(&op, result)
                                                   : unknown(result);
          facts[result] = fact;
        }
      }
    }
  }
}

/// Whether the low bits of the result are those of the only operand.
static bool keepsLowBits(Operation *op) {
  return isa<ptx::ToGenericOp, ptx::FromGenericOp, arith::ExtSIOp,
             arith::ExtUIOp, arith::TruncIOp>(op) &&
         op->getOperand(0).getType().getIntOrFloatBitWidth() >= kMaxBits &&
         op->getResult(0).getType().getIntOrFloatBitWidth() >= kMaxBits;
}

unsigned ResidueAnalysis::countZeros(Operation *op,
                                     LoadedZeros loadedZeros) const {
  auto of = [&](unsigned index) { return zeros.lookup(op->getOperand(index)); };
  auto getShift = [&](unsigned otherwise) -> unsigned {
    APInt amount;
    return matchPattern(op->getOperand(1), m_ConstantInt(&amount))
               ? amount.getLimitedValue(kMaxBits)
               : otherwise;
  };
  if (APInt number; matchPattern(op, m_ConstantInt(&number)))
    return number.countr_zero();
  if (keepsLowBits(op))
    return of(0);
  return TypeSwitch<Operation *, unsigned>(op)
      // Where a GPU puts a variable is not known, so its start counts as good.
      .Case<ptx::WindowOp, ptx::VariableOp>([](auto) { return kMaxBits; })
      .Case([](ptx::AllocaOp alloca) {
        return llvm::Log2_32(alloca.getAlignment());
      })
      .Case([&](ptx::LoadOp load) { return loadedZeros(load); })
      .Case<arith::AddIOp, arith::SubIOp, arith::OrIOp, arith::XOrIOp,
            arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp, arith::MaxUIOp,
            arith::RemSIOp, arith::RemUIOp>(
          [&](auto) { return std::min(of(0), of(1)); })
      .Case<arith::SelectOp, ptx::BlendOp>(
          [&](auto) { return std::min(of(1), of(2)); })
      .Case([&](arith::AndIOp) { return std::max(of(0), of(1)); })
      .Case([&](arith::MulIOp) { return of(0) + of(1); })
      .Case([&](arith::ShLIOp) { return of(0) + getShift(0); })
      .Case<arith::ShRSIOp, arith::ShRUIOp>(
          [&](auto) { return of(0) - std::min(of(0), getShift(kMaxBits)); })
      .Default(0U);
}

ResidueAnalysis::ResidueAnalysis(Region &body, LoadedZeros loadedZeros)
    : blocks(getReversePostOrder(body)) {
  solve(
      blocks, zeros, [](Value) { return 0U; },
      [](Value, unsigned lhs, unsigned rhs) { return std::min(lhs, rhs); },
      [&](Operation *op, Value) {
        return std::min(countZeros(op, loadedZeros), kMaxBits);
      });
}

/// The residue of the result of `op`, which has two operands, if it follows.
static std::optional<Residue> combine(Operation *op, Residue lhs, Residue rhs,
                                      unsigned mask) {
  if (rhs.root && op->hasTrait<OpTrait::IsCommutative>())
    std::swap(lhs, rhs);
  if (rhs.root)
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    return Residue{lhs.root, (lhs.offset + rhs.offset) & mask};
  if (isa<arith::SubIOp>(op))
    return Residue{lhs.root, (lhs.offset - rhs.offset) & mask};
  if ((isa<arith::OrIOp, arith::XOrIOp>(op) && rhs.offset == 0) ||
      (isa<arith::AndIOp>(op) && rhs.offset == mask))
    return lhs;
  if (isa<arith::OrIOp>(op) && !lhs.root)
    return Residue{{}, lhs.offset | rhs.offset};
  return std::nullopt;
}

ResidueAnalysis::Facts<Residue>
ResidueAnalysis::findResidues(unsigned modulus) const {
  Facts<Residue> facts;
  auto unknown = [&](Value value) {
    return zeros.lookup(value) >= llvm::Log2_32(modulus) ? Residue()
                                                         : Residue{value};
  };
  auto merge = [&](Value value, Residue lhs, Residue rhs) {
    return lhs == rhs ? lhs : unknown(value);
  };
  solve(blocks, facts, unknown, merge, [&](Operation *op, Value result) {
    auto of = [&](unsigned index) {
      return facts.lookup(op->getOperand(index));
    };
    Residue own = unknown(result);
    if (!own.root)
      return own;
    if (APInt number; matchPattern(op, m_ConstantInt(&number)))
      return Residue{{}, unsigned(number.urem(modulus))};
    if (keepsLowBits(op))
      return of(0);
    if (isa<arith::SelectOp, ptx::BlendOp>(op))
      return merge(result, of(1), of(2));
    if (op->getNumOperands() != 2)
      return own;
    return combine(op, of(0), of(1), modulus - 1).value_or(own);
  });
  return facts;
}

Residue ResidueAnalysis::get(Value value, unsigned modulus) {
  auto [entry, isNew] = residues.try_emplace(modulus);
  if (isNew)
    entry->second = findResidues(modulus);
  return entry->second.lookup_or(value, Residue{value});
}
