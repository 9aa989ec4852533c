//===- Hints.cpp - Attributes that only tune a GPU ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hints.h"

#include <algorithm>
#include <cstring>

using namespace ptxjit;
using namespace ptxjit::driver;

/// The bytes of its value, or 0 if `owner` has no such hint.
static size_t getBytes(HintOwner owner, CUlaunchAttributeID attribute) {
  bool isKernel = owner == HintOwner::Kernel;
  switch (attribute) {
  case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    return sizeof(CUlaunchAttributeValue::accessPolicyWindow);
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    return 2;
  case CU_LAUNCH_ATTRIBUTE_PRIORITY:
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
    return sizeof(int);
  case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY:
    return isKernel ? 0 : sizeof(int);
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
  case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    return isKernel ? sizeof(int) : 0;
  default:
    return 0;
  }
}

size_t driver::getDeviceLimit(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  cuDeviceGetAttribute(&value, attribute, device);
  return value;
}

static bool isValid(CUlaunchAttributeID attribute,
                    const CUlaunchAttributeValue &value) {
  constexpr unsigned kPersisting = 2;
  constexpr unsigned kLastPolicy = 4;
  // The value of each attribute that is a choice.
  auto choice = static_cast<unsigned>(value.cooperative);
  const auto &window = value.accessPolicyWindow;
  switch (attribute) {
  case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    return window.num_bytes <=
               getDeviceLimit(
                   /*device=*/0,
                   CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE) &&
           window.hitRatio >= 0 && window.hitRatio <= 1 &&
           static_cast<unsigned>(window.hitProp) <= kPersisting &&
           static_cast<unsigned>(window.missProp) < kPersisting;
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    // Each byte names one of at most four domains.
    return ((value.pad[0] | value.pad[1]) & ~3) == 0;
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
    return choice <= 1;
  case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY:
    return choice > 0 && choice <= kLastPolicy;
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
    return choice <= 2;
  default:
    return true;
  }
}

CUresult driver::getHint(const Hints &hints, HintOwner owner,
                         CUlaunchAttributeID attribute,
                         CUlaunchAttributeValue *value) {
  size_t bytes = getBytes(owner, attribute);
  if (!value || bytes == 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (auto found = hints.find(attribute); found != hints.end())
    std::memcpy(value, found->second.data(), bytes);
  else if (attribute == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY)
    value->syncPolicy = -1; // As on a GPU, though it names no policy.
  else
    std::memset(value, 0, bytes);
  return CUDA_SUCCESS;
}

CUresult driver::setHint(Hints &hints, HintOwner owner,
                         CUlaunchAttributeID attribute,
                         const CUlaunchAttributeValue *value) {
  size_t bytes = getBytes(owner, attribute);
  if (!value || bytes == 0 || !isValid(attribute, *value))
    return CUDA_ERROR_INVALID_VALUE;
  CUlaunchAttributeValue kept = *value;
  if (attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY)
    kept.priority =
        std::clamp(kept.priority, kGreatestPriority, kLeastPriority);
  hints[attribute].assign(kept.pad, kept.pad + bytes);
  return CUDA_SUCCESS;
}
