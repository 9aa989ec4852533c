//===- ParamsTest.cpp - Laying out a kernel's arguments -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Kernels/Params.h"

#include <gtest/gtest.h>

namespace ptxjit::runtime {

namespace {

/// For a kernel that takes a byte and a word. Gives the window or the error.
std::string pack(std::vector<std::string> arguments) {
  KernelInfo kernel;
  kernel.name = "k";
  kernel.params = {{"a", ".u8", 0, 1}, {"b", ".u32", 4, 4}};
  kernel.paramBytes = 8;
  Result<std::vector<char>> window =
      packParams(kernel, arguments.size(), [&](size_t index) {
        return std::as_bytes(std::span(arguments[index]));
      });
  return window ? std::string(window->begin(), window->end())
                : window.takeError().message;
}

TEST(ParamsTest, PaddingIsZero) {
  EXPECT_EQ(pack({"a", "bcde"}), std::string("a\0\0\0bcde", 8));
}

TEST(ParamsTest, ArgumentsMustMatchTheParameters) {
  EXPECT_EQ(pack({"a"}), "kernel 'k' takes 2 arguments, not 1");
  EXPECT_EQ(pack({"a", "bc"}),
            "argument 1 of kernel 'k' (.u32 b) must have 4 bytes, not 2");
}

} // namespace

} // namespace ptxjit::runtime
