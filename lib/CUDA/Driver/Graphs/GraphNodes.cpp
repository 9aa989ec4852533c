//===- GraphNodes.cpp - Adding nodes and setting their work ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each kind of node has functions of its own. They all describe their work as a
// `CUgraphNodeParams`, and pass it to the three that take any kind.
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Launch/Launches.h"
#include "CUDA/Driver/Memory/Memory.h"
#include "Graphs.h"

#include <cstring>

using namespace ptxjit;
using namespace ptxjit::driver;

static CUresult toKernelWork(const CUDA_KERNEL_NODE_PARAMS &params,
                             Work &work) {
  CUfunction function =
      params.func ? params.func : reinterpret_cast<CUfunction>(params.kern);
  return withFunction(function, [&](Kernel &kernel) {
    std::vector<char> window;
    CUresult result =
        readParams(kernel, params.kernelParams, params.extra, window);
    work = KernelWork(kernel, toLaunchConfig(params), window);
    return result;
  });
}

template <typename EventWork>
static CUresult toEventWork(CUevent handle, Work &work) {
  return withValue(&Driver::events, handle, [&](Event &event) {
    return store(&work, EventWork{event.shared_from_this()});
  });
}

static CUresult toWork(Driver &driver, const CUgraphNodeParams &params,
                       Work &work) {
  if (params.reserved2)
    return CUDA_ERROR_INVALID_VALUE;
  switch (params.type) {
  case CU_GRAPH_NODE_TYPE_KERNEL:
    return toKernelWork(params.kernel, work);
  case CU_GRAPH_NODE_TYPE_MEMCPY: {
    std::optional<CopyWork> copy = toCopy(driver, &params.memcpy.copyParams);
    return copy ? store(&work, *copy) : CUDA_ERROR_INVALID_VALUE;
  }
  case CU_GRAPH_NODE_TYPE_MEMSET: {
    auto [to, pitch, value, elementBytes, width, height] = params.memset;
    return store(
        &work, Fill{toPointer(to), value, elementBytes, width, height, pitch});
  }
  case CU_GRAPH_NODE_TYPE_HOST:
    return store(&work, HostCall{params.host.fn, params.host.userData});
  case CU_GRAPH_NODE_TYPE_GRAPH:
    return withGraph(params.graph.graph, [&](Graph &graph) {
      return store(&work, ChildWork{graph.shared_from_this(),
                                    params.graph.ownership ==
                                        CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE});
    });
  case CU_GRAPH_NODE_TYPE_EMPTY:
    return store(&work, EmptyWork());
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    return toEventWork<WaitWork>(params.eventWait.event, work);
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    return toEventWork<RecordWork>(params.eventRecord.event, work);
  // These give results when they are added, and so cannot change.
  case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
  case CU_GRAPH_NODE_TYPE_CONDITIONAL:
    return CUDA_ERROR_NOT_SUPPORTED;
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    return toValueWork(params.memOp, work.emplace<ValueWork>());
  case CU_GRAPH_NODE_TYPE_MEM_FREE:
    return store(&work, FreeWork{toPointer(params.free.dptr)});
  }
  report({ErrorCode::NotSupported, "graph nodes of type " +
                                       std::to_string(params.type) +
                                       " are not supported"});
  return CUDA_ERROR_NOT_SUPPORTED;
}

/// Passes the work that `params` describe, once it has been checked.
template <typename Body>
static CUresult withWork(CUgraphNodeParams *params, Body body) {
  Driver &driver = *Driver::instance;
  Work work = EmptyWork();
  if (CUresult result = params ? toWork(driver, *params, work) : check(false))
    return result;
  if (Error error = checkWork(driver.host.getMemory(), work))
    return toResult(error);
  return toResult(body(std::move(work)));
}

/// For the work of a node that exists.
template <typename Body>
static CUresult withNewWork(CUgraphNodeParams *params, Body body) {
  return params && params->type == CU_GRAPH_NODE_TYPE_MEM_FREE
             ? CUDA_ERROR_NOT_SUPPORTED
             : withWork(params, body);
}

