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
      : hasF16C(cpu.checkFeatures("+f16c")), hasFMA(cpu.checkFeatures("+fma")),
        hasAVX2(cpu.checkFeatures("+avx2")),
        hasAVX512(cpu.checkFeatures("+avx512dq,+avx512bw")),
        hasVNNI(cpu.checkFeatures("+avxvnni")),
        hasWideVNNI(cpu.checkFeatures("+avx512vnni")) {}

  bool convertsHalves() const override { return hasF16C; }
  /// The code that stands in for these instructions counts on subnormals.
  bool canZeroSubnormals() const override { return hasF16C && hasFMA; }
  void zeroSubnormals(ptx::IntBuilder &builder, Value word,
                      bool enter) const override;
  std::optional<Expr> lookUp(ArrayRef<Value> table,
                             Expr indices) const override;
  std::optional<Expr> round(Arithmetic kind, Rounding rounding,
                            ArrayRef<Expr> inputs) const override;
  std::optional<Expr> exp2(Expr x,
                           function_ref<Expr(Expr)> nearZero) const override;
  std::optional<Expr> fixReciprocalRoot(Expr root, Expr x) const override;
  std::optional<Expr> isNotPositiveNormal(Expr x) const override;
  std::optional<Expr> extremum(Expr a, Expr b, bool greatest) const override;
  std::optional<Expr> dot(Bytes a, Bytes b, Expr sum) const override;
  std::optional<Expr> pickBytes(Expr words, Expr indices) const override;

private:
  /// Whether `x` is one register, of a width that has instructions for bytes.
  bool holdsBytes(Expr x) const {
    return fills(x, 1) ||
           (hasAVX2 && x.getLanes() * x.getWidth() == kRegisterBits / 2);
  }
  bool fills(Expr x, unsigned registers) const {
    return hasAVX512 &&
           x.getLanes() * x.getWidth() == registers * kRegisterBits;
  }

  bool hasF16C, hasFMA, hasAVX2, hasAVX512, hasVNNI, hasWideVNNI;
};

} // namespace

static Value getImmediate(ptx::IntBuilder &builder, int64_t number,
                          unsigned width = 32) {
  return builder.constant(builder.getIntegerType(width), number);
}

