//===- X86MathShortcuts.cpp - Shortcuts on x86 ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::Arithmetic;
using ptx::Rounding;

namespace {

constexpr unsigned kRegisterBits = 512;

/// The rounding operand of AVX-512's intrinsics.
enum RoundingControl : uint8_t {
  kCurrent = 4,
  kNearest = 8,
  kDown = 9,
  kUp = 10,
  kZero = 11
};

class X86Shortcuts : public MathShortcuts {
public:
  explicit X86Shortcuts(const llvm::MCSubtargetInfo &cpu)
      : hasF16C(cpu.checkFeatures("+f16c")),
        hasAVX512(cpu.checkFeatures("+avx512dq")) {}

  bool convertsHalves() const override { return hasF16C; }
  std::optional<Expr> round(Arithmetic kind, Rounding rounding,
                            ArrayRef<Expr> inputs) const override;
  std::optional<Expr> exp2(Expr x,
                           function_ref<Expr(Expr)> nearZero) const override;
  std::optional<Expr> fixReciprocalRoot(Expr root, Expr x) const override;
  std::optional<Expr> isNotPositiveNormal(Expr x) const override;

private:
  bool fills(Expr x, unsigned registers) const {
    return hasAVX512 &&
           x.getLanes() * x.getWidth() == registers * kRegisterBits;
  }

  bool hasF16C;
  bool hasAVX512;
};

} // namespace

static Value getImmediate(ptx::IntBuilder &builder, int64_t number,
                          unsigned width = 32) {
  return builder.constant(builder.getIntegerType(width), number);
}

/// Calls the 512-bit form of an intrinsic for the elements of `model`.
static Expr callIntrinsic(StringRef stem, Expr model, ArrayRef<Value> arguments,
                          Type type = {}) {
  StringAttr name = model.getBuilder().getStringAttr(
      "llvm.x86.avx512." + stem +
      (model.getWidth() == 32 ? ".ps.512" : ".pd.512"));
  return model.build<LLVM::CallIntrinsicOp>(type ? type : model.getType(), name,
                                            ValueRange(arguments));
}

/// Lanes `first` onwards of `low` followed by `high`.
static Expr takeLanes(Expr low, Expr high, unsigned first, unsigned count) {
  SmallVector<int64_t, 16> lanes(count);
  std::iota(lanes.begin(), lanes.end(), first);
  return low.build<vector::ShuffleOp>(low, high, lanes);
}

static Expr roundInRegister(Arithmetic kind, Rounding rounding,
                            ArrayRef<Expr> inputs) {
  RoundingControl control = rounding == Rounding::Zero   ? kZero
                            : rounding == Rounding::Down ? kDown
                                                         : kUp;
  SmallVector<Value> arguments(inputs.begin(), inputs.end());
  arguments.push_back(getImmediate(inputs[0].getBuilder(), control));
  return callIntrinsic(kind == Arithmetic::Fma ? "vfmadd" : stringifyEnum(kind),
                       inputs[0], arguments);
}

std::optional<Expr> X86Shortcuts::round(Arithmetic kind, Rounding rounding,
                                        ArrayRef<Expr> inputs) const {
  if (fills(inputs[0], 1))
    return roundInRegister(kind, rounding, inputs);
  if (!fills(inputs[0], 2))
    return std::nullopt;
  unsigned lanes = inputs[0].getLanes();
  auto roundHalf = [&](unsigned first) {
    auto half = [&](Expr x) { return takeLanes(x, x, first, lanes / 2); };
    return roundInRegister(kind, rounding, llvm::map_to_vector(inputs, half));
  };
  Expr low = roundHalf(0);
  return takeLanes(low, roundHalf(lanes / 2), 0, lanes);
}

std::optional<Expr>
X86Shortcuts::exp2(Expr x, function_ref<Expr(Expr)> nearZero) const {
  if (!fills(x, 1))
    return std::nullopt;
  ptx::IntBuilder &builder = x.getBuilder();
  Value allLanes = getImmediate(builder, -1, 16);
  Value current = getImmediate(builder, kCurrent);
  // The fraction of an infinity is 0, so no operand needs clamping.
  Expr fraction =
      callIntrinsic("mask.reduce", x,
                    {x, getImmediate(builder, kNearest), x, allLanes, current});
  return callIntrinsic(
      "mask.scalef", x,
      {nearZero(fraction), x - fraction, x, allLanes, current});
}

std::optional<Expr> X86Shortcuts::fixReciprocalRoot(Expr root, Expr x) const {
  if (!fills(x, 1))
    return std::nullopt;
  // One digit for each class of x, from the right: 3, the CPU's own NaN, for
  // two kinds of NaN; a signed infinity for zero; no change for one; NaN for
  // -inf; zero for +inf; NaN for a negative number; no change for a positive
  // one.
  constexpr int64_t kResponses = 0x03830633;
  ptx::IntBuilder &builder = x.getBuilder();
  return callIntrinsic("mask.fixupimm", x,
                       {root, x, x.asInteger().splat(kResponses),
                        getImmediate(builder, 0), getImmediate(builder, -1, 16),
                        getImmediate(builder, kCurrent)});
}

std::optional<Expr> X86Shortcuts::isNotPositiveNormal(Expr x) const {
  if (!fills(x, 1))
    return std::nullopt;
  // Positive normal numbers are the one class that has no bit.
  constexpr int64_t kAllClasses = 0xff;
  ptx::IntBuilder &builder = x.getBuilder();
  return callIntrinsic("fpclass", x, {x, getImmediate(builder, kAllClasses)},
                       x.getTypeOf(builder.getI1Type()));
}

std::unique_ptr<MathShortcuts>
X86::createMathShortcuts(const llvm::MCSubtargetInfo &cpu) const {
  return std::make_unique<X86Shortcuts>(cpu);
}
