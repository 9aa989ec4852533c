//===- Binding.h - From C++ to Python's stable ABI ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One binary serves Python 3.11 and later. Binding libraries offer that only
// from 3.12, or with a second package that is built for each version.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PYTHON_BINDING_H
#define PTXJIT_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <memory>
#include <string_view>
#include <typeinfo>

namespace ptxjit::python {

/// Thrown once a Python exception has been set.
struct Raised {};

[[noreturn]] inline void raise(PyObject *type, const char *message) {
  PyErr_SetString(type, message);
  throw Raised();
}

/// Takes the result of a call that gives zero or null if it fails.
template <typename T>
T require(T result) {
  if (!result)
    throw Raised();
  return result;
}

struct Release {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};

/// A strong reference.
using Object = std::unique_ptr<PyObject, Release>;

template <typename... Values>
Object build(const char *format, Values... values) {
  return Object(require(Py_BuildValue(format, values...)));
}

template <typename... Values>
void parse(PyObject *tuple, const char *format, Values *...values) {
  require(PyArg_ParseTuple(tuple, format, values...));
}

inline Object toString(std::string_view text) {
  return Object(
      require(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace")));
}

inline std::string_view viewBytes(PyObject *bytes) {
  const char *data = require(PyBytes_AsString(bytes));
  return {data, size_t(PyBytes_Size(bytes))};
}

/// A list of what `convert` gives for each item.
template <typename Items, typename Convert>
Object toList(const Items &items, Convert convert) {
  Object list = build("[]");
  for (const auto &item : items)
    require(PyList_Append(list.get(), convert(item).get()) == 0);
  return list;
}

template <typename Visit>
void forEach(PyObject *iterable, Visit visit) {
  Object iterator(require(PyObject_GetIter(iterable)));
  while (Object item{PyIter_Next(iterator.get())})
    visit(item.get());
  require(!PyErr_Occurred());
}

/// An opaque object that owns `value`.
template <typename T>
Object toCapsule(std::unique_ptr<T> value) {
  Object capsule(
      require(PyCapsule_New(value.get(), typeid(T).name(), [](PyObject *self) {
        delete static_cast<T *>(PyCapsule_GetPointer(self, typeid(T).name()));
      })));
  (void)value.release();
  return capsule;
}

template <typename T>
T &fromCapsule(PyObject *capsule) {
  return *static_cast<T *>(
      require(PyCapsule_GetPointer(capsule, typeid(T).name())));
}

template <typename Work>
auto withoutGil(Work work) {
  std::unique_ptr<PyThreadState, decltype(&PyEval_RestoreThread)> saved(
      PyEval_SaveThread(), PyEval_RestoreThread);
  return work();
}

/// `Function` takes the tuple of its arguments.
template <Object (*Function)(PyObject *)>
constexpr PyMethodDef define(const char *name) {
  auto call = [](PyObject *, PyObject *arguments) -> PyObject * {
    try {
      return Function(arguments).release();
    } catch (const Raised &) {
      return nullptr;
    } catch (const std::bad_alloc &) {
      return PyErr_NoMemory();
    }
  };
  return {name, call, METH_VARARGS, nullptr};
}

} // namespace ptxjit::python

#endif // PTXJIT_PYTHON_BINDING_H
