//===- Outline.cpp - Code that many ops share -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Outline.h"
#include "ptxjit/Target/TargetInfo.h"

using namespace mlir;
using namespace ptxjit;

void ptxjit::callOutlined(GangBuilder &b, const Twine &name,
                          ValueRange arguments,
                          function_ref<void(GangBuilder &, ValueRange)> build) {
  Operation *caller = b.getEntry()->getParentOp();
  // Arguments lie in memory, so a routine need not have its caller's chunks.
  ptx::Gang gang = b.gang;
  gang.chunk =
      std::min(gang.chunk, TargetInfo::lookup(caller)->getCosts().vectorLanes);
  // No name in a PTX module has a dot.
  StringAttr symbol = b.getStringAttr(name + "." + Twine(gang.chunks()) + "x" +
                                      Twine(gang.chunk));
  auto callee =
      SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(caller, symbol);
  if (!callee) {
    OpBuilder outer(caller);
    callee = func::FuncOp::create(outer, b.getLoc(), symbol,
                                  b.getFunctionType(arguments.getTypes(), {}));
    callee.setPrivate();
    callee->setAttr("llvm.linkage",
                    b.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
    GangBuilder inner(callee, gang);
    Block *entry = inner.getEntry();
    entry->eraseArgument(0);
    for (Type type : arguments.getTypes())
      entry->addArgument(type, b.getLoc());
    // The entry block is for stack memory.
    Block *body = inner.addBlock();
    cf::BranchOp::create(inner, body);
    inner.setInsertionPointToEnd(body);
    build(inner, entry->getArguments());
    func::ReturnOp::create(inner);
  }
  func::CallOp::create(b, callee, arguments);
}