void X86Shortcuts::zeroSubnormals(ptx::IntBuilder &builder, Value word,
                                  bool enter) const {
  constexpr int64_t kAllExceptionsMasked = 0x1f80, kDenormalsAreZero = 0x40;
  LLVM::StoreOp::create(
      builder,
      builder.i32(kAllExceptionsMasked | (enter ? kDenormalsAreZero : 0)),
      word);
  LLVM::CallIntrinsicOp::create(
      builder, builder.getStringAttr("llvm.x86.sse.ldmxcsr"), ValueRange(word));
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

/// An instruction picks from two registers of AVX-512, or from one of AVX2. The
/// higher bits of an index choose among the results.
std::optional<Expr> X86Shortcuts::lookUp(ArrayRef<Value> table,
                                         Expr indices) const {
  auto call = [&](StringRef name, ValueRange arguments) {
    return indices.build<LLVM::CallIntrinsicOp>(
        indices.getType(), indices.getBuilder().getStringAttr(name), arguments);
  };
  if (fills(indices, 1) && table.size() == 2)
    return call("llvm.x86.avx512.vpermi2var.d.512",
                {table[0], indices, table[1]});
  unsigned lanes = indices.getLanes();
  if (fills(indices, 1) ? table.size() == 1 : !hasAVX2 || lanes != 8)
    return std::nullopt;
  if (table.size() == 1)
    return call("llvm.x86.avx2.permd", {table[0], indices});
  size_t half = table.size() / 2;
  Expr low = *lookUp(table.take_front(half), indices);
  Expr high = *lookUp(table.drop_front(half), indices);
  return select(isSignSet(indices << (31 - llvm::Log2_64(lanes * half))), high,
                low);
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

/// The instruction passes over a quiet NaN, but not over a signalling one.
std::optional<Expr> X86Shortcuts::extremum(Expr a, Expr b,
                                           bool greatest) const {
  if (!fills(a, 1))
    return std::nullopt;
  ptx::IntBuilder &builder = a.getBuilder();
  Value allLanes = getImmediate(builder, -1, a.getLanes());
  Value current = getImmediate(builder, kCurrent);
  auto quiet = [&](Expr x) {
    // The second digit is for a signalling NaN, and 2 makes it a quiet one.
    constexpr int64_t kResponses = 0x20;
    return callIntrinsic("mask.fixupimm", x,
                         {x, x, x.asInteger().splat(kResponses),
                          getImmediate(builder, 0), allLanes, current});
  };
  constexpr int64_t kSignOfWinner = 4;
  return callIntrinsic("mask.range", a,
                       {quiet(a), quiet(b),
                        getImmediate(builder, kSignOfWinner | greatest), a,
                        allLanes, current});
}

/// Calls AVX2's or AVX-512's form of an intrinsic that takes two registers as
/// integers of `from` bits, and gives integers of `to` bits.
static Expr callOnFields(StringRef stem, unsigned from, unsigned to, Expr lhs,
                         Expr rhs) {
  ptx::IntBuilder &builder = lhs.getBuilder();
  unsigned bits = lhs.getLanes() * lhs.getWidth();
  std::string name = bits == kRegisterBits
                         ? ("llvm.x86.avx512." + stem + ".512").str()
                         : ("llvm.x86.avx2." + stem).str();
  return lhs.build<LLVM::CallIntrinsicOp>(
      VectorType::get(bits / to, builder.getIntegerType(to)),
      builder.getStringAttr(name),
      ValueRange{lhs.asFields(from), rhs.asFields(from)});
}

/// The sums of two products of signed 16-bit integers.
static Expr multiplyHalves(Expr a, Expr b) {
  bool isWide = a.getLanes() * a.getWidth() == kRegisterBits;
  return callOnFields(isWide ? "pmaddw.d" : "pmadd.wd", 16, 32, a, b);
}

/// The sums of four products of unsigned and signed bytes. Two of them must not
/// overflow 16 bits.
static Expr multiplyBytes(Expr a, Expr b) {
  bool isWide = a.getLanes() * a.getWidth() == kRegisterBits;
  Expr pairs = callOnFields(isWide ? "pmaddubs.w" : "pmadd.ub.sw", 8, 16, a, b);
  return multiplyHalves(pairs, pairs.splat(1));
}

/// The same for any bytes, added to `sum`.
static Expr accumulateBytes(Expr a, Expr b, Expr sum) {
  StringAttr name = sum.getBuilder().getStringAttr(
      "llvm.x86.avx512.vpdpbusd." + Twine(sum.getLanes() * sum.getWidth()));
  return sum.build<LLVM::CallIntrinsicOp>(
      sum.getType(), name, ValueRange{sum, a.asFields(8), b.asFields(8)});
}

std::optional<Expr> X86Shortcuts::dot(Bytes a, Bytes b, Expr sum) const {
  using Range = Bytes::Range;
  if (!holdsBytes(sum))
    return std::nullopt;
  // The instructions take `a` as unsigned and `b` as signed.
  if (b.range == Range::Unsigned || a.range == Range::Signed)
    std::swap(a, b);
  bool accumulates = hasWideVNNI || (hasVNNI && !fills(sum, 1));
  constexpr uint64_t kSigns = 0x80808080;
  Expr x = a.words, y = b.words;
  if (b.range == Range::Unsigned) {
    Expr left = x.asFields(16), right = y.asFields(16);
    Expr evens = left & 0xff, odds = left >> 8;
    sum = sum + multiplyHalves(evens, right & 0xff);
    return sum + multiplyHalves(odds, right >> 8);
  }
  if (accumulates) {
    if (a.range != Range::Signed)
      return accumulateBytes(x, y, sum);
    Expr excess = accumulateBytes(x.splat(kSigns), y, sum.splat(0));
    return accumulateBytes(x ^ kSigns, y, sum) - excess;
  }
  if (a.range == Range::Small)
    return sum + multiplyBytes(x, y);
  sum = sum + multiplyBytes(x & ~kSigns, y);
  Expr highest = multiplyBytes(x & kSigns, y);
  return a.range == Range::Signed ? sum - highest : sum + highest;
}

std::optional<Expr> X86Shortcuts::pickBytes(Expr words, Expr indices) const {
  if (!holdsBytes(words))
    return std::nullopt;
  // The instruction picks from 16 bytes.
  SmallVector<uint32_t, 16> starts;
  for (unsigned lane : llvm::seq(words.getLanes()))
    starts.push_back(lane % 4 * 0x04040404);
  Expr offsets = words.build<arith::ConstantOp>(DenseElementsAttr::get(
      cast<VectorType>(words.getType()), ArrayRef(starts)));
  return callOnFields("pshuf.b", 8, 8, words, indices | offsets)
      .as(words.getType());
}

std::unique_ptr<MathShortcuts>
X86::createMathShortcuts(const llvm::MCSubtargetInfo &cpu) const {
  return std::make_unique<X86Shortcuts>(cpu);
}
