//===- DriverTest.cpp - The Driver API, from outside ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/CUDA/cuda.h"

#include <gtest/gtest.h>

#include <bit>
#include <numeric>

namespace {

constexpr const char *kModule = R"(
.version 7.0
.target sm_80
.address_size 64
.global .u32 base = 100;
.global .u64 baseAddress = generic(base);
.entry fill(.param .u64 out) {
  .reg .u32 %r<3>;
  .reg .u64 %rd<2>;
  ld.global.u64 %rd0, [baseAddress];
  ld.u32 %r0, [%rd0];
  mov.u32 %r1, %tid.x;
  add.u32 %r2, %r0, %r1;
  ld.param.u64 %rd1, [out];
  mad.wide.u32 %rd1, %r1, 4, %rd1;
  st.global.u32 [%rd1], %r2;
  ret;
}
)";

class DriverTest : public testing::Test {
protected:
  static constexpr unsigned kCount = 64;
  static constexpr size_t kBytes = kCount * sizeof(int);

  void SetUp() override {
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxCreate_v2(&context, 0, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleLoadData(&module, kModule), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleGetFunction(&function, module, "fill"), CUDA_SUCCESS);
    ASSERT_EQ(cuMemAlloc_v2(&buffer, kBytes), CUDA_SUCCESS);
  }
  void TearDown() override {
    EXPECT_EQ(cuCtxDestroy_v2(context), CUDA_SUCCESS);
  }

  CUresult launch(unsigned threads, CUdeviceptr out) {
    void *params[] = {&out};
    return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, nullptr, params,
                          nullptr);
  }

  void expectFilled(unsigned threads, int first) const {
    std::vector<int> expected(kCount);
    std::iota(expected.begin(), expected.begin() + threads, first);
    std::vector<int> actual(kCount);
    ASSERT_EQ(cuMemcpyDtoH_v2(actual.data(), buffer, kBytes), CUDA_SUCCESS);
    EXPECT_EQ(actual, expected);
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  CUdeviceptr buffer = 0;
};

TEST_F(DriverTest, LaunchesWithManyBlockShapes) {
  for (unsigned threads = 1; threads <= kCount; threads += 5) {
    ASSERT_EQ(launch(threads, buffer), CUDA_SUCCESS);
    expectFilled(threads, 100);
  }
}

TEST_F(DriverTest, HostWritesModuleVariable) {
  CUdeviceptr base = 0;
  ASSERT_EQ(cuModuleGetGlobal_v2(&base, nullptr, module, "base"), CUDA_SUCCESS);
  ASSERT_EQ(cuMemsetD32_v2(base, 7, 1), CUDA_SUCCESS);
  ASSERT_EQ(launch(kCount, buffer), CUDA_SUCCESS);
  expectFilled(kCount, 7);
}

TEST_F(DriverTest, TakesPackedArguments) {
  size_t bytes = sizeof(buffer);
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  auto launchPacked = [&] {
    return cuLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, CU_STREAM_PER_THREAD,
                          nullptr, extra);
  };
  ASSERT_EQ(launchPacked(), CUDA_SUCCESS);
  expectFilled(3, 100);
  bytes = 12;
  EXPECT_EQ(launchPacked(), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
}

TEST_F(DriverTest, QueuedLaunchOutlivesItsModule) {
  ASSERT_EQ(launch(kCount, buffer), CUDA_SUCCESS);
  ASSERT_EQ(cuModuleUnload(module), CUDA_SUCCESS);
  expectFilled(kCount, 100);
  EXPECT_EQ(launch(kCount, buffer), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(DriverTest, FaultSticksUntilTheContextIsReplaced) {
  ASSERT_EQ(launch(1, /*out=*/0), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(launch(1, buffer), CUDA_ERROR_ILLEGAL_ADDRESS);
  TearDown();
  SetUp();
  ASSERT_EQ(launch(1, buffer), CUDA_SUCCESS);
  expectFilled(1, 100);
}

TEST_F(DriverTest, FailedLoadFillsTheLog) {
  char log[256] = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER,
                            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, std::bit_cast<void *>(sizeof(log))};
  std::string text = std::string(kModule) + ".entry bad() { bra frobnicate; }";
  EXPECT_EQ(cuModuleLoadDataEx(&module, text.c_str(), 2, options, values),
            CUDA_ERROR_INVALID_PTX);
  EXPECT_NE(std::string_view(log).find("frobnicate"), std::string_view::npos);
}

TEST_F(DriverTest, ErrorsReachTheLogAndItsCallbacks) {
  std::string heard;
  CUlogsCallback hear = [](void *text, CUlogLevel, char *message, size_t size) {
    static_cast<std::string *>(text)->append(message, size);
  };
  CUlogsCallbackHandle handle = nullptr;
  CUlogIterator next = 0;
  ASSERT_EQ(cuLogsRegisterCallback(hear, &heard, &handle), CUDA_SUCCESS);
  ASSERT_EQ(cuLogsCurrent(&next, 0), CUDA_SUCCESS);
  std::string text = std::string(kModule) + ".entry bad() { bra frobnicate; }";
  EXPECT_EQ(cuModuleLoadData(&module, text.c_str()), CUDA_ERROR_INVALID_PTX);
  EXPECT_NE(heard.find("frobnicate"), heard.npos);
  EXPECT_EQ(cuLogsUnregisterCallback(handle), CUDA_SUCCESS);
  EXPECT_EQ(cuLogsUnregisterCallback(handle), CUDA_ERROR_INVALID_VALUE);

  char log[1024];
  size_t size = 4;
  EXPECT_EQ(cuLogsDumpToMemory(&next, log, &size, 0), CUDA_ERROR_INVALID_VALUE);
  size = sizeof(log);
  EXPECT_EQ(cuLogsDumpToMemory(&next, log, &size, 0), CUDA_SUCCESS);
  EXPECT_TRUE(std::string_view(log, size).starts_with(heard));
  size = sizeof(log);
  EXPECT_EQ(cuLogsDumpToMemory(&next, log, &size, 0), CUDA_SUCCESS);
  EXPECT_EQ(size, 0U);
}

TEST_F(DriverTest, RefusesMemoryThatItDoesNotOwn) {
  int host = 0;
  EXPECT_EQ(cuMemcpyHtoD_v2(buffer + kBytes, &host, sizeof(host)),
            CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemsetD32_v2(buffer, 0, kCount + 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemFree_v2(buffer), CUDA_SUCCESS);
  EXPECT_EQ(cuMemFree_v2(buffer), CUDA_ERROR_INVALID_VALUE);
}

} // namespace
