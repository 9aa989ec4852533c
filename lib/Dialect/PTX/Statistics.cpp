//===- Statistics.cpp - Counts of what passes did -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Dialect/PTX/PTXAttrs.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace ptxjit;

using ptx::kStatisticsAttr;
static constexpr std::array kNames = {
#define OPTIMIZATION(NAME, TEXT) TEXT,
#include "ptxjit/Dialect/PTX/Statistics.def"
};

static ArrayRef<int64_t> getCounts(Operation *kernel) {
  auto counts = kernel->getAttrOfType<DenseI64ArrayAttr>(kStatisticsAttr);
  return counts ? counts.asArrayRef() : ArrayRef<int64_t>();
}

static void setCounts(Operation *kernel, ArrayRef<int64_t> counts) {
  kernel->setAttr(kStatisticsAttr,
                  DenseI64ArrayAttr::get(kernel->getContext(), counts));
}

int64_t ptx::countOptimizations() { return kNames.size(); }

void ptx::requestStatistics(func::FuncOp kernel) {
  setCounts(kernel, SmallVector<int64_t>(kNames.size()));
}

void ptx::count(Operation *op, Optimization what, unsigned times) {
  Operation *kernel =
      isa<func::FuncOp>(op) ? op : op->getParentOfType<func::FuncOp>();
  SmallVector<int64_t> counts(getCounts(kernel));
  if (counts.empty())
    return;
  counts[size_t(what)] += times;
  setCounts(kernel, counts);
}

std::string ptx::formatStatistics(func::FuncOp kernel) {
  std::string text;
  for (auto [name, times] : llvm::zip(kNames, getCounts(kernel)))
    text += llvm::formatv("ptx-jit: stats: {0} {1}\n", name, times);
  return text;
}
