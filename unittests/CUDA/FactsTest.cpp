//===- FactsTest.cpp - Launches that break what code relies on ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fixture.h"

#include <array>
#include <latch>

namespace {

const std::string kModule = kHeader + R"(
.const .s32 steps[2] = {3, 4};
.visible .entry step(.param .u64 out) {
  .reg .u64 %out;
  .reg .u32 %x, %y;
  ld.param.u64 %out, [out];
  ld.const.u32 %x, [steps];
  ld.const.u32 %y, [steps+4];
  mad.lo.u32 %x, %x, 10, %y;
  st.global.u32 [%out], %x;
}
.visible .entry fetch(.param .u64 out, .param .u64 texture, .param .u32 wanted) {
  .reg .pred %p;
  .reg .u64 %out, %texture;
  .reg .u32 %r<4>;
  ld.param.u64 %out, [out];
  ld.param.u64 %texture, [texture];
  ld.param.u32 %r0, [wanted];
  setp.ne.u32 %p, %r0, 0;
  @%p tex.1d.v4.u32.s32 {%r0, %r1, %r2, %r3}, [%texture, {1}];
  st.global.u32 [%out], %r0;
})";

class FactsTest : public ContextTest {
protected:
  void SetUp() override {
    ContextTest::SetUp();
    ASSERT_OK(cuModuleLoadData(&module, kModule.c_str()));
  }

  /// A large launch of so small a kernel gets full code. Its threads all do the
  /// same.
  void run(const char *name, void **params) {
    CUfunction function = nullptr;
    ASSERT_OK(cuModuleGetFunction(&function, module, name));
    ASSERT_OK(cuLaunchKernel(function, 256, 1, 1, 256, 1, 1, 0, stream, params,
                             nullptr));
  }

  CUmodule module = nullptr;
};

TEST_F(FactsTest, ALaunchSeesTheConstantsOfItsTurnInTheStream) {
  constexpr unsigned kLaunches = 5;
  CUdeviceptr steps = 0, results = 0;
  ASSERT_OK(cuModuleGetGlobal(&steps, nullptr, module, "steps"));
  ASSERT_OK(cuMemAlloc(&results, kLaunches * sizeof(unsigned)));
  std::latch gate(1);
  ASSERT_OK(cuLaunchHostFunc(
      stream, [](void *latch) { static_cast<std::latch *>(latch)->wait(); },
      &gate));
  for (unsigned index = 0; index < kLaunches; ++index) {
    CUdeviceptr out = results + (index * sizeof(unsigned));
    void *params[] = {&out};
    run("step", params);
    EXPECT_EQ(cuMemsetD32Async(steps + (index % 2 * sizeof(unsigned)),
                               5 + index, 1, stream),
              CUDA_SUCCESS);
  }
  gate.count_down();
  std::array<unsigned, kLaunches> seen = {};
  ASSERT_OK(cuMemcpyDtoH(seen.data(), results, sizeof(seen)));
  EXPECT_EQ(seen, std::to_array({34U, 54U, 56U, 76U, 78U}));
}

TEST_F(FactsTest, OneKernelReadsTexturesOfManyFormats) {
  const std::array<uint8_t, 32> bytes = {0, 0x81, 2, 3, 4,  5,
                                         6, 7,    8, 9, 10, 11};
  CUdeviceptr texels = 0;
  ASSERT_OK(cuMemAlloc(&texels, sizeof(bytes)));
  ASSERT_OK(cuMemcpyHtoD(texels, bytes.data(), sizeof(bytes)));
  const std::tuple<CUarray_format, unsigned, unsigned> cases[] = {
      {CU_AD_FORMAT_UNSIGNED_INT8, 1, 0x81},
      {CU_AD_FORMAT_SIGNED_INT8, 1, 0xffffff81},
      {CU_AD_FORMAT_UNSIGNED_INT16, 1, 0x0302},
      {CU_AD_FORMAT_UNSIGNED_INT32, 2, 0x0b0a0908},
      {CU_AD_FORMAT_UNSIGNED_INT8, 4, 4},
      {CU_AD_FORMAT_UNSIGNED_INT16, 2, 0x0504},
      {CU_AD_FORMAT_UNSIGNED_INT8, 1, 0x81}};
  for (auto [format, channels, expected] : cases) {
    CUDA_RESOURCE_DESC resource = {};
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {texels, format, channels, sizeof(bytes)};
    CUDA_TEXTURE_DESC sampling = {};
    sampling.flags = CU_TRSF_READ_AS_INTEGER;
    CUtexObject texture = 0;
    ASSERT_OK(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
    unsigned wanted = 1;
    void *params[] = {&number, &texture, &wanted};
    run("fetch", params);
    ASSERT_OK(cuTexObjectDestroy(texture));
    EXPECT_EQ(read(number), expected);
  }
}

TEST_F(FactsTest, AHandleThatIsNotUsedMayBeAnything) {
  CUtexObject texture = 64;
  unsigned wanted = 0;
  void *params[] = {&number, &texture, &wanted};
  run("fetch", params);
  EXPECT_EQ(read(number), 0U);
}

} // namespace
