//===- Native.cpp - The runtime, for the Python package -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is `ptxjit._native`, whose types are in _native.pyi. The API that users
// see is written in Python on top of it.
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "Interrupts.h"
#include "Loans.h"
#include "Random.h"
#include "Views.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Runtime/Api/Environment.h"
#include "ptxjit/Runtime/Inspection/Clients.h"
#include "ptxjit/Runtime/Kernels/Module.h"

#include <optional>

using namespace ptxjit;
using namespace ptxjit::python;
using namespace ptxjit::runtime;

static void check(const Error &error) {
  if (!error)
    return;
  Object errors(require(PyImport_ImportModule("ptxjit._errors")));
  PyObject_CallMethod(errors.get(), "raise_error", "iO", int(error.code),
                      toString(error.message).get());
  throw Raised();
}

template <typename T>
static T unwrap(Result<T> result) {
  check(result.takeError());
  return std::move(*result);
}

static Object load(PyObject *arguments) {
  PyObject *image, *flags;
  const char *name;
  int strict;
  parse(arguments, "OspO", &image, &name, &strict, &flags);
  LoadOptions options = {name, bool(strict), {}};
  forEach(flags, [&](PyObject *pair) {
    const char *flag, *value;
    parse(pair, "ss", &flag, &value);
    options.flags.emplace(flag, value);
  });
  std::string_view text = viewBytes(image);
  return toCapsule(std::make_unique<Executable>(
      unwrap(withoutGil([&] { return Executable::load(text, options); }))));
}

/// The executable that is the first of `arguments`, whose `format` has an "O"
/// for it.
template <typename... Values>
static const Executable &
parseExecutable(PyObject *arguments, const char *format, Values *...values) {
  PyObject *capsule;
  parse(arguments, format, &capsule, values...);
  return fromCapsule<Executable>(capsule);
}

static Object getWarnings(PyObject *arguments) {
  return toList(parseExecutable(arguments, "O").getWarnings(), toString);
}

static Object listKernels(PyObject *arguments) {
  auto describe = [](const ParamInfo &param) {
    return build("ssI", param.name.c_str(), param.type.c_str(),
                 unsigned(param.size));
  };
  Module &module = parseExecutable(arguments, "O").getModule();
  return toList(module.getProgram().getInfo().kernels,
                [&](const KernelInfo &kernel) {
                  return build("sO", kernel.name.c_str(),
                               toList(kernel.params, describe).get());
                });
}

static Object findVariable(PyObject *arguments) {
  const char *name;
  const Executable &executable = parseExecutable(arguments, "Os", &name);
  std::span<char> memory = unwrap(executable.getVariable(name));
  return build("KK", reinterpret_cast<uintptr_t>(memory.data()), memory.size());
}

static Object estimateRegisters(PyObject *arguments) {
  const char *kernel;
  Module &module = parseExecutable(arguments, "Os", &kernel).getModule();
  return build("I", unwrap(module.getKernel(kernel))->estimateRegisters());
}

/// Takes an address and a size.
static Executable::Bytes parseRange(PyObject *pair) {
  uintptr_t address;
  size_t size;
  parse(pair, "KK", &address, &size);
  return {reinterpret_cast<const std::byte *>(address), size};
}

static Object launch(PyObject *arguments) {
  const char *kernel;
  LaunchShape shape;
  Extents cluster;
  int cooperative, interruptible;
  PyObject *packed, *bounds;
  const Executable &executable = parseExecutable(
      arguments, "Os(III)(III)(III)IpOOp", &kernel, &shape.grid.x,
      &shape.grid.y, &shape.grid.z, &shape.block.x, &shape.block.y,
      &shape.block.z, &cluster.x, &cluster.y, &cluster.z, &shape.sharedBytes,
      &cooperative, &packed, &bounds, &interruptible);
  shape.cooperative = cooperative;
  if (cluster.x || cluster.y || cluster.z)
    shape.cluster = cluster;
  std::vector<Executable::Bytes> bytes, arrays;
  forEach(packed, [&](PyObject *argument) {
    bytes.push_back(std::as_bytes(std::span<const char>(viewBytes(argument))));
  });
  forEach(bounds, [&](PyObject *pair) { arrays.push_back(parseRange(pair)); });
  Error error = withoutGil([&] {
    std::optional<CancelOnInterrupt> guard;
    if (interruptible)
      guard.emplace(executable);
    return executable.launchBytes(kernel, shape, bytes, arrays);
  });
  require(PyErr_CheckSignals() == 0);
  check(error);
  return build("");
}

