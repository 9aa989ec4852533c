//===- MemoryTest.cpp - Device memory and the kernels' heap ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Memory/Memory.h"

#include "Runtime/Memory/Arena.h"
#include "Runtime/Memory/DeviceHeap.h"

#include <gtest/gtest.h>

#include <random>

namespace ptxjit::runtime {
namespace {

char *allocate(Memory &memory, size_t bytes) {
  Result<char *> result = memory.allocate(bytes, MemoryKind::Device, nullptr);
  return result ? *result : nullptr;
}

TEST(MemoryTest, TracksAllocationsToTheByte) {
  Memory memory;
  char *base = allocate(memory, 100);
  EXPECT_EQ(memory.find(base + 99).value_or(Allocation()).base, base);
  EXPECT_FALSE(memory.find(base + 100));
  EXPECT_FALSE(memory.find(base - 1));
  EXPECT_EQ(memory.free(base + 1).code, ErrorCode::InvalidValue);
  EXPECT_FALSE(memory.free(base));
  EXPECT_EQ(memory.free(base).code, ErrorCode::InvalidValue);
  EXPECT_EQ(memory.getFreeBytes(), memory.getTotalBytes());
}

TEST(MemoryTest, TheOnlyLargeArrayStartsOnAPage) {
  Memory memory;
  allocate(memory, 8);
  for (int round = 0; round < 2; ++round) {
    char *base = allocate(memory, 1 << 20);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(base) % 4096, 0U);
    EXPECT_FALSE(memory.free(base));
  }
}

TEST(MemoryTest, LargeArraysStartInDifferentCacheSets) {
  Memory memory;
  std::set<uintptr_t> offsets;
  for (int array = 0; array < 16; ++array) {
    auto address = reinterpret_cast<uintptr_t>(allocate(memory, 4 << 20));
    EXPECT_EQ(address % Memory::kAlignment, 0U);
    offsets.insert(address % 4096);
  }
  EXPECT_EQ(offsets.size(), 16U);
}

TEST(MemoryTest, RefusesMoreThanTheMachineHas) {
  Memory memory;
  for (size_t bytes : {memory.getTotalBytes() + 1, SIZE_MAX})
    EXPECT_EQ(
        memory.allocate(bytes, MemoryKind::Device, nullptr).takeError().code,
        ErrorCode::OutOfMemory);
}

TEST(MemoryTest, HoldsMoreAllocationsThanLinuxAllowsMappings) {
  Memory memory;
  for (int count = 0; count < 70000; ++count)
    ASSERT_NE(allocate(memory, 16), nullptr) << count;
}

/// With no guarded blocks, all that are small share chunks.
TEST(ArenaTest, SharedBlocksAreAlignedApartAndZero) {
  Arena arena(/*maxGuarded=*/0, /*maxKeptBytes=*/0);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::minstd_rand random;
  std::map<char *, std::shared_ptr<Block>> live;
  for (int step = 0; step < 20000; ++step) {
    size_t bytes = 1 + random() % (step % 64 ? 600 : 20000);
    size_t alignment = step % 16 ? Memory::kAlignment : 4096;
    std::shared_ptr<Block> block = *arena.allocate(bytes, alignment);
    char *base = block->base;
    ASSERT_EQ(reinterpret_cast<uintptr_t>(base) % alignment, 0U);
    ASSERT_EQ(std::count(base, base + bytes, 0), ptrdiff_t(bytes));
    std::fill_n(base, bytes, 1);
    auto place = live.emplace(base, block).first;
    if (auto next = std::next(place); next != live.end())
      ASSERT_GE(next->first, base + bytes + Arena::kSlackBytes);
    if (place != live.begin()) {
      const Block &before = *std::prev(place)->second;
      ASSERT_GE(base, before.base + before.bytes + Arena::kSlackBytes);
    }
    if (live.size() > 200) {
      auto victim = std::next(live.begin(), random() % live.size());
      size_t size = victim->second->bytes;
      ASSERT_EQ(std::count(victim->first, victim->first + size, 1),
                ptrdiff_t(size));
      live.erase(victim);
    }
  }
}

TEST(ArenaTest, KeepsOnlySoMuchThatIsSetAside) {
  constexpr size_t kBytes = 1 << 20;
  Arena arena(/*maxGuarded=*/2, /*maxKeptBytes=*/kBytes);
  std::array blocks = {*arena.allocate(kBytes, Memory::kAlignment),
                       *arena.allocate(kBytes, Memory::kAlignment)};
  for (const std::shared_ptr<Block> &block : blocks) {
    block->base[kBytes / 2] = 1;
    block->setAside();
  }
  EXPECT_EQ(blocks[0]->base[kBytes / 2], 1);
  EXPECT_EQ(blocks[1]->base[kBytes / 2], 0);
}

TEST(DeviceHeapTest, MergesFreedNeighbours) {
  DeviceHeap heap;
  std::vector<char *> quarters(4);
  for (char *&quarter : quarters)
    quarter = heap.allocate(DeviceHeap::kDefaultBytes / 4);
  EXPECT_EQ(heap.allocate(1), nullptr);
  for (size_t index : {0, 2, 1, 3})
    EXPECT_TRUE(heap.free(quarters[index]));
  EXPECT_FALSE(heap.free(quarters[0]));
  EXPECT_EQ(heap.allocate(DeviceHeap::kDefaultBytes), quarters[0]);
}

} // namespace
} // namespace ptxjit::runtime
