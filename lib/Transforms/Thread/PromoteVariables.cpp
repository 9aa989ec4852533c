//===- PromoteVariables.cpp - Keep local variables in registers -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/IR/Matchers.h"

#include <map>

namespace ptxjit {
#define GEN_PASS_DEF_PROMOTEVARIABLES
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {

/// One variable, cut into pieces at the edges of the values that are read or
/// written. Each piece becomes an integer register.
class Promotion {
public:
  explicit Promotion(ptx::VariableOp variable) : variable(variable) {}

  /// Finds the accesses; fails if the address is used in any other way.
  bool match();
  void rewrite(unsigned &nextRegister);

private:
  bool addAccess(Operation *op, int64_t offset, TypeRange types);
  std::optional<int64_t> follow(OpOperand &use, int64_t offset);
  Value read(ptx::IntBuilder &b, int64_t offset, Type type);
  void write(ptx::IntBuilder &b, int64_t offset, Value value, Value guard);

  ptx::VariableOp variable;
  SmallVector<std::pair<Operation *, int64_t>> accesses;
  /// The variable, and then the ops that derive addresses from it.
  SmallVector<Operation *> addresses;
  /// The register of the piece that starts at each edge.
  std::map<int64_t, unsigned> edges;
};

} // namespace

bool Promotion::addAccess(Operation *op, int64_t offset, TypeRange types) {
  accesses.emplace_back(op, offset);
  edges[offset];
  for (Type type : types)
    edges[offset += ptx::getStoredBytes(type)];
  return edges.begin()->first >= 0 && offset <= variable.getSize();
}

/// The offset that the user of an address computes, if it is an address too.
std::optional<int64_t> Promotion::follow(OpOperand &use, int64_t offset) {
  Operation *user = use.getOwner();
  if (isa<arith::ExtUIOp, arith::TruncIOp>(user) &&
      user->getResult(0).getType().getIntOrFloatBitWidth() >= 32)
    return offset;
  if (auto conversion = dyn_cast<ptx::ToGenericOp>(user))
    if (conversion.getSpace() == ptx::Space::Local)
      return offset;
  if (auto conversion = dyn_cast<ptx::FromGenericOp>(user))
    if (conversion.getSpace() == ptx::Space::Local)
      return offset;

  APInt number;
  if (!isa<arith::AddIOp, arith::OrIOp>(user) ||
      !matchPattern(user->getOperand(1), m_ConstantInt(&number)) ||
      !number.isSignedIntN(32))
    return std::nullopt;
  if (isa<arith::AddIOp>(user))
    return offset + number.getSExtValue();
  if (number.ult(variable.getAlignment()))
    return offset | number.getSExtValue();
  return std::nullopt;
}

bool Promotion::match() {
  SmallVector<std::pair<Value, int64_t>> work{{variable, 0}};
  while (!work.empty()) {
    auto [address, offset] = work.pop_back_val();
    addresses.push_back(address.getDefiningOp());
    for (OpOperand &use : address.getUses()) {
      Operation *user = use.getOwner();
      if (auto load = dyn_cast<ptx::LoadOp>(user)) {
        if (!addAccess(load, offset, load.getValues().getTypes()))
          return false;
      } else if (auto store = dyn_cast<ptx::StoreOp>(user)) {
        if (&use != &store.getAddressMutable() ||
            !addAccess(store, offset, store.getValues().getTypes()))
          return false;
      } else if (std::optional<int64_t> next = follow(use, offset)) {
        work.emplace_back(user->getResult(0), *next);
      } else {
        return false;
      }
    }
  }
  return true;
}

Value Promotion::read(ptx::IntBuilder &b, int64_t offset, Type type) {
  unsigned bits = type.getIntOrFloatBitWidth();
  Value value = b.constant(b.getIntegerType(bits), 0);
  for (auto at = edges.find(offset); at->first < offset + bits / 8; ++at) {
    Type pieceType = b.getIntegerType(8 * (std::next(at)->first - at->first));
    Value piece = ptx::ReadOp::create(b, pieceType, at->second);
    value =
        b.bitOr(b.shl(b.resize(piece, bits), 8 * (at->first - offset)), value);
  }
  return b.bitcast(value, type);
}

void Promotion::write(ptx::IntBuilder &b, int64_t offset, Value value,
                      Value guard) {
  int64_t end = offset + ptx::getStoredBytes(value.getType());
  for (auto at = edges.find(offset); at->first < end; ++at) {
    Value piece = b.resize(b.shr(b.bits(value), 8 * (at->first - offset)),
                           8 * (std::next(at)->first - at->first));
    if (guard)
      piece = ptx::BlendOp::create(
          b, guard, piece, ptx::ReadOp::create(b, piece.getType(), at->second));
    ptx::WriteOp::create(b, at->second, piece);
  }
}

void Promotion::rewrite(unsigned &nextRegister) {
  // A register may end up in memory, where LLVM lays out a vector of `i24` in
  // two different ways. So each piece's size is made a power of two.
  for (auto at = edges.begin(); at != edges.end(); ++at)
    if (auto next = std::next(at); next != edges.end())
      edges[at->first + llvm::bit_floor(uint64_t(next->first - at->first))];
  for (unsigned &index : llvm::make_second_range(edges))
    index = nextRegister++;
  for (auto [op, offset] : accesses) {
    ptx::IntBuilder b(op->getLoc(), op);
    auto store = dyn_cast<ptx::StoreOp>(op);
    for (Value value :
         store ? ValueRange(store.getValues()) : op->getResults()) {
      if (store)
        write(b, offset, value, store.getGuard());
      else
        value.replaceAllUsesWith(read(b, offset, value.getType()));
      offset += ptx::getStoredBytes(value.getType());
    }
    op->erase();
  }
  for (Operation *op : llvm::reverse(addresses))
    op->erase();
}

namespace {
struct PromoteVariablesPass
    : ptxjit::impl::PromoteVariablesBase<PromoteVariablesPass> {
  void transform() override {
    // A variable whose address was stored in a promoted one may follow it.
    while (promoteSome())
      simplify(getOperation());
  }

  bool promoteSome() {
    SmallVector<Promotion> promotions;
    for (auto variable : getOperation().front().getOps<ptx::VariableOp>())
      if (!promotions.emplace_back(variable).match())
        promotions.pop_back();
    ptx::count(getOperation(), ptx::Optimization::PromotedVariables,
               promotions.size());
    unsigned registers = 0;
    for (Promotion &promotion : promotions)
      promotion.rewrite(registers);
    if (registers)
      ptx::promoteRegisters(getOperation().getBody());
    return registers != 0;
  }
};
} // namespace