/// Writes the address to `params`.
static CUresult addAllocation(CUgraphNode *node, Graph &graph,
                              const Graph::Nodes &dependencies,
                              CUDA_MEM_ALLOC_NODE_PARAMS &params) {
  CUmemLocation location = params.poolProps.location;
  if (params.bytesize == 0 || checkLocation(location) ||
      (params.accessDescCount && !params.accessDescs) ||
      params.poolProps.allocType != CU_MEM_ALLOCATION_TYPE_PINNED)
    return CUDA_ERROR_INVALID_VALUE;
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE ||
      params.poolProps.handleTypes != CU_MEM_HANDLE_TYPE_NONE)
    return CUDA_ERROR_NOT_SUPPORTED;
  Result<Graph::Node> added =
      graph.addAllocation(Driver::instance.load()->devices[location.id].device,
                          params.bytesize, dependencies);
  if (!added)
    return toResult(added.takeError());
  params.dptr = toAddress(
      std::get<AllocateWork>(graph.getWork(**added)).memory->getBase());
  return store(node, expose(*added));
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle,
                                        CUgraph graph, CUcontext context,
                                        unsigned initial, unsigned flags) {
  if (!handle || !context || flags > CU_GRAPH_COND_ASSIGN_DEFAULT)
    return CUDA_ERROR_INVALID_VALUE;
  return withContext(context, [&](Driver &driver, const auto &) {
    return withGraph(graph, [&](Graph &found) {
      auto condition =
          Condition::create(driver.host.getMemory(),
                            flags ? std::optional(initial) : std::nullopt);
      if (!condition)
        return toResult(condition.takeError());
      found.addCondition(*condition);
      // A kernel sets it by a store to its handle.
      return store(handle, toAddress(driver.conditions.add(
                               *condition, &found, (*condition)->word)));
    });
  });
}

/// Writes the handles of the bodies to `params`.
static CUresult addConditional(CUgraphNode *node, Graph &graph,
                               const Graph::Nodes &dependencies,
                               CUDA_CONDITIONAL_NODE_PARAMS &params) {
  // By type. The last limit keeps a wild size from taking all memory.
  static constexpr unsigned kMaxBodies[] = {2, 1, 1 << 20};
  std::shared_ptr<Condition> condition =
      Driver::instance.load()->conditions.find(toPointer(params.handle));
  if (!condition ||
      static_cast<unsigned>(params.type) >= std::size(kMaxBodies) ||
      params.size == 0 || params.size > kMaxBodies[params.type])
    return CUDA_ERROR_INVALID_VALUE;
  auto handles = std::make_shared<std::vector<CUgraph>>();
  Result<Graph::Node> added = graph.add(
      ConditionalWork{
          static_cast<ConditionalWork::Kind>(params.type), condition,
          std::vector(params.size, std::make_shared<Graph>()), handles},
      dependencies);
  if (!added)
    return toResult(added.takeError());
  Work work = graph.getWork(**added);
  for (const std::shared_ptr<Graph> &body : getInnerGraphs(work))
    handles->push_back(expose(body, &graph));
  params.phGraph_out = handles->data();
  return store(node, expose(*added));
}

