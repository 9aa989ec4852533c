//===- Graphs.cpp - The shape of a graph ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graphs.h"

#include <fstream>

using namespace ptxjit;
using namespace ptxjit::driver;

CUgraphNode driver::expose(const Graph::Node &node) {
  return node ? Driver::instance.load()->nodes.add(node, node->getGraph().get())
              : nullptr;
}

CUgraph driver::expose(const std::shared_ptr<Graph> &graph,
                       const Graph *parent) {
  return Driver::instance.load()->graphs.add(graph, parent);
}

static bool isKernel(const GraphNode &node) {
  std::shared_ptr<Graph> graph = node.getGraph();
  if (!graph)
    return false;
  Work work = graph->getWork(node);
  return findHints(work);
}

EdgeKind driver::readKind(const CUgraphEdgeData *edges, size_t index) {
  if (!edges)
    return {};
  return {EdgeKind::Port(edges[index].from_port), edges[index].type != 0};
}

static CUgraphEdgeData toEdgeData(EdgeKind kind) {
  return {static_cast<uint8_t>(kind.port), 0, kind.isProgrammatic, {}};
}

static bool isValid(const CUgraphEdgeData &edge, const GraphNode &from,
                    bool toKernel) {
  EdgeKind kind = readKind(&edge, 0);
  if (std::bit_cast<uint64_t>(edge) !=
      std::bit_cast<uint64_t>(toEdgeData(kind)))
    return false;
  switch (kind.port) {
  case EdgeKind::Port::End:
    return !kind.isProgrammatic;
  case EdgeKind::Port::Trigger:
    return isKernel(from) && kind.isProgrammatic && toKernel;
  case EdgeKind::Port::Start:
    return isKernel(from) && (!kind.isProgrammatic || toKernel);
  }
  return false;
}

CUresult driver::findNodes(const CUgraphNode *handles,
                           const CUgraphEdgeData *edges, size_t count,
                           Graph::Nodes &nodes, bool toKernel) {
  for (size_t i = 0; i < count; ++i) {
    if (!handles ||
        !nodes.emplace_back(Driver::instance.load()->nodes.find(handles[i])))
      return CUDA_ERROR_INVALID_VALUE;
    if (edges && !isValid(edges[i], *nodes.back(), toKernel))
      return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

/// Without `handles`, gives the number of `nodes`. With them, fills `count`
/// of them, and gives the number that are not null.
static CUresult storeNodes(const Graph::Nodes &nodes, CUgraphNode *handles,
                           size_t *count) {
  if (!count || !handles)
    return store(count, nodes.size());
  if (*count == 0 && !nodes.empty())
    return CUDA_ERROR_INVALID_VALUE;
  for (size_t i = 0; i < *count; ++i)
    handles[i] = i < nodes.size() ? expose(nodes[i]) : nullptr;
  return store(count, std::min(*count, nodes.size()));
}

/// As `storeNodes`, for one `end` of each of `edges`, and their kinds.
static CUresult storeEdges(const std::vector<Graph::Edge> &edges,
                           Graph::Node Graph::Edge::*end, CUgraphNode *handles,
                           CUgraphEdgeData *data, size_t *count) {
  Graph::Nodes nodes;
  for (const Graph::Edge &edge : edges)
    nodes.push_back(edge.*end);
  for (size_t i = 0; handles && count && i < *count; ++i) {
    EdgeKind kind = i < edges.size() ? edges[i].kind : EdgeKind();
    if (data)
      data[i] = toEdgeData(kind);
    else if (kind != EdgeKind())
      return CUDA_ERROR_LOSSY_QUERY;
  }
  return storeNodes(nodes, handles, count);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
  return withDriver([&](Driver &) {
    if (!graph || flags != 0)
      return CUDA_ERROR_INVALID_VALUE;
    return store(graph, expose(std::make_shared<Graph>()));
  });
}

static void removeContents(Driver &driver, const Graph &graph) {
  driver.nodes.removeOwnedBy(&graph);
  driver.conditions.removeOwnedBy(&graph);
  for (const auto &child : driver.graphs.removeOwnedBy(&graph))
    removeContents(driver, *child);
}

CUresult cuGraphDestroy(CUgraph graph) {
  return withGraph(graph, [&](Graph &found) {
    if (found.isChild())
      return CUDA_ERROR_INVALID_VALUE;
    if (Error error = Captures::checkNotTarget(found))
      return toResult(error);
    removeContents(*Driver::instance, found);
    return destroyObject(&Driver::graphs, graph);
  });
}

CUresult cuGraphClone(CUgraph *clone, CUgraph original) {
  return withGraph(original, [&](Graph &found) {
    Result<std::shared_ptr<Graph>> copy = found.clone();
    if (!copy)
      return toResult(copy.takeError());
    return clone ? store(clone, expose(*copy)) : check(false);
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode *node, CUgraphNode original,
                                CUgraph clone) {
  return withGraph(clone, [&](Graph &graph) {
    return withNode(original, [&](Graph &, GraphNode &wanted) {
      Graph::Node found = graph.findCloneOf(wanted);
      return found ? store(node, expose(found)) : check(false);
    });
  });
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    if (Error error = Captures::checkNotTarget(graph))
      return toResult(error);
    Error error = graph.remove(found);
    return error ? toResult(error) : destroyObject(&Driver::nodes, node);
  });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  return withGraph(graph, [&](Graph &found) {
    return storeNodes(found.getNodes(), nodes, count);
  });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  return withGraph(graph, [&](Graph &found) {
    return storeNodes(found.getRoots(), nodes, count);
  });
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                            CUgraphEdgeData *edges, size_t *count) {
  return withGraph(graph, [&](Graph &found) {
    if (!count || !from != !to)
      return CUDA_ERROR_INVALID_VALUE;
    std::vector<Graph::Edge> all = found.getEdges();
    size_t capacity = *count;
    storeEdges(all, &Graph::Edge::from, from, edges, &capacity);
    return storeEdges(all, &Graph::Edge::to, to, edges, count);
  });
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                         size_t *count) {
  return cuGraphGetEdges_v2(graph, from, to, /*edges=*/nullptr, count);
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode *nodes,
                                       CUgraphEdgeData *edges, size_t *count) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    std::vector<Graph::Edge> all;
    for (const Graph::Node &from : graph.getDependencies(found))
      all.push_back({from, nullptr, graph.getKind(*from, found)});
    return storeEdges(all, &Graph::Edge::from, nodes, edges, count);
  });
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *nodes,
                                    size_t *count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, /*edges=*/nullptr, count);
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode *nodes,
                                         CUgraphEdgeData *edges,
                                         size_t *count) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    std::vector<Graph::Edge> all;
    for (const Graph::Node &to : graph.getDependents(found))
      all.push_back({nullptr, to, graph.getKind(found, *to)});
    return storeEdges(all, &Graph::Edge::to, nodes, edges, count);
  });
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *nodes,
                                      size_t *count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, /*edges=*/nullptr, count);
}

