//===- Views.h - The quick way to lend PyTorch's tensors --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Asking for a tensor's properties from Python takes longer than most kernels
// for small tensors do. `views.py` of PyTorch's adapter has the general way.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PYTHON_VIEWS_H
#define PTXJIT_PYTHON_VIEWS_H

#include "Binding.h"

namespace ptxjit::python {

/// Takes DLPack's exchange API, the class of tensors, a dictionary of views, a
/// function that makes a view, whether tensors may overlap, and a call's tuple
/// and dictionary of arguments. Gives those two with views for tensors, and the
/// device. Gives None unless all are real, not empty and on one CUDA device.
Object lendTensors(PyObject *arguments);

/// Takes the exchange API, a tensor and its view. Says whether they still have
/// the same elements in the same places.
Object isStillView(PyObject *arguments);

} // namespace ptxjit::python

#endif // PTXJIT_PYTHON_VIEWS_H
