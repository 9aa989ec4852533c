//===- DLPack.h - How Python's packages describe tensors --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PYTHON_DLPACK_H
#define PTXJIT_PYTHON_DLPACK_H

#include <cstdint>
#include <functional>
#include <numeric>

namespace ptxjit::python {

/// The layout of DLPack's `DLTensor`.
struct Tensor {
  static constexpr int32_t kCpu = 1, kCuda = 2;
  static constexpr uint8_t kComplex = 5;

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

/// The layout of `DLPackExchangeAPI`, in its major version 1.
struct Exchange {
  uint32_t major, minor;
  void *earlier, *allocate, *exportTensor, *importTensor;
  /// May be null. Gives zero, or sets a Python exception.
  int (*describe)(void *object, Tensor *tensor);
};

} // namespace ptxjit::python

#endif // PTXJIT_PYTHON_DLPACK_H
