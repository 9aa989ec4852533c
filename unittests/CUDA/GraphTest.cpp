//===- GraphTest.cpp - Graphs, capture and the order of streams -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fixture.h"

#include <atomic>
#include <fstream>
#include <thread>

namespace {

class GraphTest : public ContextTest {
protected:
  void SetUp() override {
    ContextTest::SetUp();
    CUmodule module = nullptr;
    ASSERT_OK(cuModuleLoadData(&module, kAppend.c_str()));
    ASSERT_OK(cuModuleGetFunction(&append, module, "append"));
  }
  void TearDown() override {
    cuGraphDestroy(graph);
    ContextTest::TearDown();
  }

  CUgraphNode addDigit(unsigned digit) {
    void *arguments[] = {&number, &digit};
    CUDA_KERNEL_NODE_PARAMS params = {
        append, 1, 1, 1, 1, 1, 1, 0, arguments, nullptr, nullptr, nullptr};
    CUgraphNode node = nullptr;
    EXPECT_EQ(cuGraphAddKernelNode(&node, graph, nullptr, 0, &params),
              CUDA_SUCCESS);
    return node;
  }

  /// Keeps `stream` busy until `released` is set.
  void block() {
    auto wait = [](void *flag) {
      while (!*static_cast<std::atomic<bool> *>(flag))
        std::this_thread::yield();
    };
    ASSERT_OK(cuLaunchHostFunc(stream, wait, &released));
  }

  CUfunction append = nullptr;
  CUgraph graph = nullptr;
  CUgraphExec exec = nullptr;
  std::atomic<bool> released = false;
};

TEST_F(GraphTest, AVerboseDrawingHasTheShapesOfKernels) {
  ASSERT_OK(cuGraphCreate(&graph, 0));
  addDigit(1);
  std::string path = testing::TempDir() + "graph.dot", text;
  for (unsigned isVerbose : {0, 1}) {
    ASSERT_OK(cuGraphDebugDotPrint(graph, path.c_str(), isVerbose));
    std::getline(std::ifstream(path), text, '\0');
    EXPECT_NE(text.find("append"), text.npos);
    EXPECT_EQ(text.find("block") != text.npos, isVerbose);
  }
}

TEST_F(GraphTest, NodesRunAfterTheirDependencies) {
  ASSERT_OK(cuGraphCreate(&graph, 0));
  CUgraphNode nodes[] = {addDigit(3), addDigit(2), addDigit(1)};
  ASSERT_OK(cuGraphAddDependencies(graph, nodes + 1, nodes, nullptr, 2));
  ASSERT_OK(cuGraphInstantiateWithFlags(&exec, graph, 0));
  ASSERT_OK(cuGraphLaunch(exec, stream));
  ASSERT_OK(cuGraphNodeSetEnabled(exec, nodes[1], 0));
  ASSERT_OK(cuGraphLaunch(exec, stream));
  EXPECT_EQ(read(number), 12313U);
}

TEST_F(GraphTest, LaunchWaitsForTheLastOneInAnotherStream) {
  CUstream other = nullptr;
  ASSERT_OK(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
  ASSERT_OK(cuGraphCreate(&graph, 0));
  addDigit(1);
  ASSERT_OK(cuGraphInstantiateWithFlags(&exec, graph, 0));
  block();
  EXPECT_EQ(cuGraphLaunch(exec, stream), CUDA_SUCCESS);
  EXPECT_EQ(cuGraphLaunch(exec, other), CUDA_SUCCESS);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_EQ(cuStreamQuery(other), CUDA_ERROR_NOT_READY);
  released = true;
  ASSERT_OK(cuStreamSynchronize(other));
  EXPECT_EQ(read(number), 11U);
}

TEST_F(GraphTest, CapturedCopyReadsPageableMemoryWhenItRuns) {
  unsigned value = 0;
  auto increment = [](void *place) { ++*static_cast<unsigned *>(place); };
  ASSERT_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  ASSERT_OK(cuLaunchHostFunc(stream, increment, &value));
  ASSERT_OK(cuMemcpyHtoDAsync(number, &value, sizeof(value), stream));
  ASSERT_OK(launch(append, number, 7, stream));
  ASSERT_OK(cuStreamEndCapture(stream, &graph));
  EXPECT_EQ(read(number), 0U);
  ASSERT_OK(cuGraphInstantiateWithFlags(&exec, graph, 0));
  ASSERT_OK(cuGraphLaunch(exec, stream));
  ASSERT_OK(cuGraphLaunch(exec, stream));
  EXPECT_EQ(read(number), 27U);
}

TEST_F(GraphTest, WaitingBreaksACapture) {
  ASSERT_OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(cuStreamEndCapture(stream, &graph),
            CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  ASSERT_OK(launch(append, number, 5, stream));
  EXPECT_EQ(read(number), 5U);
}

TEST_F(GraphTest, FreedMemoryLastsUntilItsStreamGetsThere) {
  CUdeviceptr scratch = 0;
  ASSERT_OK(cuMemAllocAsync(&scratch, sizeof(unsigned), stream));
  ASSERT_OK(cuMemsetD32Async(scratch, 0, 1, stream));
  block();
  EXPECT_EQ(launch(append, scratch, 4, stream), CUDA_SUCCESS);
  EXPECT_EQ(cuMemcpyDtoDAsync(number, scratch, sizeof(unsigned), stream),
            CUDA_SUCCESS);
  EXPECT_EQ(cuMemFreeAsync(scratch, stream), CUDA_SUCCESS);
  EXPECT_EQ(cuMemFreeAsync(scratch, stream), CUDA_ERROR_INVALID_VALUE);
  released = true;
  EXPECT_EQ(read(number), 4U);
}

TEST_F(GraphTest, HostFunctionCannotWaitForItself) {
  struct Call {
    CUstream stream;
    CUresult result;
  } call = {stream, CUDA_SUCCESS};
  auto synchronize = [](void *place) {
    Call &inner = *static_cast<Call *>(place);
    inner.result = cuStreamSynchronize(inner.stream);
  };
  ASSERT_OK(cuLaunchHostFunc(stream, synchronize, &call));
  ASSERT_OK(cuStreamSynchronize(stream));
  EXPECT_EQ(call.result, CUDA_ERROR_NOT_PERMITTED);
}

TEST_F(GraphTest, CallbackHearsOfAFault) {
  CUresult status = CUDA_SUCCESS;
  auto keep = [](CUstream, CUresult result, void *place) {
    *static_cast<CUresult *>(place) = result;
  };
  block();
  EXPECT_EQ(launch(append, /*address=*/0, 1, stream), CUDA_SUCCESS);
  EXPECT_EQ(cuStreamAddCallback(stream, keep, &status, 0), CUDA_SUCCESS);
  released = true;
  EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(status, CUDA_ERROR_ILLEGAL_ADDRESS);
}

} // namespace
