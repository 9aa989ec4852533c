//===- LoadingTest.cpp - Links, libraries and entry points ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fixture.h"

#include <bit>

namespace {

class LoadingTest : public ContextTest {
protected:
  /// Links `units`, and runs their kernel `k`.
  CUresult link(std::initializer_list<std::string> units) {
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER,
                              CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, std::bit_cast<void *>(sizeof(log))};
    CUlinkState state = nullptr;
    cuLinkCreate(2, options, values, &state);
    for (const std::string &unit : units) {
      std::string text = kHeader + unit;
      if (CUresult result =
              cuLinkAddData(state, CU_JIT_INPUT_PTX, text.data(), text.size(),
                            "unit", 0, nullptr, nullptr)) {
        cuLinkDestroy(state);
        return result;
      }
    }
    void *image = nullptr;
    CUresult result = cuLinkComplete(state, &image, nullptr);
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    if (!result && !cuModuleLoadData(&module, image) &&
        !cuModuleGetFunction(&kernel, module, "k"))
      result = launch(kernel, number, 0);
    cuLinkDestroy(state);
    return result;
  }

  bool logged(const char *text) const {
    return std::string_view(log).find(text) != std::string_view::npos;
  }

  char log[512] = {};
};

using LargeModuleTest = ContextTest;

TEST_F(LargeModuleTest, TextIsCheckedWhenItIsLoaded) {
  std::string text = kAppend + "/*" + std::string(2 << 20, ' ') + "*/";
  CUmodule module = nullptr;
  // The second time, the cache may know of the text.
  for (unsigned digit : {1, 2}) {
    EXPECT_EQ(cuModuleLoadData(&module,
                               (text + ".entry bad() { bra oops; }").c_str()),
              CUDA_ERROR_INVALID_PTX);
    ASSERT_OK(cuModuleLoadData(&module, (text + ".entry good() {}").c_str()));
    unsigned count = 0;
    ASSERT_OK(cuModuleGetFunctionCount(&count, module));
    EXPECT_EQ(count, 2U);
    CUfunction function = nullptr;
    EXPECT_EQ(cuModuleGetFunction(&function, module, "none"),
              CUDA_ERROR_NOT_FOUND);
    ASSERT_OK(cuModuleGetFunction(&function, module, "append"));
    ASSERT_OK(launch(function, number, digit));
  }
  EXPECT_EQ(read(number), 12U);
}

/// Stores `f() + v`.
const std::string kCaller = R"(
.visible .entry k(.param .u64 to, .param .u32 unused) {
  .reg .u64 %a;
  .reg .u32 %x, %y;
  call (%x), f;
  ld.global.u32 %y, [v];
  add.u32 %x, %x, %y;
  ld.param.u64 %a, [to];
  st.global.u32 [%a], %x;
})";
const std::string kExternF = ".extern .func (.reg .u32 r) f();\n";
const std::string kReadsV =
    " .func (.reg .u32 r) f() { ld.global.u32 r, [v]; }\n";

TEST_F(LoadingTest, PrivateNamesStayApart) {
  ASSERT_OK(link({kExternF + ".global .u32 v = 1;" + kCaller,
                  ".global .u32 v = 20; .visible" + kReadsV}));
  EXPECT_EQ(read(number), 21U);
}

TEST_F(LoadingTest, StrongDefinitionBeatsWeakOnes) {
  std::string weak = ".weak .global .u32 v = 1; .weak" + kReadsV;
  ASSERT_OK(link({weak + kCaller, ".visible .global .u32 v = 300;", weak}));
  EXPECT_EQ(read(number), 600U);
}

TEST_F(LoadingTest, UnreachedFunctionsNeedNoDefinitions) {
  ASSERT_OK(link({".global .u32 v = 2;" + kReadsV + kCaller,
                  ".extern .func g(); .visible .func h() { call g; }"}));
  EXPECT_EQ(read(number), 4U);
}

