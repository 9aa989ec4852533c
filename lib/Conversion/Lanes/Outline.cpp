//===- Outline.cpp - Code that many ops share -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Outline.h"

using namespace mlir;
using namespace ptxjit;

void ptxjit::callOutlined(GangBuilder &b, const Twine &name,
                          ValueRange arguments,
                          function_ref<void(GangBuilder &, ValueRange)> build) {
  // No name in a PTX module has a dot.
  StringAttr symbol = b.getStringAttr(name + "." + Twine(b.gang.chunks()) +
                                      "x" + Twine(b.gang.chunk));
  Operation *caller = b.getEntry()->getParentOp();
  auto callee =
      SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(caller, symbol);
  if (!callee) {
    OpBuilder outer(caller);
    callee = func::FuncOp::create(outer, b.getLoc(), symbol,
                                  b.getFunctionType(arguments.getTypes(), {}));
    callee.setPrivate();
    callee->setAttr("llvm.linkage",
                    b.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
    GangBuilder inner(callee, b.gang);
    Block *entry = inner.getEntry();
    entry->eraseArgument(0);
    for (Type type : arguments.getTypes())
      entry->addArgument(type, b.getLoc());
    build(inner, entry->getArguments());
    func::ReturnOp::create(inner);
  }
  func::CallOp::create(b, callee, arguments);
}
