// Streams, graphs and nodes in numbers that work of quadratic cost would never
// get through.
#include "parts/hold.h"

constexpr int kMany = 100000;
static void count(void *total) {
  __atomic_fetch_add((int *)total, 1, __ATOMIC_RELAXED);
}

// Each blocking stream waits for the first, or for the one before it. The
// legacy stream waits for all.
static void queue(bool chained) {
  std::vector<cudaStream_t> streams(kMany);
  for (cudaStream_t &stream : streams)
    OK(cudaStreamCreate(&stream));
  cudaEvent_t event;
  int total = 0;
  OK(cudaEventCreate(&event));
  hold(streams[0], kUntilLetGo);
  OK(cudaEventRecord(event, streams[0]));
  for (cudaStream_t stream : streams) {
    OK(cudaStreamWaitEvent(stream, event));
    OK(cudaLaunchHostFunc(stream, count, &total));
    if (chained)
      OK(cudaEventRecord(event, stream));
  }
  for (int i = 0; i < 10000; i++)
    OK(cudaLaunchHostFunc(0, count, &total));
  letGo();
  IS(total, kMany + 10000, "each function runs once");
}
CASE(behind_one_event) { queue(false); }
CASE(in_a_chain) { queue(true); }

CASE(nodes) {
  cudaGraph_t graph, clone;
  std::vector<cudaGraphNode_t> nodes(2 * kMany);
  size_t found = 0, dependents = 0, left = 1;
  OK(cudaGraphCreate(&graph, 0));
  for (size_t i = 0; i < nodes.size(); i++)
    OK(cudaGraphAddEmptyNode(&nodes[i], graph, i ? &nodes[i - 1] : nullptr,
                             i > 0));
  OK(cudaGraphClone(&clone, graph));
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNode_t twin;
    size_t count;
    found += cudaGraphNodeFindInClone(&twin, node, clone) == cudaSuccess;
    OK(cudaGraphNodeGetDependentNodes(node, nullptr, nullptr, &count));
    dependents += count;
    OK(cudaGraphDestroyNode(node));
  }
  OK(cudaGraphGetNodes(graph, nullptr, &left));
  IS(found, nodes.size(), "cudaGraphNodeFindInClone");
  IS(dependents, nodes.size() - 1, "cudaGraphNodeGetDependentNodes");
  IS(left, 0, "cudaGraphDestroyNode");
}

CASE(graphs) {
  std::vector<cudaGraph_t> graphs(kMany);
  cudaGraphNode_t node;
  cudaGraphNodeType type;
  for (cudaGraph_t &graph : graphs) {
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
  }
  for (cudaGraph_t graph : graphs)
    OK(cudaGraphDestroy(graph));
  IS(cudaGraphNodeGetType(node, &type), cudaErrorInvalidValue,
     "docs/runtime.md");
}
