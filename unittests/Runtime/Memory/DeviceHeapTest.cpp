//===- DeviceHeapTest.cpp - The heap behind a kernel's malloc -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Memory/DeviceHeap.h"

#include <gtest/gtest.h>

namespace ptxjit::runtime {
namespace {

TEST(DeviceHeapTest, AlignsAndGivesThePaddingBack) {
  DeviceHeap heap;
  std::vector<char *> blocks;
  for (size_t alignment = 1; alignment <= size_t{1} << 20; alignment *= 2) {
    char *block = blocks.emplace_back(heap.allocate(100, alignment));
    ASSERT_TRUE(block);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % alignment, 0U);
  }
  for (char *block : blocks)
    EXPECT_TRUE(heap.free(block));
  EXPECT_TRUE(heap.allocate(heap.getSize(), 4096));
}

TEST(DeviceHeapTest, RefusesAlignmentsThatItCannotMeet) {
  DeviceHeap heap;
  for (size_t alignment : {size_t{0}, size_t{48}, size_t{1} << 63})
    EXPECT_FALSE(heap.allocate(1, alignment)) << alignment;
}

TEST(DeviceHeapTest, EmptyBlocksAreDistinct) {
  DeviceHeap heap;
  char *first = heap.allocate(0), *second = heap.allocate(0);
  EXPECT_NE(first, second);
  EXPECT_TRUE(heap.free(first));
  EXPECT_TRUE(heap.free(second));
}

} // namespace
} // namespace ptxjit::runtime
