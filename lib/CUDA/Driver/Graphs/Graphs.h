//===- Graphs.h - What the functions on graphs share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A handle of a graph or a node is made when the program first gets it.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_DRIVER_GRAPHS_GRAPHS_H
#define PTXJIT_LIB_CUDA_DRIVER_GRAPHS_GRAPHS_H

#include "CUDA/Driver/Core/Driver.h"

namespace ptxjit::driver {

template <typename Body>
CUresult withGraph(CUgraph graph, Body body) {
  return withValue(&Driver::graphs, graph, body);
}

/// Passes the node's graph, and the node.
template <typename Body>
CUresult withNode(CUgraphNode node, Body body) {
  return withValue(&Driver::nodes, node, [&](GraphNode &found) {
    std::shared_ptr<Graph> graph = found.getGraph();
    return graph ? toResult(body(*graph, found)) : CUDA_ERROR_INVALID_VALUE;
  });
}

template <typename Body>
CUresult withGraphExec(CUgraphExec exec, Body body) {
  return withValue(&Driver::graphExecs, exec,
                   [&](DriverGraphExec &found) { return body(*found.graph); });
}

CUgraphNode expose(const Graph::Node &node);
/// `parent` is the graph that it is a child of, if any.
CUgraph expose(const std::shared_ptr<Graph> &graph,
               const Graph *parent = nullptr);

/// Fails unless all `handles` are nodes, and `edges`, if any, can lead from
/// them to a kernel or, without `toKernel`, to another node.
CUresult findNodes(const CUgraphNode *handles, const CUgraphEdgeData *edges,
                   size_t count, Graph::Nodes &nodes, bool toKernel = true);
/// For `edges` that `findNodes` has taken.
EdgeKind readKind(const CUgraphEdgeData *edges, size_t index);

} // namespace ptxjit::driver

#endif // PTXJIT_LIB_CUDA_DRIVER_GRAPHS_GRAPHS_H
