//===- Halves.cpp - Arithmetic on 16-bit floats ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The work is done in f32. That has over twice the digits of either format, so
// rounding twice harms only an FMA, whose first rounding is therefore to odd.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "ptxjit/Dialect/PTX/NarrowFormats.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::Arithmetic;
using ptx::NarrowFormat;
using ptx::Rounding;

/// Whether each element of `x` is known to be `number` or its negative.
static bool hasMagnitude(Expr x, NarrowFormat format, unsigned number) {
  std::optional<uint64_t> bits = x.getInteger();
  uint64_t wanted = APFloat(ptx::getSemantics(format), number)
                        .bitcastToAPInt()
                        .getZExtValue();
  return bits && (*bits & 0x7fff7fff) ==
                     (x.getWidth() == 16 ? wanted : wanted << 16 | wanted);
}

// GPUs before Hopper have no other way to add or multiply bf16.
bool expand::isPlainFma(NarrowFormat format, ArrayRef<Expr> inputs) {
  return hasMagnitude(inputs[0], format, 1) ||
         hasMagnitude(inputs[1], format, 1) ||
         hasMagnitude(inputs[2], format, 0);
}

/// An f32 that rounds to a 16-bit format as the exact a * b + c does.
static Expr fuse(const MathShortcuts &target, NarrowFormat format,
                 ArrayRef<Expr> x) {
  if (auto odd = roundOnTarget(target, Arithmetic::Fma, Rounding::Odd, x))
    return *odd;
  // The product has no more digits than an f32. So taking the larger term from
  // the sum is exact, and gives the error. Taking the other gives its sign or
  // zero. An error that underflows goes with a product too small to make a tie.
  Expr a = x[0], b = x[1], c = x[2];
  Expr sum = fma(a, b, c);
  Expr error = fma(a, b, c - sum) + (fma(a, b, -sum) + c);
  // A product beyond the range of f32 leaves a sum that is exact, or too large
  // for bf16. Its infinite error must become a NaN, which counts as none.
  if (format == NarrowFormat::BF16)
    error = fma(error, 0, error);
  return redirect(sum, error, Rounding::Odd);
}

/// Zero for an f32 that would be no normal f16, even if rounded to 11 bits.
static Expr flushHalf(Expr x) {
  return select(abs(x) < 0x1.ffep-15, copySign(x.splat(0), x), x);
}

Expr expand::calculateHalves(const MathShortcuts &target, Arithmetic kind,
                             NarrowFormat format, ArrayRef<Expr> inputs,
                             bool ftz) {
  bool fuses = kind == Arithmetic::Fma && !isPlainFma(format, inputs);
  auto flushIfAsked = [&](Expr x) { return ftz ? flushHalf(x) : x; };
  auto calculate = [&](Formula pick) {
    Exprs x = llvm::map_to_vector<4>(inputs, [&](Expr input) {
      return flushIfAsked(widen(target, pick(input), format));
    });
    Expr result = fuses ? fuse(target, format, x) : calculateNearest(kind, x);
    return narrow(target, flushIfAsked(result), format, Rounding::Nearest,
                  /*satfinite=*/false);
  };
  Expr model = inputs.front();
  if (model.getWidth() == 16)
    return calculate([](Expr x) { return x; });
  // The CPU converts f16 where they lie side by side, while a bf16 is only a
  // shift away from an f32 in the same lane.
  if (format == NarrowFormat::F16 && model.getLanes() > 1)
    return calculate([](Expr x) { return x.asFields(16); }).as(model.getType());
  auto calculateAt = [&](unsigned bit) {
    Expr half = calculate([&](Expr x) { return (x >> bit).toInteger(16); });
    return half.toInteger(32, /*isSigned=*/false) << bit;
  };
  Expr low = calculateAt(0);
  return low | calculateAt(16);
}
