//===- DataType.cpp - A type as PTX spells it -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DataType.h"

#include "llvm/ADT/STLExtras.h"

using namespace ptxjit;

DataType DataType::parse(llvm::StringRef name) {
  for (auto [index, info] : llvm::enumerate(kInfos))
    if (info.name == name)
      return static_cast<Id>(index);
  return None;
}

DataType DataType::get(Kind kind, unsigned bits) {
  for (auto [index, info] : llvm::enumerate(kInfos))
    if (info.kind == kind && info.bits == bits && info.elements == 1)
      return static_cast<Id>(index);
  return None;
}
