//===- Loans.cpp - The memory of Python's arrays --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loans.h"

#include "DLPack.h"

namespace ptxjit::python {

namespace {

struct Buffer : Py_buffer {
  ~Buffer() { PyBuffer_Release(this); }
};

} // namespace

static Object describeLoan(PyObject *keeper, const void *address, size_t bytes,
                           bool contiguous) {
  return build("OKKO", keeper, reinterpret_cast<uintptr_t>(address), bytes,
               contiguous ? Py_True : Py_False);
}

Object borrowBuffer(PyObject *arguments) {
  PyObject *array;
  parse(arguments, "O", &array);
  auto owner = std::make_unique<Buffer>();
  Buffer &buffer = *owner;
  require(PyObject_GetBuffer(array, &buffer, PyBUF_STRIDES) == 0);
  return describeLoan(toCapsule(std::move(owner)).get(), buffer.buf, buffer.len,
                      PyBuffer_IsContiguous(&buffer, 'A'));
}

static const Tensor &getTensor(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor"))
    return *static_cast<Tensor *>(PyCapsule_GetPointer(capsule, "dltensor"));
  const auto *versioned = static_cast<VersionedTensor *>(
      PyCapsule_GetPointer(capsule, "dltensor_versioned"));
  if (!versioned || versioned->major != 1)
    raise(PyExc_TypeError, "it is neither a number nor an array");
  return versioned->tensor;
}

Object borrowTensor(PyObject *arguments) {
  // As long as nobody marks the capsule as used, it owns the tensor.
  PyObject *capsule;
  parse(arguments, "O", &capsule);
  const Tensor &tensor = getTensor(capsule);
  if (tensor.deviceType != Tensor::kCpu)
    raise(PyExc_ValueError, "the array is not in the CPU's memory");
  return describeLoan(capsule, tensor.data + tensor.byteOffset,
                      (tensor.getCount() * tensor.bits * tensor.lanes + 7) / 8,
                      tensor.isContiguous());
}

} // namespace ptxjit::python