static CUresult addNode(CUgraphNode *node, Graph &graph,
                        const Graph::Nodes &dependencies,
                        CUgraphNodeParams *params) {
  if (params && params->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
    return addAllocation(node, graph, dependencies, params->alloc);
  if (params && params->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
    return addConditional(node, graph, dependencies, params->conditional);
  return withWork(params, [&](Work work) {
    Result<Graph::Node> added = graph.add(std::move(work), dependencies);
    if (added)
      *node = expose(*added);
    return added.takeError();
  });
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph,
                           const CUgraphNode *dependencies,
                           const CUgraphEdgeData *edges, size_t count,
                           CUgraphNodeParams *params) {
  return withGraph(graph, [&](Graph &found) {
    Graph::Nodes nodes;
    bool isKernel = params && params->type == CU_GRAPH_NODE_TYPE_KERNEL;
    if (CUresult result =
            node ? findNodes(dependencies, edges, count, nodes, isKernel)
                 : check(false))
      return result;
    if (CUresult result = addNode(node, found, nodes, params); result || !edges)
      return result;
    return withNode(*node, [&](Graph &, GraphNode &added) {
      for (size_t i = 0; i < count; ++i)
        found.setKind({nodes[i], added.shared_from_this(), readKind(edges, i)});
      return CUDA_SUCCESS;
    });
  });
}

CUresult cuGraphAddNode(CUgraphNode *node, CUgraph graph,
                        const CUgraphNode *dependencies, size_t count,
                        CUgraphNodeParams *params) {
  return cuGraphAddNode_v2(node, graph, dependencies, /*edges=*/nullptr, count,
                           params);
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *params) {
  return withNode(node, [&](Graph &graph, GraphNode &found) {
    return withNewWork(params, [&](Work work) {
      return graph.setWork(found, std::move(work));
    });
  });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                  CUgraphNodeParams *params) {
  return withGraphExec(exec, [&](ExecutableGraph &graph) {
    return withNode(node, [&](Graph &, GraphNode &found) {
      return withNewWork(params, [&](Work work) {
        return graph.setWork(found, std::move(work));
      });
    });
  });
}

namespace {
/// The arguments of a function for one kind of node, in the general form.
class Params {
public:
  Params(CUgraphNodeParams params) : params(params) {}
  Params(const CUDA_KERNEL_NODE_PARAMS *kernel) {
    if (kernel)
      params = {.type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel = *kernel};
  }
  Params(const CUDA_KERNEL_NODE_PARAMS_v1 *kernel) {
    if (!kernel)
      return;
    params = {.type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel = {}};
    std::memcpy(&params->kernel, kernel, sizeof(*kernel));
  }
  Params(const CUDA_MEMCPY3D *copy) {
    if (copy)
      params = {.type = CU_GRAPH_NODE_TYPE_MEMCPY,
                .memcpy = {.copyParams = *copy}};
  }
  Params(const CUDA_MEMSET_NODE_PARAMS *fill) {
    if (fill)
      params = {.type = CU_GRAPH_NODE_TYPE_MEMSET, .memset = *fill};
  }
  Params(const CUDA_HOST_NODE_PARAMS *host) {
    if (host)
      params = {.type = CU_GRAPH_NODE_TYPE_HOST, .host = *host};
  }
  Params(const CUDA_BATCH_MEM_OP_NODE_PARAMS *values) {
    if (values)
      params = {.type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, .memOp = *values};
  }
  Params(CUgraph child)
      : params({.type = CU_GRAPH_NODE_TYPE_GRAPH,
                .graph = {child, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE}}) {}

  static Params wait(CUevent event) {
    return {{.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {event}}};
  }
  static Params record(CUevent event) {
    return {{.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {event}}};
  }

  CUgraphNodeParams *get() { return params ? &*params : nullptr; }

private:
  std::optional<CUgraphNodeParams> params;
};
} // namespace

static CUresult add(CUgraphNode *node, CUgraph graph,
                    const CUgraphNode *dependencies, size_t count,
                    Params params) {
  return cuGraphAddNode(node, graph, dependencies, count, params.get());
}

static CUresult set(CUgraphNode node, Params params) {
  return cuGraphNodeSetParams(node, params.get());
}

static CUresult set(CUgraphExec exec, CUgraphNode node, Params params) {
  return cuGraphExecNodeSetParams(exec, node, params.get());
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph,
                              const CUgraphNode *dependencies, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  return add(node, graph, dependencies, count, params);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node,
                                    const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  return set(node, params);
}

CUresult
cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                               const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  return set(exec, node, params);
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph,
                                 const CUgraphNode *dependencies, size_t count,
                                 const CUDA_KERNEL_NODE_PARAMS *params) {
  return add(node, graph, dependencies, count, params);
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node,
                                       const CUDA_KERNEL_NODE_PARAMS *params) {
  return set(node, params);
}

CUresult
cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node,
                                  const CUDA_KERNEL_NODE_PARAMS *params) {
  return set(exec, node, params);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph,
                              const CUgraphNode *dependencies, size_t count,
                              const CUDA_MEMCPY3D *params, CUcontext context) {
  return add(node, graph, dependencies, count, params);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node,
                                    const CUDA_MEMCPY3D *params) {
  return set(node, params);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_MEMCPY3D *params,
                                        CUcontext context) {
  return set(exec, node, params);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph,
                              const CUgraphNode *dependencies, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS *params,
                              CUcontext context) {
  return add(node, graph, dependencies, count, params);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node,
                                    const CUDA_MEMSET_NODE_PARAMS *params) {
  return set(node, params);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS *params,
                                        CUcontext context) {
  return set(exec, node, params);
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph graph,
                            const CUgraphNode *dependencies, size_t count,
                            const CUDA_HOST_NODE_PARAMS *params) {
  return add(node, graph, dependencies, count, params);
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node,
                                  const CUDA_HOST_NODE_PARAMS *params) {
  return set(node, params);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS *params) {
  return set(exec, node, params);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph,
                                  const CUgraphNode *dependencies, size_t count,
                                  CUgraph child) {
  return add(node, graph, dependencies, count, child);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            CUgraph child) {
  return set(exec, node, child);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode *node, CUgraph graph,
                                 const CUgraphNode *dependencies, size_t count,
                                 CUevent event) {
  return add(node, graph, dependencies, count, Params::wait(event));
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return set(node, Params::wait(event));
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec exec, CUgraphNode node,
                                          CUevent event) {
  return set(exec, node, Params::wait(event));
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *node, CUgraph graph,
                                   const CUgraphNode *dependencies,
                                   size_t count, CUevent event) {
  return add(node, graph, dependencies, count, Params::record(event));
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return set(node, Params::record(event));
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec exec, CUgraphNode node,
                                            CUevent event) {
  return set(exec, node, Params::record(event));
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode *node, CUgraph graph,
                                  const CUgraphNode *dependencies, size_t count,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS *params) {
  return add(node, graph, dependencies, count, params);
}

