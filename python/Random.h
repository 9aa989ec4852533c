//===- Random.h - Random words, for PyTorch's adapter -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PYTHON_RANDOM_H
#define PTXJIT_PYTHON_RANDOM_H

#include "Binding.h"

namespace ptxjit::python {

/// Takes an address, a seed, the first counter, and the numbers of counters and
/// of lanes. Stores Philox's words there, indexed by counter, word and lane.
Object drawPhilox(PyObject *arguments);

} // namespace ptxjit::python

#endif // PTXJIT_PYTHON_RANDOM_H
