//===- SplitModuleTest.cpp - Tests of parsing kernel by kernel ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/SplitModule.h"
#include "ptxjit/Frontend/Fingerprint.h"

#include <gtest/gtest.h>

namespace ptxjit {
namespace {

using Names = std::vector<std::string>;

std::shared_ptr<SplitModule> split(const std::string &text) {
  return llvm::cantFail(SplitModule::parse(
      ".version 7.8 .target sm_80 .address_size 64\n" + text, "k.ptx", {}));
}

Names getParsed(const ParsedModule &module) {
  Names names;
  for (const KernelInfo &kernel : module.info.kernels)
    names.push_back(kernel.name);
  return names;
}

TEST(SplitModuleTest, OnlyTheKernelThatIsAskedForIsParsed) {
  auto module = split(R"(
    .visible .entry a() { { .reg .u32 x; } // }
      /* } */ .pragma "}"; }
    .global .u32 table[2] = {1, 2};
    .entry b(.param .u64 .ptr .global p) { ret; } .entry c() {})");
  EXPECT_EQ(module->getKernelNames(),
            std::vector<std::string_view>({"a", "b", "c"}));
  EXPECT_EQ(getParsed(*module->getRest()), Names());
  EXPECT_EQ(module->getRest()->info.variables.size(), 1U);
  SplitModule::Parse part = llvm::cantFail(module->parseKernel("b"));
  EXPECT_EQ(getParsed(*part), Names({"b"}));
  EXPECT_EQ(findFunctionLines(*part, part->info.kernels[0]),
            std::vector<uint32_t>({6}));
}

TEST(SplitModuleTest, PlacesAreRightWhereverTheTextFalls) {
  for (size_t blanks = 0; blanks < 130; ++blanks) {
    auto module = split(std::string(blanks, ' ') +
                        ".entry a() {\n/*}\n*/ } .entry b() { 1234; }");
    EXPECT_EQ(getParsed(*llvm::cantFail(module->parseKernel("a"))),
              Names({"a"}));
    std::string error = toString(module->parseKernel("b").takeError());
    EXPECT_TRUE(error.starts_with("k.ptx:4:19: error")) << error;
  }
}

TEST(SplitModuleTest, AKernelThatAddsToTheModuleIsParsedAtOnce) {
  auto module = split(R"(
    .entry a() { .global .u32 own; }
    .entry b() { .const .u32 own = 1; }
    .entry c() { .shared .u32 own; })");
  EXPECT_EQ(getParsed(*module->getRest()), Names({"a", "b"}));
}

TEST(SplitModuleTest, APrototypeIsNoKernel) {
  auto module = split(".entry a() .global .u32 x[1] = {1}; .entry b() {}");
  EXPECT_EQ(module->getKernelNames(), std::vector<std::string_view>({"b"}));
  EXPECT_EQ(module->getRest()->info.variables.size(), 1U);
}

TEST(SplitModuleTest, AnIndirectCallSeesWhatOtherKernelsTakeTheAddressOf) {
  auto module = split(R"(
    .func f() {}
    .func g() {}
    .entry takesF() { .reg .u64 p; mov.u64 p, f; }
    .entry takesG() { .reg .u64 p; mov.u64 p, g; }
    .entry calls() { .reg .u64 p; any: .callprototype _ (); call p, any; })");
  SplitModule::Parse part = llvm::cantFail(module->parseKernel("takesG"));
  SplitModule::Parse whole = llvm::cantFail(module->parseKernel("calls"));
  ASSERT_EQ(getParsed(*whole), Names({"takesF", "takesG", "calls"}));
  // This covers the address of `g`.
  EXPECT_EQ(fingerprintKernel(*part, part->info.kernels[0]),
            fingerprintKernel(*whole, whole->info.kernels[1]));
}

TEST(SplitModuleTest, TheDeviceRuntimeSeesWhatOtherKernelsTakeTheAddressOf) {
  auto module = split(R"(
    .extern .func (.param .b32 r) cudaFuncGetAttributes(.param .b64 to,
                                                        .param .b64 kernel);
    .entry takes() { .reg .u64 p; mov.u64 p, takes; }
    .entry asks() { .reg .u64 p; call (_), cudaFuncGetAttributes, (p, p); })");
  SplitModule::Parse part = llvm::cantFail(module->parseKernel("takes"));
  SplitModule::Parse whole = llvm::cantFail(module->parseKernel("asks"));
  ASSERT_EQ(getParsed(*whole), Names({"takes", "asks"}));
  EXPECT_NE(whole->info.kernels[0].address, 0U);
  EXPECT_EQ(whole->info.kernels[0].address, part->info.kernels[0].address);
}

TEST(SplitModuleTest, AKernelMayBeNamedElsewhere) {
  auto module = split(".entry a() {} .global .u64 address = a;");
  EXPECT_EQ(getParsed(*llvm::cantFail(module->parseKernel("a"))), Names({"a"}));
}

} // namespace
} // namespace ptxjit
