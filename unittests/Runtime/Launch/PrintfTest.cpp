//===- PrintfTest.cpp - A kernel's printf ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Launch/Printf.h"

#include "ptxjit/ABI/Kernel.h"

#include <gtest/gtest.h>

#include <cfenv>

namespace ptxjit::runtime {
namespace {

constexpr const char *kLocalMemory = "in local memory";

template <typename... Args>
std::string format(const char *pattern, Args... args) {
  std::string buffer;
  [[maybe_unused]] auto pack = [&]<typename T>(T value) {
    buffer.resize((buffer.size() + sizeof(T) - 1) / sizeof(T) * sizeof(T));
    buffer.append(reinterpret_cast<const char *>(&value), sizeof(T));
  };
  (pack(args), ...);
  std::string text;
  EXPECT_EQ(formatDevicePrintf(pattern, buffer.data(), kLocalMemory, text),
            sizeof...(args));
  return text;
}

TEST(PrintfTest, AlignsEachArgumentToItsSize) {
  EXPECT_EQ(format("%d %lld %c %.1f", -1, 1LL << 40, int{'x'}, 2.5),
            "-1 1099511627776 x 2.5");
}

TEST(PrintfTest, FlagsWidthsAndSizes) {
  EXPECT_EQ(format("%05d|%-4x|%+.2e|%hd", -42, 255, 1234.5, 0x1ffff),
            "-0042|ff  |+1.23e+03|-1");
  EXPECT_EQ(
      format("%*d|%.*s|%s", 4, 7, 2, "abc", static_cast<const char *>(nullptr)),
      "   7|ab|(null)");
}

TEST(PrintfTest, FindsAStringInTheThreadsLocalMemory) {
  uint64_t address = abi::kLocalWindow + 3;
  EXPECT_EQ(format("%s at %p", address, address),
            "local memory at 0x800000000003");
}

TEST(PrintfTest, CopiesWhatItDoesNotKnow) {
  EXPECT_EQ(format("100%% %n %5"), "100% %n %5");
  EXPECT_EQ(format("%5%|%d %y", 3), "%|3 %y");
}

TEST(PrintfTest, TakesAtMost32Arguments) {
  std::string pattern, text;
  for (int count = 0; count < 33; ++count)
    pattern += "%d";
  int zeros[33] = {};
  EXPECT_EQ(formatDevicePrintf(pattern.c_str(),
                               reinterpret_cast<const char *>(zeros),
                               kLocalMemory, text),
            32U);
  EXPECT_EQ(text, std::string(32, '0') + "%d");
}

TEST(PrintfTest, RoundsToNearestWhateverTheCallerDoes) {
  std::fesetround(FE_UPWARD);
  std::string text = format("%.1f", 0.11);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(text, "0.1");
}

} // namespace
} // namespace ptxjit::runtime
