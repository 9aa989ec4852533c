//===- GraphAttributes.cpp - The attributes of kernel nodes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Core/Hints.h"
#include "CUDA/Driver/Launch/Launches.h"
#include "Graphs.h"

using namespace ptxjit::driver;

/// Passes a copy of the node's work.
template <typename Body>
static CUresult withKernelNode(CUgraphNode node, Body body) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    Work work = graph.getWork(found);
    return findHints(work) ? body(work) : CUDA_ERROR_INVALID_VALUE;
  });
}

static CUresult setAttributes(CUgraphNode node, const Work &source) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    return graph.setAttributes(found, source);
  });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node,
                                       CUlaunchAttributeID attribute,
                                       CUlaunchAttributeValue *value) {
  return withKernelNode(node, [&](Work &work) {
    const auto *launch = std::get_if<KernelWork>(&work);
    if (value && attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      return store(&value->cooperative, launch && launch->config.cooperative);
    if (value && attribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      auto [x, y, z] =
          launch ? launch->config.cluster.value_or(Dim3{}) : Dim3{};
      value->clusterDim = {x, y, z};
      return CUDA_SUCCESS;
    }
    return getHint(*findHints(work), HintOwner::Kernel, attribute, value);
  });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node,
                                       CUlaunchAttributeID attribute,
                                       const CUlaunchAttributeValue *value) {
  return withKernelNode(node, [&](Work &work) {
    auto *launch = std::get_if<KernelWork>(&work);
    if (launch && value && attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
      launch->config.cooperative = value->cooperative;
      return setAttributes(node, work);
    }
    if (launch && value && attribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      CUresult result = readCluster(*value, launch->config.cluster);
      return result ? result : setAttributes(node, work);
    }
    if (CUresult result =
            setHint(*findHints(work), HintOwner::Kernel, attribute, value))
      return result;
    return setAttributes(node, work);
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return withKernelNode(
      from, [&](Work &source) { return setAttributes(to, source); });
}
