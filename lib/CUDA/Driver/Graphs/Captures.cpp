//===- Captures.cpp - Stream capture --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graphs.h"
#include "ptxjit/Runtime/Support/PerThread.h"

using namespace ptxjit::driver;

static bool isValid(CUstreamCaptureMode mode) {
  return mode >= 0 && mode <= CU_STREAM_CAPTURE_MODE_RELAXED;
}

static CUresult begin(CUstream stream, CUstreamCaptureMode mode,
                      std::shared_ptr<Graph> graph, Graph::Nodes frontier) {
  if (!isValid(mode))
    return CUDA_ERROR_INVALID_VALUE;
  return withStream(stream, [&](Stream &queue) {
    return queue.getContext().getCaptures().begin(
        queue, static_cast<CaptureMode>(mode), std::move(graph),
        std::move(frontier));
  });
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  return begin(stream, mode, std::make_shared<Graph>(), {});
}

CUresult cuStreamBeginCapture(CUstream stream) {
  return cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph,
                                     const CUgraphNode *dependencies,
                                     const CUgraphEdgeData *edges, size_t count,
                                     CUstreamCaptureMode mode) {
  return withGraph(graph, [&](Graph &found) {
    Graph::Nodes nodes;
    if (CUresult result = findNodes(dependencies, edges, count, nodes))
      return result;
    return begin(stream, mode, found.shared_from_this(), nodes);
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  return withStream(stream, [&](Stream &queue) {
    auto captured = queue.getContext().getCaptures().end(queue);
    if (graph)
      *graph = captured ? expose(*captured) : nullptr;
    return captured.takeError();
  });
}

CUresult cuStreamGetCaptureInfo_v3(CUstream stream,
                                   CUstreamCaptureStatus *status,
                                   cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies,
                                   const CUgraphEdgeData **edges,
                                   size_t *count) {
  return withStream(stream, [&](Stream &queue) {
    Result<CaptureInfo> info = queue.getContext().getCaptures().getInfo(queue);
    if (!info)
      return toResult(info.takeError());
    if (info->status == CaptureStatus::Active) {
      storeIfWanted(id, info->id);
      storeIfWanted(count, info->frontier.size());
      if (graph)
        *graph = expose(info->graph);
      // CUDA keeps these until the next call for the stream.
      struct Kept {
        std::map<const Stream *, std::vector<CUgraphNode>> lists;
        std::vector<CUgraphEdgeData> defaultEdges;
      };
      auto &[lists, defaultEdges] = ptxjit::runtime::getPerThread<Kept>();
      if (dependencies) {
        std::vector<CUgraphNode> &list = lists[&queue] = {};
        for (const Graph::Node &node : info->frontier)
          list.push_back(expose(node));
        *dependencies = list.data();
        defaultEdges.resize(std::max(defaultEdges.size(), list.size()));
        storeIfWanted(edges, defaultEdges.data());
      }
    }
    return store(status, static_cast<CUstreamCaptureStatus>(info->status));
  });
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream,
                                   CUstreamCaptureStatus *status,
                                   cuuint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies,
                                   size_t *count) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies,
                                   /*edges=*/nullptr, count);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status,
                                cuuint64_t *id) {
  return cuStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr,
                                   nullptr);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  return cuStreamGetCaptureInfo(stream, status, /*id=*/nullptr);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream stream,
                                              CUgraphNode *dependencies,
                                              const CUgraphEdgeData *edges,
                                              size_t count, unsigned flags) {
  if (flags > CU_STREAM_SET_CAPTURE_DEPENDENCIES)
    return CUDA_ERROR_INVALID_VALUE;
  return withStream(stream, [&](Stream &queue) {
    Graph::Nodes nodes;
    if (CUresult result = findNodes(dependencies, edges, count, nodes))
      return result;
    return toResult(
        queue.getContext().getCaptures().updateFrontier(queue, nodes, flags));
  });
}

CUresult cuStreamUpdateCaptureDependencies(CUstream stream,
                                           CUgraphNode *dependencies,
                                           size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(stream, dependencies,
                                              /*edges=*/nullptr, count, flags);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  if (!mode || !isValid(*mode))
    return CUDA_ERROR_INVALID_VALUE;
  return store(mode, static_cast<CUstreamCaptureMode>(
                         Captures::exchangeThreadMode(CaptureMode(*mode))));
}
