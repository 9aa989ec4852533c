//===- PTXDialect.cpp - The ptx dialect -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/PTXDialect.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

using namespace ptxjit::ptx;

#include "ptxjit/Dialect/PTX/PTXDialect.cpp.inc"
#include "ptxjit/Dialect/PTX/PTXEnums.cpp.inc"
#include "ptxjit/Dialect/PTX/PTXInterfaces.cpp.inc"

void PTXDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "ptxjit/Dialect/PTX/PTXOps.cpp.inc"
      ,
#define GET_OP_LIST
#include "ptxjit/Dialect/PTX/PTXMatrixOps.cpp.inc"
      >();
  registerMathOps();
  registerTextureOps();
  registerAttributes();
}
