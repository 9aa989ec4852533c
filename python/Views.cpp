//===- Views.cpp - The quick way to lend PyTorch's tensors ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Views.h"

#include "DLPack.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace ptxjit::python {

using Key = llvm::SmallVector<int64_t, 16>;

static std::optional<Tensor> describe(PyObject *capsule, PyObject *object) {
  const auto *exchange = static_cast<const Exchange *>(
      require(PyCapsule_GetPointer(capsule, "dlpack_exchange_api")));
  if (exchange->major != 1 || !exchange->describe)
    return std::nullopt;
  Tensor tensor;
  if (exchange->describe(object, &tensor) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  // A complex tensor may be marked as a conjugate, which DLPack cannot say.
  if (!tensor.data || (tensor.rank && !tensor.strides) || !tensor.getCount() ||
      tensor.typeCode == Tensor::kComplex)
    return std::nullopt;
  tensor.data += tensor.byteOffset;
  return tensor;
}

static Key getKey(const Tensor &tensor) {
  Key key = {reinterpret_cast<int64_t>(tensor.data),
             tensor.typeCode << 24 | tensor.bits << 16 | tensor.lanes};
  key.append(tensor.shape, tensor.shape + tensor.rank);
  key.append(tensor.strides, tensor.strides + tensor.rank);
  return key;
}

namespace {

class Lender {
public:
  /// Gives null for a value that needs the general way.
  Object lend(PyObject *value) {
    if (PyObject_TypeCheck(value, tensorClass))
      return lendTensor(value);
    if (!PyList_Check(value))
      return Object(Py_NewRef(value));
    return lendEach(value);
  }

  Object lendEach(PyObject *values) {
    Object list = build("[]");
    forEach(values, [&](PyObject *value) {
      Object lent = list ? lend(value) : nullptr;
      if (lent)
        require(PyList_Append(list.get(), lent.get()) == 0);
      else
        list.reset();
    });
    return list;
  }

  PyObject *exchange, *views, *makeView;
  PyTypeObject *tensorClass;
  int mayOverlap;
  std::optional<int32_t> device;

private:
  struct Span {
    const char *begin, *end;
    PyObject *view;
  };

  Object lendTensor(PyObject *value) {
    std::optional<Tensor> tensor = describe(exchange, value);
    if (!tensor || tensor->deviceType != Tensor::kCuda ||
        device.value_or(tensor->deviceIndex) != tensor->deviceIndex)
      return nullptr;
    device = tensor->deviceIndex;

    Key words = getKey(*tensor);
    Object key(require(PyBytes_FromStringAndSize(
        reinterpret_cast<char *>(words.data()), words.size_in_bytes())));
    Object view(Py_XNewRef(PyDict_GetItem(views, key.get())));
    if (!view) {
      view.reset(
          require(PyObject_CallFunctionObjArgs(makeView, value, nullptr)));
      require(PyDict_SetItem(views, key.get(), view.get()) == 0);
    }
    if (!mayOverlap && !addSpan(*tensor, view.get()))
      return nullptr;
    return view;
  }

  /// Fails if it overlaps another view.
  bool addSpan(const Tensor &tensor, PyObject *view) {
    int64_t last = 0;
    for (int32_t axis = 0; axis < tensor.rank; ++axis)
      last += (tensor.shape[axis] - 1) * tensor.strides[axis];
    const char *end = tensor.data + (last + 1) * tensor.bits * tensor.lanes / 8;
    if (llvm::any_of(spans, [&](const Span &other) {
          return other.view != view && other.begin < end &&
                 tensor.data < other.end;
        }))
      return false;
    spans.push_back({tensor.data, end, view});
    return true;
  }

  llvm::SmallVector<Span, 8> spans;
};

} // namespace

Object lendTensors(PyObject *arguments) {
  Lender lender;
  PyObject *positional, *named;
  parse(arguments, "OOOOpOO", &lender.exchange, &lender.tensorClass,
        &lender.views, &lender.makeView, &lender.mayOverlap, &positional,
        &named);
  Object list = lender.lendEach(positional), dictionary = build("{}");
  PyObject *name, *value;
  for (Py_ssize_t at = 0; list && PyDict_Next(named, &at, &name, &value);) {
    if (Object lent = lender.lend(value))
      require(PyDict_SetItem(dictionary.get(), name, lent.get()) == 0);
    else
      list.reset();
  }
  if (!list || !lender.device)
    return build("");
  return build("OOi", list.get(), dictionary.get(), *lender.device);
}

Object isStillView(PyObject *arguments) {
  PyObject *exchange, *original, *view;
  parse(arguments, "OOO", &exchange, &original, &view);
  std::optional<Tensor> one = describe(exchange, original),
                        other = describe(exchange, view);
  return Object(
      PyBool_FromLong(one && other && getKey(*one) == getKey(*other)));
}

} // namespace ptxjit::python
