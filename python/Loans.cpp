//===- Loans.cpp - The memory of Python's arrays --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loans.h"

#include <cstdint>
#include <functional>
#include <numeric>

namespace ptxjit::python {

namespace {

struct Buffer : Py_buffer {
  ~Buffer() { PyBuffer_Release(this); }
};

/// The layout of DLPack's `DLTensor`.
struct Tensor {
  static constexpr int32_t kCpu = 1;

  size_t getCount() const {
    return std::accumulate(shape, shape + rank, size_t{1}, std::multiplies());
  }

  bool isDense(bool lastIsFastest) const {
    int64_t stride = 1;
    for (int32_t step = 0; step < rank; ++step) {
      int32_t axis = lastIsFastest ? rank - 1 - step : step;
      if (shape[axis] != 1 && strides[axis] != stride)
        return false;
      stride *= shape[axis];
    }
    return true;
  }

  /// Whether it has no gaps, in C's order or in Fortran's.
  bool isContiguous() const {
    return !strides || getCount() == 0 || isDense(true) || isDense(false);
  }

  char *data;
  int32_t deviceType, deviceIndex;
  int32_t rank;
  uint8_t typeCode, bits;
  uint16_t lanes;
  const int64_t *shape, *strides;
  uint64_t byteOffset;
};

/// The layout of `DLManagedTensorVersioned`, in its major version 1.
struct VersionedTensor {
  uint32_t major, minor;
  void *manager, *deleter;
  uint64_t flags;
  Tensor tensor;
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
