//===- HostArraysTest.cpp - The caller's own memory -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Inspection/HostArrays.h"

#include <gtest/gtest.h>

using namespace ptxjit::runtime;

namespace {

class HostArraysTest : public testing::Test {
protected:
  HostArrays::Bytes getWords(size_t first, size_t count) const {
    return std::as_bytes(std::span(words).subspan(first, count));
  }
  const char *at(size_t index) const {
    return reinterpret_cast<const char *>(&words[index]);
  }

  std::array<const char *, 64> words = {};
  Memory memory;
};

TEST_F(HostArraysTest, JoinsOnlyThoseThatOverlap) {
  HostArrays arrays({{getWords(8, 2), getWords(2, 6), getWords(0, 4)}});
  EXPECT_EQ(arrays.findNearest(at(7))->base, at(0));
  EXPECT_EQ(arrays.findNearest(at(7))->bytes, 64U);
  EXPECT_EQ(arrays.findNearest(at(8))->base, at(8));
  EXPECT_EQ(arrays.findNearest(at(60))->base, at(8));
  EXPECT_EQ(HostArrays({}).findNearest(at(0)), nullptr);
}

TEST_F(HostArraysTest, APointerLeadsOnlyAsFarAsTheNextArray) {
  words[0] = at(10);
  HostArrays arrays({{getWords(0, 2), getWords(20, 2)}});
  EXPECT_FALSE(arrays.mayReach(at(9), memory, {}));
  EXPECT_FALSE(arrays.mayReach(at(30), memory, {}));
  EXPECT_TRUE(arrays.mayReach(at(15), memory, {}));
}

TEST_F(HostArraysTest, AFollowedPointerMayLeadToOthers) {
  words[63] = at(10);
  HostArrays arrays({{getWords(20, 2)}});
  EXPECT_TRUE(arrays.mayReach(at(10), memory, getWords(63, 1)));
  EXPECT_TRUE(arrays.mayReach(at(30), memory, getWords(63, 1)));
  EXPECT_FALSE(arrays.mayReach(at(22), memory, getWords(63, 1)));
}

} // namespace