static CUresult changeEdges(Error (Graph::*change)(const Graph::Edge &),
                            CUgraph graph, const CUgraphNode *from,
                            const CUgraphNode *to, const CUgraphEdgeData *edges,
                            size_t count) {
  return withGraph(graph, [&](Graph &found) {
    Graph::Nodes sources;
    Graph::Nodes targets;
    if (CUresult result = findNodes(from, /*edges=*/nullptr, count, sources))
      return result;
    if (CUresult result = findNodes(to, /*edges=*/nullptr, count, targets))
      return result;
    for (size_t i = 0; edges && i < count; ++i)
      if (!isValid(edges[i], *sources[i], isKernel(*targets[i])))
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < count; ++i)
      if (Error error =
              (found.*change)({sources[i], targets[i], readKind(edges, i)}))
        return toResult(error);
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from,
                                   const CUgraphNode *to,
                                   const CUgraphEdgeData *edges, size_t count) {
  return changeEdges(&Graph::addEdge, graph, from, to, edges, count);
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from,
                                const CUgraphNode *to, size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, /*edges=*/nullptr, count);
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode *from,
                                      const CUgraphNode *to,
                                      const CUgraphEdgeData *edges,
                                      size_t count) {
  return changeEdges(&Graph::removeEdge, graph, from, to, edges, count);
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from,
                                   const CUgraphNode *to, size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, /*edges=*/nullptr,
                                      count);
}

/// The flags ask for details that we do not print.
CUresult cuGraphDebugDotPrint(CUgraph graph, const char *path, unsigned flags) {
  return withGraph(graph, [&](Graph &found) {
    if (!path)
      return CUDA_ERROR_INVALID_VALUE;
    constexpr unsigned kVerbose = 1, kKernelParameters = 4;
    return std::ofstream(path)
                   << found.toDot(flags & (kVerbose | kKernelParameters))
                   << std::flush
               ? CUDA_SUCCESS
               : CUDA_ERROR_OPERATING_SYSTEM;
  });
}
