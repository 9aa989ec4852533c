//===- Clamps.cpp - Minimum, maximum, flushing and saturation -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A select on an ordered comparison of its own two values is one instruction on
// x86, so these are written in that form.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <cmath>
#include <limits>

using namespace ptxjit;
using namespace ptxjit::expand;

Expr expand::flush(Expr x) {
  Expr bits = x.asInteger();
  uint64_t exponentMask = x.getWidth() == 32 ? 0x7f800000 : 0x7ff0000000000000;
  return select((bits & exponentMask) == 0, bits & x.signMask(), bits)
      .asFloat();
}

Expr expand::saturate(Expr x) {
  Expr positive = select(x > 0, x, 0);
  return select(positive < 1, positive, 1);
}

Expr expand::settle(Expr x, mlir::ArrayRef<Expr> sources) {
  // LLVM takes any NaN that is chosen for a negative operand to be the root's
  // own, and drops the choice.
  if (mlir::Value(x).getDefiningOp<mlir::math::SqrtOp>())
    x = x.build<mlir::LLVM::CallIntrinsicOp>(
        x.getType(), x.getBuilder().getStringAttr("llvm.arithmetic.fence"),
        mlir::ValueRange{x});
  if (x.getWidth() == 32)
    return select(isNaN(x), x.nan(), x);
  return replaceRarely(x, isNaN(x), [&] {
    constexpr uint64_t kQuiet = uint64_t{1} << 51;
    Expr nan = x.splat(-std::numeric_limits<double>::infinity());
    for (Expr source : llvm::reverse(sources))
      nan = select(isNaN(source), source, nan);
    return select(isNaN(x), (nan.asInteger() | kQuiet).asFloat(), x);
  });
}

/// Whether x is a constant that may be the result for any operand that does not
/// beat it: no NaN, and no zero that the other zero beats.
static bool winsTies(Expr x, bool greatest) {
  std::optional<double> constant = x.getConstant();
  return constant && !std::isnan(*constant) &&
         (*constant != 0 || std::signbit(*constant) != greatest);
}

Expr expand::extremum(const MathShortcuts &target, Expr a, Expr b,
                      bool greatest) {
  auto choose = [&](Expr x, Expr y) {
    return select(greatest ? x > y : x < y, x, y);
  };
  if (winsTies(a, greatest))
    std::swap(a, b);
  if (winsTies(b, greatest))
    return choose(a, b);
  if (std::optional<Expr> shortcut = target.extremum(a, b, greatest))
    return *shortcut;
  Expr best = choose(a, select(isNaN(b), a, b)).asInteger();
  // Equal numbers differ at most in the sign of zero.
  Expr tie = select(a == b, a.asInteger(), greatest ? -1 : 0);
  return (greatest ? best & tie : best | tie).asFloat();
}
