// flags: -lcuda
// What ordinary mistakes with copies, memory, captures and graphs give.
#include "parts/hold.h"
#include <sys/mman.h>

__device__ char table[1024];
__global__ void nothing() {}
static cudaStream_t s, t;
static cudaEvent_t event;
static cudaGraph_t graph, other;
static cudaGraphExec_t exec;
static cudaGraphNode_t a, b;
static char *d, pageable[4096];
static const cudaMemLocation kDevice = {cudaMemLocationTypeDevice, 0};
static void setUp() {
  OK(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  OK(cudaStreamCreateWithFlags(&t, cudaStreamNonBlocking));
  OK(cudaEventCreate(&event));
  OK(cudaMalloc(&d, 65536));
}

CASE(empty_copies) {
  setUp();
  SEEN(cudaMemcpy(d, pageable, 0, cudaMemcpyKind(7)), cudaSuccess);
  SEEN(cudaMemcpyPeer(d, 0, d + 8, 9, 0), cudaSuccess);
  SEEN(cudaMemcpyToSymbol(table, pageable, 0, 2000), cudaSuccess);
  SEEN(cudaMemcpyToSymbol(table, pageable, 0, 0, cudaMemcpyDeviceToHost),
       cudaSuccess);
  SEEN(cudaMemcpyToSymbol((const void *)d, pageable, 0), cudaSuccess);
}

CASE(slices) {
  setUp();
  cudaMemcpy3DParms box = {};
  box.dstPtr = {d, 64, 64, 8}, box.srcPtr = {d + 4096, 64, 64, 8},
  box.kind = cudaMemcpyDeviceToDevice;
  box.extent = {16, 9, 2};
  SEEN(cudaMemcpy3D(&box), cudaErrorInvalidPitchValue);
  box.extent = {16, 4, 2}, box.srcPtr.ysize = 0;
  SEEN(cudaMemcpy3D(&box), cudaErrorInvalidPitchValue);
  box.extent.depth = 1;
  SEEN(cudaMemcpy3D(&box), cudaSuccess);
  auto format = cudaCreateChannelDesc<float>();
  OK(cudaMallocArray(&box.srcArray, &format, 64, 64));
  box.srcPtr = {}, box.extent = {32, 2, 1};
  SEEN(cudaMemcpy3D(&box), cudaErrorInvalidValue);
  SEEN(cudaMemcpy2DToArray(nullptr, 0, 0, pageable, 256, 16, 4,
                           cudaMemcpyHostToDevice),
       cudaErrorInvalidResourceHandle);
  SEEN(cudaMemset3D({d, 64, 64, 2}, 0, {16, 4, 1}), cudaErrorInvalidValue);
}

CASE(memory) {
  setUp();
  void *p;
  hold(s, kUntilLetGo);
  OK(cudaMallocAsync(&p, 4, s));
  OK(cudaFreeAsync(p, s));
  SEEN(cudaMemsetAsync(p, 0, 4, s), cudaErrorInvalidValue);
  letGo();
  auto page = [](int access) {
    return mmap(nullptr, 4096, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  };
  // From Linux 5.14.
  if (madvise(page(PROT_READ), 4096, MADV_POPULATE_READ) == 0) {
    SEEN(cudaHostRegister(page(PROT_READ), 4096, 0), cudaErrorInvalidValue);
    SEEN(cudaHostRegister(page(PROT_NONE), 4096, 0), cudaErrorInvalidValue);
  }
  IS(cudaHostRegister(page(PROT_READ), 4096, cudaHostRegisterReadOnly),
     cudaSuccess, "cudaHostRegister");
  SEEN(cudaHostRegister(page(PROT_READ | PROT_WRITE), 4096,
                        cudaHostRegisterIoMemory),
       cudaErrorInvalidValue);
  OK(cudaMallocManaged(&p, 4));
  SEEN(cudaMemAdvise(p, 4, cudaMemAdviseSetReadMostly, cudaMemLocation{}),
       cudaErrorInvalidValue);
  SEEN(cudaEventElapsedTime(nullptr, event, event), cudaErrorInvalidValue);
  hold(s, kBriefly);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  is("a new stack size is set while a kernel runs", letGo(), 0, "observed");
}

CASE(pools) {
  cudaMemPool_t pool;
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned,
                                 cudaMemHandleTypeNone, kDevice};
  properties.reserved[3] = 1;
  SEEN(cudaMemPoolCreate(&pool, &properties), cudaErrorInvalidValue);
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  cudaMemAccessDesc none = {kDevice, cudaMemAccessFlagsProtNone},
                    host = {{cudaMemLocationTypeHost, 0},
                            cudaMemAccessFlagsProtReadWrite};
  SEEN(cudaMemPoolSetAccess(pool, &none, 1), cudaErrorInvalidDevice);
  SEEN(cudaMemPoolSetAccess(pool, &host, 1), cudaErrorNotSupported);
}

// Each call follows a kernel and `event` in a capture of `graph`. `end` is what
// ending the capture then gives.
static void begin() {
  cudaStreamCaptureStatus status;
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  nothing<<<1, 1, 0, s>>>();
  OK(cudaEventRecord(event, s));
  OK(cudaStreamGetCaptureInfo(s, &status, nullptr, &graph));
  size_t one = 1;
  OK(cudaGraphGetNodes(graph, &a, &one));
}
#define DURING(x, want, end)                                                   \
  do {                                                                         \
    begin();                                                                   \
    SEEN(x, want);                                                             \
    is("the end after " #x, cudaStreamEndCapture(s, &other), end, "observed"); \
  } while (0)

CASE(captures) {
  setUp();
  const cudaError_t broken = cudaErrorStreamCaptureInvalidated,
                    refused = cudaErrorStreamCaptureUnsupported;
  float time;
  unsigned flags;
  cudaEvent_t plain, old;
  OK(cudaEventCreate(&plain));
  OK(cudaEventCreate(&old));
  OK(cudaEventRecord(plain, t));
  DURING(cudaFree(pageable), refused, broken);
  DURING(cudaDeviceSetLimit(cudaLimitStackSize, 2048), refused, broken);
  DURING(cudaEventElapsedTime(&time, plain, event), cudaErrorCapturedEvent,
         cudaSuccess);
  DURING(cudaStreamWaitEvent(0, event), cudaErrorStreamCaptureImplicit, broken);
  DURING(cudaEventRecord(old, s), cudaSuccess, cudaSuccess);
  DURING(cudaStreamWaitEvent(s, old), cudaErrorInvalidValue, broken);
  DURING(cudaStreamWaitEvent(s, old, cudaEventWaitExternal),
         cudaErrorInvalidValue, broken);
  DURING((cudaStreamQuery(s), cudaStreamSynchronize(s)), refused, broken);
  DURING((cudaStreamQuery(s), cudaStreamWaitEvent(t, event)),
         cudaErrorInvalidValue, broken);
  DURING(cudaGraphDestroy(graph), cudaErrorIllegalState, cudaSuccess);
  DURING(cudaGraphDestroyNode(a), cudaErrorIllegalState, cudaSuccess);
  DURING(cudaStreamBeginCaptureToGraph(t, graph, nullptr, nullptr, 0,
                                       cudaStreamCaptureModeRelaxed),
         cudaErrorIllegalState, cudaSuccess);
  OK(cudaStreamCreate(&s));
  DURING(cudaStreamGetFlags(0, &flags), cudaErrorStreamCaptureImplicit, broken);
}

CASE(graphs) {
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddEmptyNode(&a, graph, nullptr, 0));
  OK(cudaGraphAddEmptyNode(&b, graph, &a, 1));
  size_t none = 0;
  cudaGraphNode_t from, to;
  SEEN(cudaGraphGetNodes(graph, &from, &none), cudaErrorInvalidValue);
  SEEN(cudaGraphGetRootNodes(graph, &from, &none), cudaErrorInvalidValue);
  SEEN(cudaGraphGetEdges(graph, &from, &to, nullptr, &none),
       cudaErrorInvalidValue);
  SEEN(cudaGraphNodeGetDependencies(b, &from, nullptr, &none),
       cudaErrorInvalidValue);
  SEEN(cudaGraphInstantiate(&exec, graph,
                            cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                cudaGraphInstantiateFlagDeviceLaunch),
       cudaErrorInvalidValue);
  OK(cudaGraphInstantiate(&exec, graph));
  SEEN(cudaGraphExecUpdate(exec, graph, nullptr), cudaSuccess);
  cudaGraphNodeParams empty = {};
  empty.type = cudaGraphNodeTypeEmpty, empty.reserved2 = 1;
  SEEN(cudaGraphAddNode(&a, graph, nullptr, nullptr, 0, &empty),
       cudaErrorInvalidValue);

  cudaGraph_t child;
  cudaMemAllocNodeParams allocation = {
      {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, kDevice},
      nullptr,
      0,
      256};
  OK(cudaGraphCreate(&other, 0));
  OK(cudaGraphAddChildGraphNode(&b, other, nullptr, 0, graph));
  OK(cudaGraphChildGraphNodeGetGraph(b, &child));
  SEEN(cudaGraphInstantiate(&exec, child), cudaErrorNotSupported);
  SEEN(cudaGraphAddMemAllocNode(&a, child, nullptr, 0, &allocation),
       cudaErrorNotSupported);
  SEEN(cudaGraphDestroy(child), cudaErrorInvalidValue);
  allocation.poolProps.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  SEEN(cudaGraphAddMemAllocNode(&a, graph, nullptr, 0, &allocation),
       cudaErrorNotSupported);
}
