//===- SpecializationTest.cpp - Which code serves a launch ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Kernels/Specialization.h"
#include "ptxjit/Frontend/Parse.h"

#include <gtest/gtest.h>

namespace ptxjit::runtime {
namespace {

using Multiples = std::vector<unsigned>;
const LaunchConfig kSmall = {{4, 1, 1}, {256, 1, 1}};
const LaunchConfig kLarge = {{4096, 1, 1}, {256, 1, 1}};

/// For a kernel that takes three sizes, a float and a pointer.
class SpecializationTest : public testing::Test {
protected:
  SpecializationTest() {
    info.params = {{"a", ".u32", 0, 4},
                   {"b", ".u32", 4, 4},
                   {"c", ".u32", 8, 4},
                   {"x", ".f32", 12, 4},
                   {"p", ".u64", 16, 8}};
  }

  const Specialization &choose(const LaunchConfig &config, uint32_t a,
                               uint32_t b = 1, uint32_t c = 1,
                               bool mayBeQuick = true) {
    std::array<uint32_t, 6> words = {a, b, c, 0x40000000, pointer, 0x7f00};
    return specializer.choose(
        config, {reinterpret_cast<const char *>(words.data()), sizeof(words)},
        mayBeQuick, memory);
  }

  MemoryFacts memory;
  uint32_t pointer = 0x1004;
  KernelInfo info;
  Specializer specializer{info};
};

TEST_F(SpecializationTest, SmallLaunchesGetTheFirstTierUntilItIsHot) {
  const Specialization &first = choose(kSmall, 1024);
  EXPECT_TRUE(first.quick);
  EXPECT_EQ(first.multiples, Multiples());
  EXPECT_EQ(&choose(kSmall, 7), &first);
  first.nanoseconds =
      std::chrono::nanoseconds(Specializer::kMaxQuickTime).count();
  EXPECT_FALSE(choose(kSmall, 1024).quick);
}

TEST_F(SpecializationTest, TheFirstTierCanBeRefused) {
  EXPECT_FALSE(choose(kSmall, 1024, 1, 1, /*mayBeQuick=*/false).quick);
}

TEST_F(SpecializationTest, OnlyRoundSizesAreReliedOn) {
  EXPECT_EQ(choose(kLarge, 0, 1000, 1 << 20).multiples, Multiples({1, 8, 128}));
}

TEST_F(SpecializationTest, AlignedPointersAreReliedOn) {
  pointer = 0x1000;
  EXPECT_EQ(choose(kLarge, 1).multiples, Multiples({1, 1, 1, 1, 64}));
  pointer = 0x1020;
  EXPECT_EQ(choose(kLarge, 1).multiples, Multiples());
}

TEST_F(SpecializationTest, TheFirstTierReliesOnPointersAlone) {
  pointer = 0x1000;
  const Specialization &first = choose(kSmall, 1024);
  EXPECT_EQ(first.multiples, Multiples({1, 1, 1, 1, 16}));
  pointer = 0x1010;
  EXPECT_EQ(&choose(kSmall, 7), &first);
  pointer = 0x1004;
  EXPECT_TRUE(choose(kSmall, 7).quick);
  EXPECT_EQ(choose(kSmall, 7).multiples, Multiples());
}

TEST_F(SpecializationTest, CodeServesEveryLaunchThatFitsIt) {
  const Specialization &code = choose(kLarge, 96);
  EXPECT_EQ(&choose(kLarge, 4096), &code);
  EXPECT_EQ(&choose(kSmall, 32), &code);
  EXPECT_TRUE(choose(kSmall, 33).quick);
}

TEST_F(SpecializationTest, FailedGuessesAreDropped) {
  choose(kLarge, 128, 128, 128);
  EXPECT_EQ(choose(kLarge, 128, 144, 128).multiples, Multiples({128, 1, 128}));
  const Specialization &general = choose(kLarge, 129, 128, 128);
  EXPECT_EQ(general.multiples, Multiples());
  EXPECT_EQ(&choose(kLarge, 1, 2, 3), &general);
}

TEST_F(SpecializationTest, FactorsAreGuessedOnce) {
  info.factorWords = {1, 2};
  const Specialization &code = choose(kLarge, 128, 12, 0x9e3779b9);
  EXPECT_EQ(code.values, std::vector({-1, 12}));
  EXPECT_EQ(&choose(kLarge, 256, 12, 7), &code);
  const Specialization &general = choose(kLarge, 128, 13);
  EXPECT_EQ(general.values, std::vector<int>());
  EXPECT_EQ(general.multiples, Multiples({128}));
}

TEST_F(SpecializationTest, ConstantsThatChangeAreDropped) {
  using Constants = std::vector<KnownConstant>;
  info.factorWords = {0};
  memory.constants = {{0, 1}, {4, 2}, {8, 3}};
  EXPECT_EQ(choose(kSmall, 5).memory.constants, Constants());
  EXPECT_EQ(choose(kLarge, 5).memory.constants, memory.constants);
  memory.constants[1].value = 7;
  const Specialization &second = choose(kLarge, 5);
  EXPECT_EQ(second.memory.constants, Constants({{0, 1}, {8, 3}}));
  EXPECT_EQ(second.values, std::vector({5}));
  memory.constants[1].value = 8;
  EXPECT_EQ(&choose(kLarge, 5), &second);
  memory.constants[0].value = 7;
  EXPECT_EQ(choose(kLarge, 5).memory.constants, Constants());
}

TEST_F(SpecializationTest, ManyTextureFormatsShareGeneralCode) {
  auto chooseFor = [&](int32_t format) -> const Specialization & {
    memory.textures = {{.format = {format}}};
    return choose(kLarge, 1);
  };
  const Specialization &first = chooseFor(1);
  for (size_t format = 1; format <= Specializer::kMaxFormats; ++format) {
    const Specialization &code = chooseFor(format);
    EXPECT_EQ(code.memory.textures, memory.textures);
  }
  const Specialization &general = chooseFor(98);
  EXPECT_TRUE(general.memory.empty());
  EXPECT_EQ(&chooseFor(99), &general);
  EXPECT_EQ(&chooseFor(1), &first);
}

TEST(InputsTest, OnlyIntegersAtFixedPlacesCount) {
  ParsedModule module = llvm::cantFail(parseModule(R"(
    .version 7.8
    .target sm_80
    .address_size 64
    .const .align 8 .u32 unused[2], table[8];
    .entry k() {
      .reg .u32 %x, %y;
      .reg .f32 %f;
      ld.const.v2.u32 {%x, %y}, [table+16];
      ld.const.u32 %x, [table];
      ld.const.u32 %x, [table+16];
      ld.const.f32 %f, [table+4];
      ld.const.u32 %x, [table+32];
      ld.const.u32 %x, [%y+8];
    })",
                                                   "k.ptx"));
  EXPECT_EQ(module.info.kernels[0].constantOffsets,
            std::vector<uint32_t>({8, 24, 28}));
}

TEST(FactorTest, OnlyWhatScalesAnotherIntegerCounts) {
  ParsedModule module = llvm::cantFail(parseModule(R"(
    .version 7.8
    .target sm_80
    .address_size 64
    .entry k(.param .u32 count, .param .u32 divisor, .param .f32 scale,
             .param .align 8 .b8 shape[16]) {
      .reg .u32 %t, %x;
      .reg .u64 %wide;
      .reg .f32 %f;
      mov.u32 %t, %tid.x;
      ld.param.u32 %x, [count];
      mul.wide.u32 %wide, %x, 4;
      div.u32 %t, %x, %t;
      ld.param.u32 %x, [divisor];
      rem.u32 %t, %t, %x;
      ld.param.f32 %f, [scale];
      mul.f32 %f, %f, %f;
      ld.param.u64 %wide, [shape+8];
      cvt.u32.u64 %x, %wide;
      mad.lo.u32 %t, %x, %t, %t;
    })",
                                                   "k.ptx"));
  EXPECT_EQ(module.info.kernels[0].factorWords,
            std::vector<uint32_t>({1, 6, 7}));
}

TEST_F(SpecializationTest, ManyBlockShapesShareGeneralCode) {
  for (uint32_t x = 1; x <= Specializer::kMaxShapes; ++x)
    EXPECT_EQ(choose({{1, 1, 1}, {x, 1, 1}}, 1).shape[0], x);
  EXPECT_EQ(choose({{1, 1, 1}, {99, 1, 1}}, 1).shape, BlockShape({0, 1, 1}));
  EXPECT_EQ(choose({{1, 1, 1}, {9, 9, 1}}, 1).shape, BlockShape());
}

} // namespace
} // namespace ptxjit::runtime
