//===- Init.cpp - Start-up and errors -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "ptxjit/Runtime/Api/HostProgram.h"
#include "ptxjit/Runtime/Support/Log.h"

#include <cstdlib>
#include <pthread.h>

using namespace ptxjit::driver;

/// A child has none of our threads, so as in CUDA it cannot go on.
static std::atomic<bool> isForked = false;

using Devices = std::vector<std::unique_ptr<Device>>;

static Result<Devices> createDevices() {
  Result<Options> options = readOptionsFromEnvironment();
  if (!options)
    return options.takeError();
  Devices devices;
  while (devices.size() < options->deviceCount) {
    Result<std::unique_ptr<Device>> device =
        devices.empty()
            ? Device::create(*options)
            : devices.front()->createSibling(*options, int(devices.size()));
    if (!device)
      return device.takeError();
    devices.push_back(std::move(*device));
  }
  pthread_atfork(nullptr, nullptr, [] {
    isForked = true;
    Driver::instance = nullptr;
  });
  return devices;
}

Result<std::span<const std::unique_ptr<Device>>> ptxjit::driver::getDevices() {
  static auto &devices = *new Result<Devices>(createDevices());
  static const Error &error = *new Error(devices.takeError());
  if (isForked)
    return Error{ErrorCode::NotPermitted,
                 "the process was forked after its first CUDA call"};
  if (error)
    return error;
  return {*devices};
}

static bool hasValue(const char *variable, std::string_view value) {
  const char *text = std::getenv(variable);
  return text && text == value;
}

static CUresult findVisibleDevices(unsigned count,
                                   std::vector<DeviceIdentity> &visible) {
  const char *variable = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!variable) {
    for (unsigned index = 0; index < count; ++index)
      visible.push_back({index});
    return CUDA_SUCCESS;
  }
  std::string list = variable;
  auto selected = selectDevices(list, count);
  if (!selected)
    return CUDA_ERROR_INVALID_DEVICE;
  visible = std::move(*selected);
  // These are the usual ways to ask for no device.
  if (visible.empty() && !list.empty() && list != "-1")
    log("CUDA_VISIBLE_DEVICES=" + list + " hides " +
        (count == 1 ? "the only device, which is 0"
                    : "all " + std::to_string(count) + " devices") +
        "; PTXJIT_DEVICE_COUNT sets how many there are");
  return visible.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

static CUresult createDriver() {
  auto devices = getDevices();
  if (!devices) {
    Error error = devices.takeError();
    report(error);
    return toResult(error);
  }
  std::vector<DeviceIdentity> visible;
  if (CUresult result = findVisibleDevices(devices->size(), visible))
    return result;
  devices->front()->warmUp();
  auto *driver = new Driver(devices->front()->getHost());
  for (size_t ordinal = 0; ordinal < visible.size(); ++ordinal)
    driver->devices.emplace_back(*(*devices)[ordinal], visible[ordinal]);
  driver->launchesBlock = hasValue("CUDA_LAUNCH_BLOCKING", "1");
  if (hasValue("CUDA_MODULE_LOADING", "EAGER"))
    driver->loadingMode = CU_MODULE_EAGER_LOADING;
  Driver::instance = driver;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (isForked)
    return CUDA_ERROR_NOT_INITIALIZED;
  static const CUresult result = createDriver();
  return result;
}

/// We do not imitate the private tables of NVIDIA's driver.
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
  reportPrivateCall();
  storeIfWanted(table, nullptr);
  return CUDA_ERROR_NOT_SUPPORTED;
}

/// As when no profiler is attached, these do nothing.
CUresult cuProfilerStart() {
  return withContext([](Driver &, const auto &) { return CUDA_SUCCESS; });
}

CUresult cuProfilerStop() { return cuProfilerStart(); }

CUresult cuDriverGetVersion(int *version) {
  return store(version, CUDA_VERSION);
}

namespace {
struct ResultInfo {
  CUresult code;
  const char *name;
  const char *description;
};
} // namespace

static CUresult describe(CUresult error, const char *ResultInfo::*field,
                         const char **text) {
  static constexpr ResultInfo kResults[] = {
#define CUDA_RESULT(name, runtimeName, number, description)                    \
  {name, #name, description},
#include "ptxjit/ABI/Errors.def"
  };
  for (const ResultInfo &info : kResults)
    if (info.code == error)
      return store(text, info.*field);
  storeIfWanted(text, nullptr);
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  return describe(error, &ResultInfo::name, name);
}

CUresult cuGetErrorString(CUresult error, const char **description) {
  return describe(error, &ResultInfo::description, description);
}
