//===- Exports.cpp - The exported names, and finding them -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/Entry.h"

using namespace ptxjit::cuda;

namespace {
struct DriverFace : ptxjit::cuda::DirectFace {
  static constexpr CUresult kNotSupported = CUDA_ERROR_NOT_SUPPORTED;

  static const char *getName(CUresult result) {
    const char *name = nullptr;
    cuGetErrorName(result, &name);
    return name;
  }
};
} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
namespace exported {
#define CUDA_VARIANT(name, since, function, arity)                             \
  PTXJIT_EXPORT(DriverFace, name, ::function, arity)
#define CUDA_UNSUPPORTED(name, since)                                          \
  PTXJIT_EXPORT_UNSUPPORTED(DriverFace, name)
#include "Functions.def"
} // namespace exported
// NOLINTEND(readability-identifier-naming)

namespace {
struct Export {
  /// Without its version and its kind of default stream.
  std::string_view getBaseName() const {
    return name.substr(0, name.find('_'));
  }

  std::string_view name;
  int since;
  void *address;
};
} // namespace

static const Export kExports[] = {
#define CUDA_UNSUPPORTED(name, since)                                          \
  {#name, since, reinterpret_cast<void *>(exported::name)},
#define CUDA_VARIANT(name, since, function, arity) CUDA_UNSUPPORTED(name, since)
#include "Functions.def"
};

CUresult cuGetProcAddress_v2(const char *name, void **function, int version,
                             cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status) {
  if (!name || !function || version > CUDA_VERSION ||
      flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
    return CUDA_ERROR_INVALID_VALUE;
  bool wantsPerThread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  auto rank = [](const Export &entry) {
    return std::pair(isPerThread(entry.name), entry.since);
  };
  const Export *best = nullptr;
  bool isKnown = false;
  for (const Export &entry : kExports) {
    if (entry.getBaseName() != name)
      continue;
    isKnown = true;
    if (entry.since <= version &&
        (wantsPerThread || !isPerThread(entry.name)) &&
        (!best || rank(entry) > rank(*best)))
      best = &entry;
  }
  *function = best ? best->address : nullptr;
  if (status)
    *status = best      ? CU_GET_PROC_ADDRESS_SUCCESS
              : isKnown ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                        : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **function, int version,
                          cuuint64_t flags) {
  if (CUresult result =
          cuGetProcAddress_v2(name, function, version, flags, nullptr))
    return result;
  return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
