//===- Loans.h - The memory of Python's arrays ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each function gives the fields of a `Loan`; see _arguments.py.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PYTHON_LOANS_H
#define PTXJIT_PYTHON_LOANS_H

#include "Binding.h"

namespace ptxjit::python {

/// Takes an object with the buffer protocol.
Object borrowBuffer(PyObject *arguments);
/// Takes what a `__dlpack__` method gave.
Object borrowTensor(PyObject *arguments);

} // namespace ptxjit::python

#endif // PTXJIT_PYTHON_LOANS_H
