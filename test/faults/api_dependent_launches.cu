// flags: -arch=compute_90
// env: PTXJIT_DEVICE=sm_90
// Launches that may start before the one before them has ended.
#include "parts/check.h"

__managed__ int value, seen;

__global__ void produce() {
  value = 42;
  __threadfence();
  cudaTriggerProgrammaticLaunchCompletion();
}
__global__ void consume() {
  cudaGridDependencySynchronize();
  seen = value;
}

static cudaStream_t makeStream() {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}
static cudaEvent_t makeEvent(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event;
  OK(cudaEventCreateWithFlags(&event, flags));
  return event;
}
static int launch(void (*kernel)(), cudaStream_t stream,
                  cudaLaunchAttribute attribute) {
  cudaLaunchConfig_t config = {1, 1, 0, stream, &attribute, 1};
  return cudaLaunchKernelEx(&config, kernel);
}
static cudaLaunchAttribute overlap() {
  cudaLaunchAttribute attribute = {
      cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  return attribute;
}
static cudaLaunchAttribute onTrigger(cudaEvent_t event, int flags = 0) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticEvent};
  attribute.val.programmaticEvent = {event, flags, 0};
  return attribute;
}
static cudaLaunchAttribute onStart(cudaEvent_t event, int flags = 0) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeLaunchCompletionEvent};
  attribute.val.launchCompletionEvent = {event, flags};
  return attribute;
}
static int run(cudaGraph_t graph) {
  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, 0));
  OK(cudaDeviceSynchronize());
  return seen;
}
static cudaGraphNode_t addKernel(cudaGraph_t graph, void (*kernel)()) {
  cudaKernelNodeParams params = {(void *)kernel, 1, 1};
  cudaGraphNode_t node;
  OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params));
  return node;
}
/// The port and the type of the only edge, as two digits.
static int getEdge(cudaGraph_t graph) {
  cudaGraphNode_t from, to;
  cudaGraphEdgeData edge = {};
  size_t count = 1;
  OK(cudaGraphGetEdges(graph, &from, &to, &edge, &count));
  return 10 * edge.from_port + edge.type;
}

CASE(in_one_stream) {
  cudaStream_t stream = makeStream();
  produce<<<1, 1, 0, stream>>>();
  SEEN(launch(consume, stream, overlap()), 0);
  OK(cudaDeviceSynchronize());
  SEEN(seen, 42);
}

CASE(through_events) {
  cudaStream_t first = makeStream(), second = makeStream();
  cudaEvent_t event = makeEvent();
  SEEN(launch(produce, first, onTrigger(event)), 0);
  OK(cudaStreamWaitEvent(second, event));
  consume<<<1, 1, 0, second>>>();
  OK(cudaStreamSynchronize(second));
  SEEN(seen, 42);
  SEEN(launch(produce, first, onStart(event)), 0);
  SEEN(cudaEventSynchronize(event), 0);
  SEEN(launch(produce, first, onTrigger(makeEvent(0))), cudaErrorNotSupported);
  SEEN(launch(produce, first, onStart(makeEvent(0))), cudaErrorNotSupported);
  SEEN(launch(produce, first, onTrigger(nullptr)),
       cudaErrorInvalidResourceHandle);
  SEEN(launch(produce, first, onStart(nullptr)),
       cudaErrorInvalidResourceHandle);
  SEEN(launch(produce, first, onTrigger(event, cudaEventRecordExternal)),
       cudaErrorIllegalState);
  SEEN(launch(produce, first, onStart(event, cudaEventRecordExternal)),
       cudaErrorIllegalState);
}

CASE(captured) {
  cudaStream_t stream = makeStream();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  produce<<<1, 1, 0, stream>>>();
  SEEN(launch(consume, stream, overlap()), 0);
  OK(cudaStreamEndCapture(stream, &graph));
  SEEN(run(graph), 42);
}

CASE(captured_event) {
  cudaStream_t first = makeStream(), second = makeStream();
  cudaEvent_t event = makeEvent(), join = makeEvent();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  SEEN(launch(produce, first, onTrigger(event)), 0);
  OK(cudaStreamWaitEvent(second, event));
  consume<<<1, 1, 0, second>>>();
  OK(cudaEventRecord(join, second));
  OK(cudaStreamWaitEvent(first, join));
  OK(cudaStreamEndCapture(first, &graph));
  SEEN(run(graph), 42);
}

CASE(edges) {
  cudaGraph_t graph, clone;
  OK(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t to = addKernel(graph, consume),
                  from = addKernel(graph, produce);
  cudaGraphEdgeData edge = {cudaGraphKernelNodePortProgrammatic, 0,
                            cudaGraphDependencyTypeProgrammatic};
  SEEN(cudaGraphAddDependencies(graph, &from, &to, &edge, 1), 0);
  SEEN(getEdge(graph), 11);
  OK(cudaGraphClone(&clone, graph));
  SEEN(getEdge(clone), 11);
  SEEN(run(graph), 42);
  cudaGraphNode_t a, b;
  size_t count = 1;
  SEEN(cudaGraphGetEdges(graph, &a, &b, nullptr, &count), cudaErrorLossyQuery);
  SEEN(cudaGraphNodeGetDependencies(to, &a, nullptr, &count),
       cudaErrorLossyQuery);
  SEEN(cudaGraphAddDependencies(graph, &from, &to, nullptr, 1), 1);
  SEEN(cudaGraphRemoveDependencies(graph, &from, &to, &edge, 1), 0);
}

CASE(node_with_an_edge) {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t from = addKernel(graph, produce), to;
  cudaGraphNodeParams params = {cudaGraphNodeTypeKernel};
  params.kernel.func = (void *)consume;
  params.kernel.gridDim = params.kernel.blockDim = dim3(1);
  cudaGraphEdgeData edge = {cudaGraphKernelNodePortLaunchCompletion, 0,
                            cudaGraphDependencyTypeProgrammatic};
  SEEN(cudaGraphAddNode(&to, graph, &from, &edge, 1, &params), 0);
  SEEN(getEdge(graph), 21);
  SEEN(run(graph), 42);
  SEEN(cudaGraphRemoveDependencies(graph, &from, &to, nullptr, 1), 0);
}

static int connect(bool fromKernel, bool toKernel, cudaGraphEdgeData edge) {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t from, to;
  OK(cudaGraphAddEmptyNode(&from, graph, nullptr, 0));
  OK(cudaGraphAddEmptyNode(&to, graph, nullptr, 0));
  if (fromKernel)
    from = addKernel(graph, produce);
  if (toKernel)
    to = addKernel(graph, consume);
  return cudaGraphAddDependencies(graph, &from, &to, &edge, 1);
}

CASE(kinds_of_edge) {
  // The edges that are taken, each as the four digits of the loops.
  std::string taken;
  for (bool fromKernel : {false, true})
    for (bool toKernel : {false, true})
      for (unsigned char port = 0; port < 4; port++)
        for (unsigned char type = 0; type < 3; type++)
          if (!connect(fromKernel, toKernel, {port, 0, type}))
            taken += {char('0' + fromKernel), char('0' + toKernel),
                      char('0' + port), char('0' + type), ' '};
  SEEN(taken == "0000 0100 1000 1020 1100 1111 1120 1121 ", true);
  SEEN(connect(true, true, {0, 1, 0}), 1);
  SEEN(connect(true, true, {0, 0, 0, {1}}), 1);
}