CUresult
cuGraphBatchMemOpNodeSetParams(CUgraphNode node,
                               const CUDA_BATCH_MEM_OP_NODE_PARAMS *params) {
  return set(node, params);
}

CUresult cuGraphExecBatchMemOpNodeSetParams(
    CUgraphExec exec, CUgraphNode node,
    const CUDA_BATCH_MEM_OP_NODE_PARAMS *params) {
  return set(exec, node, params);
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph,
                             const CUgraphNode *dependencies, size_t count) {
  return add(node, graph, dependencies, count,
             CUgraphNodeParams{.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

CUresult cuGraphAddMemAllocNode(CUgraphNode *node, CUgraph graph,
                                const CUgraphNode *dependencies, size_t count,
                                CUDA_MEM_ALLOC_NODE_PARAMS *params) {
  if (!params)
    return CUDA_ERROR_INVALID_VALUE;
  CUgraphNodeParams general = {.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC,
                               .alloc = *params};
  CUresult result = cuGraphAddNode(node, graph, dependencies, count, &general);
  *params = general.alloc;
  return result;
}

CUresult cuGraphAddMemFreeNode(CUgraphNode *node, CUgraph graph,
                               const CUgraphNode *dependencies, size_t count,
                               CUdeviceptr address) {
  return add(node, graph, dependencies, count,
             CUgraphNodeParams{.type = CU_GRAPH_NODE_TYPE_MEM_FREE,
                               .free = {address}});
}
