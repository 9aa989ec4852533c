//===- Interrupts.h - Ctrl-C during a launch ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PYTHON_INTERRUPTS_H
#define PTXJIT_PYTHON_INTERRUPTS_H

#include "ptxjit/Runtime/Executable.h"

namespace ptxjit::python {

/// While it lives, SIGINT cancels the launches of `executable` as well as
/// reaching Python's handler, which must be installed. Only for the main
/// thread.
class CancelOnInterrupt {
public:
  explicit CancelOnInterrupt(const runtime::Executable &executable);
  CancelOnInterrupt(const CancelOnInterrupt &) = delete;
  CancelOnInterrupt &operator=(const CancelOnInterrupt &) = delete;
  ~CancelOnInterrupt();

private:
  bool listens;
};

} // namespace ptxjit::python

#endif // PTXJIT_PYTHON_INTERRUPTS_H