/// Without a kernel's name, gives all kernels.
static Object emit(PyObject *arguments) {
  const char *kernel, *stageName;
  BlockShape block;
  Module &module = parseExecutable(arguments, "Ozs(III)", &kernel, &stageName,
                                   &block[0], &block[1], &block[2])
                       .getModule();
  std::span kernels(module.getProgram().getInfo().kernels);
  if (kernel)
    kernels = {&unwrap(module.getKernel(kernel))->getInfo(), 1};
  Result<EmitStage> stage = parseStage(stageName);
  if (!stage)
    raise(PyExc_ValueError,
          ("the stage must be " + stage.takeError().message).c_str());
  auto emitted = withoutGil([&] {
    return module.getProgram().emit(
        kernels, block, module.getDevice().getOptions().compile, *stage);
  });
  return toString(unwrap(std::move(emitted)).text);
}

static Object describeDevice(PyObject *) {
  std::unique_ptr<Device> device =
      unwrap(Device::create(unwrap(readOptionsFromEnvironment())));
  const DeviceLimits &limits = device->getLimits();
  return build("{sIsIsIsIsI}", "capability", limits.capability, "workers",
               device->getWorkerCount(), "threads_per_block",
               limits.threadsPerBlock, "registers_per_block",
               limits.registersPerBlock, "shared_bytes_per_block",
               limits.sharedBytesPerBlockOptIn);
}

static Object listExecEnvironment(PyObject *arguments) {
  // Paths need not be UTF-8.
  const char *folder;
  parse(arguments, "y", &folder);
  return toList(unwrap(getExecEnvironment(folder)), [](const auto &variable) {
    return build("yy", variable.first.c_str(), variable.second.c_str());
  });
}

static Object demangle(PyObject *arguments) {
  const char *symbol;
  parse(arguments, "s", &symbol);
  return toString(getDisplayName(symbol));
}

static Object describeChecks(PyObject *) {
  // A bad option is reported when a device starts.
  Result<Options> options = readOptionsFromEnvironment();
  Checks checks = options ? options->compile.checks : Checks();
  return build("{sNsN}", "memory", PyBool_FromLong(checks.memory), "init",
               PyBool_FromLong(checks.init));
}

static Object startCollecting(PyObject *) {
  collectReports();
  return build("");
}

static Object listReports(PyObject *) {
  return toList(withoutGil(takeReports), toString);
}

static Object markWritten(PyObject *arguments) {
  Executable::Bytes range = parseRange(arguments);
  noteHostWrite(range.data(), range.size());
  return build("");
}

static Object ignoreLeaks(PyObject *arguments) {
  const char *part;
  parse(arguments, "s", &part);
  ignoreLeaksOf(part);
  return build("");
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is Python's.
PyMODINIT_FUNC PyInit__native() {
  static PyMethodDef functions[] = {
      define<borrowBuffer>("borrow_buffer"),
      define<borrowTensor>("borrow_tensor"),
      define<startCollecting>("collect_reports"),
      define<describeChecks>("describe_checks"),
      define<describeDevice>("describe_device"),
      define<drawPhilox>("draw_philox"),
      define<emit>("emit"),
      define<estimateRegisters>("estimate_registers"),
      define<findVariable>("find_variable"),
      define<demangle>("get_display_name"),
      define<listExecEnvironment>("get_exec_environment"),
      define<getWarnings>("get_warnings"),
      define<ignoreLeaks>("ignore_leaks_of"),
      define<isStillView>("is_still_view"),
      define<launch>("launch"),
      define<lendTensors>("lend_tensors"),
      define<listKernels>("list_kernels"),
      define<load>("load"),
      define<markWritten>("note_host_write"),
      define<listReports>("take_reports"),
      {}};
  static PyModuleDef definition = {};
  definition.m_base = PyModuleDef_HEAD_INIT;
  definition.m_name = "ptxjit._native";
  definition.m_size = -1;
  definition.m_methods = functions;
  Object module(PyModule_Create(&definition));
  if (!module ||
      PyModule_AddStringConstant(module.get(), "version", PTXJIT_VERSION) != 0)
    return nullptr;
  return module.release();
}