TEST_F(LoadingTest, LinkErrorsNameTheSymbol) {
  EXPECT_NE(link({kExternF + ".global .u32 v;" + kCaller}), CUDA_SUCCESS);
  EXPECT_TRUE(logged("'f' is used by 'k', but is not defined")) << log;
  EXPECT_NE(link({".visible .global .u32 v;", ".visible .global .u32 v;"}),
            CUDA_SUCCESS);
  EXPECT_TRUE(logged("'v' is also defined in unit")) << log;
  EXPECT_NE(link({".func f() {"}), CUDA_SUCCESS);
  EXPECT_TRUE(logged("unit:2:12: error: expected an instruction")) << log;
}

TEST_F(LoadingTest, InputsMayEndInNulsAndCarriageReturns) {
  ASSERT_OK(link({"// v\r.global .u32 v = 2;" + kReadsV + kCaller + '\0'}));
  EXPECT_EQ(read(number), 4U);
}

TEST_F(LoadingTest, RefusedInputsStayOutOfTheLink) {
  CUlinkState state = nullptr;
  ASSERT_OK(cuLinkCreate(0, nullptr, nullptr, &state));
  auto add = [&](const std::string &unit) {
    std::string text = kHeader + unit;
    return cuLinkAddData(state, CU_JIT_INPUT_PTX, text.data(), text.size(),
                         "unit", 0, nullptr, nullptr);
  };
  EXPECT_EQ(add(".func f() {"), CUDA_ERROR_INVALID_PTX);
  ASSERT_OK(add(".visible .entry k() {}"));
  void *image = nullptr;
  ASSERT_OK(cuLinkComplete(state, &image, nullptr));
  ASSERT_OK(cuLinkDestroy(state));
}

TEST_F(LoadingTest, EachContextHasItsOwnVariablesOfALibrary) {
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  ASSERT_OK(cuLibraryLoadData(&library, kAppend.c_str(), nullptr, nullptr, 0,
                              nullptr, nullptr, 0));
  ASSERT_OK(cuLibraryGetKernel(&kernel, library, "append"));
  auto launchAndCount = [&] {
    CUdeviceptr calls = 0;
    launch(reinterpret_cast<CUfunction>(kernel), number, 1);
    cuLibraryGetGlobal(&calls, nullptr, library, "calls");
    return read(calls);
  };
  EXPECT_EQ(launchAndCount(), 11U);
  // The third context takes over the module of the second.
  for (int round = 0; round < 2; ++round) {
    CUcontext other = nullptr;
    ASSERT_OK(cuCtxCreate_v2(&other, 0, 0));
    EXPECT_EQ(launchAndCount(), 11U);
    ASSERT_OK(cuCtxDestroy(other));
  }
  EXPECT_EQ(launchAndCount(), 12U);
  ASSERT_OK(cuLibraryUnload(library));
  EXPECT_EQ(launch(reinterpret_cast<CUfunction>(kernel), number, 1),
            CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(LoadingTest, VersionAndFlagsSelectAnEntryPoint) {
  auto find = [](const char *name, int version, cuuint64_t flags = 0) {
    void *function = nullptr;
    cuGetProcAddress(name, &function, version, flags, nullptr);
    return function;
  };
  EXPECT_EQ(find("cuCtxCreate", 3020),
            reinterpret_cast<void *>(cuCtxCreate_v2));
  EXPECT_EQ(find("cuCtxCreate", 13000),
            reinterpret_cast<void *>(cuCtxCreate_v4));
  EXPECT_EQ(find("cuCtxCreate_v2", 13000), nullptr);

  auto *getId = reinterpret_cast<decltype(&cuStreamGetId)>(find(
      "cuStreamGetId", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
  unsigned long long actual = 0;
  unsigned long long expected = 0;
  ASSERT_OK(getId(nullptr, &actual));
  ASSERT_OK(cuStreamGetId(CU_STREAM_PER_THREAD, &expected));
  EXPECT_EQ(actual, expected);
}

} // namespace
