//===- Interpolation.cpp - A GPU's interpolation in tables ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpolation.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;

//===----------------------------------------------------------------------===//
// Reading tables
//===----------------------------------------------------------------------===//

static DenseElementsAttr toAttr(Builder &builder, ArrayRef<int32_t> entries) {
  return DenseElementsAttr::get(
      VectorType::get(llvm::size(entries), builder.getI32Type()), entries);
}

static std::optional<Expr> lookUpInRegisters(const MathShortcuts &target,
                                             ArrayRef<int32_t> entries,
                                             Expr indices) {
  // With more vectors, choosing among them takes longer than a gather.
  constexpr size_t kMaxVectors = 8;
  size_t lanes = indices.getLanes();
  SmallVector<int32_t> padded(entries);
  padded.resize(std::max(llvm::bit_ceil(entries.size()), 2 * lanes));
  if (padded.size() > kMaxVectors * lanes)
    return std::nullopt;
  SmallVector<Value> vectors;
  for (size_t first = 0; first < padded.size(); first += lanes)
    vectors.push_back(indices.build<arith::ConstantOp>(
        toAttr(indices.getBuilder(), ArrayRef(padded).slice(first, lanes))));
  std::optional<Expr> found = target.lookUp(vectors, indices);
  if (!found)
    for (Value vector : vectors)
      vector.getDefiningOp()->erase();
  return found;
}

static LLVM::GlobalOp getConstant(ptx::IntBuilder &builder, const Twine &name,
                                  ArrayRef<int32_t> entries) {
  auto module =
      builder.getInsertionBlock()->getParent()->getParentOfType<ModuleOp>();
  // No name in a PTX module has a dot.
  std::string symbol = ("table." + name).str();
  if (auto known = module.lookupSymbol<LLVM::GlobalOp>(symbol))
    return known;
  OpBuilder outer = OpBuilder::atBlockBegin(module.getBody());
  return LLVM::GlobalOp::create(
      outer, outer.getUnknownLoc(),
      LLVM::LLVMArrayType::get(outer.getI32Type(), entries.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, symbol,
      outer.getI32TensorAttr(entries));
}

Expr expand::lookUp(const MathShortcuts &target, const Twine &name,
                    ArrayRef<int32_t> entries, Expr indices) {
  if (std::optional<Expr> found = lookUpInRegisters(target, entries, indices))
    return *found;
  ptx::IntBuilder &builder = indices.getBuilder();
  Value start =
      LLVM::AddressOfOp::create(builder, getConstant(builder, name, entries));
  Value pointers =
      LLVM::GEPOp::create(builder, indices.getTypeOf(start.getType()),
                          builder.getI32Type(), start, ValueRange{indices});
  if (!isa<VectorType>(indices.getType()))
    return indices.build<LLVM::LoadOp>(indices.getType(), pointers);
  Value allLanes = builder.constant(indices.getTypeOf(builder.getI1Type()), 1);
  return indices.build<LLVM::masked_gather>(indices.getType(), pointers,
                                            allLanes, Value(indices.splat(0)),
                                            sizeof(int32_t));
}

//===----------------------------------------------------------------------===//
// The sum
//===----------------------------------------------------------------------===//

/// offset^2 / 2^19, from a multiplier that lacks the partial products below
/// 2^18. A single multiplication makes as many of the others as it can.
static Expr square(Expr offset) {
  // The bits from 2^8 up, with each other.
  Expr high = offset >> 10;
  Expr sum = high * (high + high + ((offset >> 8) & 3));
  // Each lower pair of bits, with the bits that take it to 2^18. Its low bit
  // also meets one bit too many, whose product the shift drops.
  for (int bit : {2, 4, 6}) {
    Expr pair = (offset >> bit) & 3;
    sum = sum + ((pair * (offset >> (17 - bit))) >> 1);
  }
  return sum;
}

Sum expand::interpolate(const MathShortcuts &target, const Table &table,
                        Expr place) {
  constexpr int kLowerBits = Sum::kLowerBits;
  constexpr int kLowerMask = (1 << kLowerBits) - 1;
  Expr index = place >> kOffsetBits;
  Expr offset = place & llvm::maxUIntN(kOffsetBits);
  auto read = [&](StringRef column, auto getEntry) {
    return lookUp(target, table.name + "." + column,
                  llvm::map_to_vector(table.segments, getEntry), index);
  };
  Expr upper = read("constants", [&](const Segment &segment) {
    return (segment.constant << (table.shift - kLowerBits)) +
           (table.bias >> kLowerBits);
  });
  Expr lower = place.splat(table.bias & kLowerMask);
  auto addProduct = [&](Expr coefficient, Expr factor) {
    upper = upper + coefficient * (factor >> kLowerBits);
    lower = lower + coefficient * (factor & kLowerMask);
  };

  // Most tables have coefficients that share a word, and a last product that
  // needs no upper part.
  constexpr int kCurvatureBits = 13, kSlopeBits = 32 - kCurvatureBits;
  if (llvm::all_of(table.segments, [](const Segment &segment) {
        return llvm::isInt<kSlopeBits>(segment.slope) &&
               llvm::isInt<kCurvatureBits>(segment.curvature);
      })) {
    Expr both = read("coefficients", [](const Segment &segment) {
      return segment.slope * (1 << kCurvatureBits) +
             (segment.curvature & ((1 << kCurvatureBits) - 1));
    });
    addProduct(shiftRightSigned(both, kCurvatureBits), offset);
    Expr curvature = shiftRightSigned(both << kSlopeBits, kSlopeBits);
    lower = lower + curvature * square(offset);
  } else {
    addProduct(read("slopes", std::mem_fn(&Segment::slope)), offset);
    Expr curvature = read("curvatures", std::mem_fn(&Segment::curvature));
    addProduct(curvature, square(offset));
  }
  return {upper + shiftRightSigned(lower, kLowerBits), lower & kLowerMask};
}
