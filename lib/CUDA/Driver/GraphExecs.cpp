//===- GraphExecs.cpp - Graphs that are ready to launch -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graphs.h"

using namespace ptxjit::driver;

CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph,
                                     unsigned long long flags) {
  if (!exec || flags >= 2 * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY)
    return CUDA_ERROR_INVALID_VALUE;
  if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
    return CUDA_ERROR_NOT_SUPPORTED;
  return withContext([&](Driver &driver, const auto &context) {
    return withGraph(graph, [&](Graph &found) {
      auto created = ExecutableGraph::create(
          *context, found,
          flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
      if (created)
        *exec = driver.graphExecs.add(
            std::make_shared<DriverGraphExec>(*created, flags), context.get());
      return created.takeError();
    });
  });
}

CUresult cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph,
                               CUgraphNode *culprit, char *log,
                               size_t logBytes) {
  storeIfWanted(culprit, nullptr);
  if (logBytes > 0)
    storeIfWanted(log, '\0');
  return cuGraphInstantiateWithFlags(exec, graph, /*flags=*/0);
}

CUresult cuGraphInstantiateWithParams(CUgraphExec *exec, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS *params) {
  if (!params)
    return CUDA_ERROR_INVALID_VALUE;
  CUresult result = cuGraphInstantiateWithFlags(exec, graph, params->flags);
  params->hErrNode_out = nullptr;
  params->result_out =
      result ? CUDA_GRAPH_INSTANTIATE_ERROR : CUDA_GRAPH_INSTANTIATE_SUCCESS;
  return result;
}

CUresult cuGraphExecGetFlags(CUgraphExec exec, cuuint64_t *flags) {
  return withValue(&Driver::graphExecs, exec, [&](DriverGraphExec &found) {
    return store(flags, found.flags & ~CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec exec) {
  return withGraphExec(exec, [&](ExecutableGraph &) {
    return destroyObject(&Driver::graphExecs, exec);
  });
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
  return withStream(stream, [&](Stream &queue) {
    return withGraphExec(exec, [&](ExecutableGraph &graph) {
      return finishLaunch(queue, graph.launch(queue));
    });
  });
}

/// The graph is where it will run.
CUresult cuGraphUpload(CUgraphExec exec, CUstream stream) {
  return withStream(stream, [&](Stream &) {
    return withGraphExec(exec, [](ExecutableGraph &) { return CUDA_SUCCESS; });
  });
}

/// No memory is kept for graphs that have gone.
CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return withDevice(device, [](Driver &) { return CUDA_SUCCESS; });
}

CUresult cuGraphExecUpdate(CUgraphExec exec, CUgraph graph,
                           CUgraphNode *culprit,
                           CUgraphExecUpdateResult *outcome) {
  return withGraphExec(exec, [&](ExecutableGraph &executable) {
    return withGraph(graph, [&](Graph &found) {
      Graph::Node node;
      auto mismatch =
          static_cast<CUgraphExecUpdateResult>(executable.update(found, node));
      storeIfWanted(culprit, expose(node));
      storeIfWanted(outcome, mismatch);
      return mismatch ? CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE : CUDA_SUCCESS;
    });
  });
}

CUresult cuGraphExecUpdate_v2(CUgraphExec exec, CUgraph graph,
                              CUgraphExecUpdateResultInfo *info) {
  if (CUresult result = store(info, {}))
    return result;
  return cuGraphExecUpdate(exec, graph, &info->errorNode, &info->result);
}

CUresult cuGraphNodeGetEnabled(CUgraphExec exec, CUgraphNode node,
                               unsigned *enabled) {
  return withGraphExec(exec, [&](ExecutableGraph &graph) {
    return withNode(node, [&](Graph &, GraphNode &found) {
      Result<bool> state = graph.isEnabled(found);
      return state ? store(enabled, *state) : toResult(state.takeError());
    });
  });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec exec, CUgraphNode node,
                               unsigned enabled) {
  return withGraphExec(exec, [&](ExecutableGraph &graph) {
    return withNode(node, [&](Graph &, GraphNode &found) {
      return graph.setEnabled(found, enabled);
    });
  });
}
