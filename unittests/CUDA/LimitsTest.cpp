//===- LimitsTest.cpp - Old launch calls and occupancy --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/CUDA/cuda.h"

#include <gtest/gtest.h>

namespace {

/// Each thread adds `step` and the size of its dynamic shared memory to `*sum`.
constexpr const char *kModule = R"(
.version 7.0
.target sm_80
.address_size 64
.entry count(.param .u32 step, .param .u64 sum) .maxntid 512 {
  .reg .u32 %r<2>;
  .reg .u64 %rd;
  ld.param.u32 %r0, [step];
  ld.param.u64 %rd, [sum];
  mov.u32 %r1, %dynamic_smem_size;
  add.u32 %r0, %r0, %r1;
  red.global.add.u32 [%rd], %r0;
  ret;
}
.entry cooperate() {
  .reg .u32 %r;
  mov.u32 %r, %envreg2;
  ret;
}
)";

class LimitsTest : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxCreate(&context, 0, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleLoadData(&module, kModule), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleGetFunction(&function, module, "count"), CUDA_SUCCESS);
  }
  void TearDown() override { EXPECT_EQ(cuCtxDestroy(context), CUDA_SUCCESS); }

  int countBlocks(int threads, size_t sharedBytes) {
    int blocks = -1;
    EXPECT_EQ(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function,
                                                          threads, sharedBytes),
              CUDA_SUCCESS);
    return blocks;
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction function = nullptr;
};

TEST_F(LimitsTest, OldCallsKeepTheirSetupBetweenLaunches) {
  unsigned sum = 0;
  unsigned *address = &sum;
  ASSERT_EQ(cuFuncSetBlockShape(function, 5, 2, 1), CUDA_SUCCESS);
  ASSERT_EQ(cuParamSeti(function, 0, 1), CUDA_SUCCESS);
  ASSERT_EQ(cuParamSetv(function, 8, static_cast<void *>(&address), 8),
            CUDA_SUCCESS);
  ASSERT_EQ(cuParamSetSize(function, 16), CUDA_SUCCESS);
  ASSERT_EQ(cuLaunchGrid(function, 3, 2), CUDA_SUCCESS);
  ASSERT_EQ(cuFuncSetSharedSize(function, 100), CUDA_SUCCESS);
  ASSERT_EQ(cuLaunch(function), CUDA_SUCCESS);
  ASSERT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  EXPECT_EQ(sum, (60 * 1) + (10 * 101));
}

TEST_F(LimitsTest, ACooperativeLaunchLeavesItsBarrierToTheStream) {
  std::string text = std::string(kModule) + R"(
.entry where(.param .u64 out) {
  .reg .u32 %r<2>;
  .reg .u64 %rd;
  ld.param.u64 %rd, [out];
  mov.u32 %r0, %envreg1;
  mov.u32 %r1, %envreg2;
  st.v2.u32 [%rd], {%r1, %r0};
})";
  ASSERT_EQ(cuModuleLoadData(&module, text.c_str()), CUDA_SUCCESS);
  ASSERT_EQ(cuModuleGetFunction(&function, module, "where"), CUDA_SUCCESS);
  uint64_t barrier = 0, *address = &barrier;
  void *params[] = {static_cast<void *>(&address)};
  auto hasBarrier = [&](CUstream stream) {
    EXPECT_EQ(
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, params, nullptr),
        CUDA_SUCCESS);
    EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
    return barrier != 0;
  };
  EXPECT_FALSE(hasBarrier(CU_STREAM_LEGACY));
  ASSERT_EQ(cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0,
                                      CU_STREAM_LEGACY, params),
            CUDA_SUCCESS);
  EXPECT_FALSE(hasBarrier(CU_STREAM_PER_THREAD));
  EXPECT_TRUE(hasBarrier(CU_STREAM_LEGACY));
}

TEST_F(LimitsTest, OldCallsRefuseWhatDoesNotFit) {
  EXPECT_EQ(cuFuncSetBlockShape(function, 1, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuParamSeti(function, -4, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuParamSeti(function, 1 << 20, 0), CUDA_ERROR_INVALID_VALUE);
  ASSERT_EQ(cuParamSetSize(function, 24), CUDA_SUCCESS);
  EXPECT_EQ(cuLaunch(function), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
}

TEST_F(LimitsTest, OccupancyFollowsTheScarcestResource) {
  EXPECT_EQ(countBlocks(32, 0), 32);
  EXPECT_EQ(countBlocks(256, 0), 8);
  // 164 KB hold four of these, each with the system's 1 KB, and not five.
  EXPECT_EQ(countBlocks(32, 32 << 10), 4);
  EXPECT_EQ(countBlocks(513, 0), 0);

  size_t bytes = 0;
  ASSERT_EQ(cuOccupancyAvailableDynamicSMemPerBlock(&bytes, function, 4, 32),
            CUDA_SUCCESS);
  EXPECT_EQ(bytes, 40 << 10);

  int grid = 0, block = 0;
  ASSERT_EQ(
      cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 0),
      CUDA_SUCCESS);
  EXPECT_EQ(block, 512);
}

TEST_F(LimitsTest, AGridThatMeetsIsAdvisedOneBlockForEachWorker) {
  ASSERT_EQ(cuModuleGetFunction(&function, module, "cooperate"), CUDA_SUCCESS);
  int workers = 0;
  ASSERT_EQ(cuDeviceGetAttribute(&workers,
                                 CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0),
            CUDA_SUCCESS);
  auto launch = [&](unsigned blocks) {
    return cuLaunchCooperativeKernel(function, blocks, 1, 1, 256, 1, 1, 0,
                                     nullptr, nullptr);
  };
  // A program that has not asked may have as many as fit on the GPU.
  EXPECT_EQ(launch(8 * workers), CUDA_SUCCESS);
  EXPECT_EQ(launch(8 * workers + 1), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);

  EXPECT_EQ(countBlocks(256, 0), 1);
  EXPECT_EQ(countBlocks(2048, 0), 0);
  EXPECT_EQ(launch(workers), CUDA_SUCCESS);
  EXPECT_EQ(launch(workers + 1), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
}

} // namespace
