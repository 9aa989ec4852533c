//===- GraphAttributes.cpp - The attributes of kernel nodes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graphs.h"

#include <cstring>

using namespace ptxjit::driver;

/// The value that a hint starts with, or nothing if `attribute` is no hint.
static std::optional<std::vector<char>>
getDefault(CUlaunchAttributeID attribute) {
  switch (attribute) {
  case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    return std::vector<char>(
        sizeof(CUlaunchAttributeValue::accessPolicyWindow));
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
    return std::vector<char>(sizeof(CUlaunchAttributeValue::clusterDim));
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    // Two domains, of a byte each.
    return std::vector<char>(2);
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
  case CU_LAUNCH_ATTRIBUTE_PRIORITY:
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
  case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    return std::vector<char>(sizeof(int));
  default:
    return std::nullopt;
  }
}

/// Passes a copy of the node's work.
template <typename Body>
static CUresult withKernelNode(CUgraphNode node, Body body) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    Work work = graph.getWork(found);
    auto *launch = std::get_if<KernelWork>(&work);
    return launch ? body(*launch) : CUDA_ERROR_INVALID_VALUE;
  });
}

static CUresult setAttributes(CUgraphNode node, const KernelWork &source) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    return graph.setAttributes(found, source);
  });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node,
                                       CUlaunchAttributeID attribute,
                                       CUlaunchAttributeValue *value) {
  return withKernelNode(node, [&](KernelWork &work) {
    if (value && attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      return store(&value->cooperative, work.config.cooperative);
    std::optional<std::vector<char>> initial = getDefault(attribute);
    if (!value || !initial)
      return CUDA_ERROR_INVALID_VALUE;
    const auto &bytes =
        work.hints.try_emplace(attribute, *initial).first->second;
    std::memcpy(value, bytes.data(), bytes.size());
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node,
                                       CUlaunchAttributeID attribute,
                                       const CUlaunchAttributeValue *value) {
  return withKernelNode(node, [&](KernelWork &work) {
    if (value && attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
      work.config.cooperative = value->cooperative;
      return setAttributes(node, work);
    }
    std::optional<std::vector<char>> bytes = getDefault(attribute);
    if (!value || !bytes)
      return CUDA_ERROR_INVALID_VALUE;
    if (attribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      if (auto [x, y, z] = value->clusterDim; (x | y | z) > 1) {
        report({ErrorCode::NotSupported, "clusters are not supported"});
        return CUDA_ERROR_NOT_SUPPORTED;
      }
    std::memcpy(bytes->data(), value, bytes->size());
    work.hints[attribute] = std::move(*bytes);
    return setAttributes(node, work);
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return withKernelNode(
      from, [&](KernelWork &source) { return setAttributes(to, source); });
}
