//===- HostLimitsTest.cpp - The limits of control groups ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Support/HostLimits.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace ptxjit::runtime {
namespace {

/// Has a folder that stands for the root of the file system.
class HostLimitsTest : public testing::Test {
protected:
  void SetUp() override { ASSERT_TRUE(mkdtemp(root.data())); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void join(const char *groups) { write("/proc/self/cgroup", groups); }
  void set(const std::string &file, const char *value) {
    write("/sys/fs/cgroup/" + file, value);
  }

  std::string root = testing::TempDir() + "cgroups-XXXXXX";

private:
  void write(const std::string &file, const char *text) {
    std::filesystem::path path = root + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
};

TEST_F(HostLimitsTest, NoGroupsSetNoLimits) {
  EXPECT_EQ(readCoreQuota(root), std::nullopt);
  EXPECT_EQ(readMemoryLimit(root), std::nullopt);
}

TEST_F(HostLimitsTest, Version2InAContainer) {
  join("0::/");
  set("cpu.max", "max 100000");
  set("memory.max", "max");
  EXPECT_EQ(readCoreQuota(root), std::nullopt);
  EXPECT_EQ(readMemoryLimit(root), std::nullopt);
  set("cpu.max", "250000 100000");
  set("memory.max", "8589934592");
  EXPECT_EQ(readCoreQuota(root), 3U);
  EXPECT_EQ(readMemoryLimit(root), uint64_t{8} << 30);
  set("cpu.max", "1000 100000");
  EXPECT_EQ(readCoreQuota(root), 1U);
}

TEST_F(HostLimitsTest, TheTightestAncestorCounts) {
  join("0::/pods/a:b/job");
  set("pods/cpu.max", "200000 100000");
  set("pods/a:b/cpu.max", "max 100000");
  set("pods/a:b/job/cpu.max", "400000 100000");
  set("pods/other/cpu.max", "100000 100000");
  set("pods/memory.max", "3000");
  set("pods/a:b/job/memory.max", "2000");
  EXPECT_EQ(readCoreQuota(root), 2U);
  EXPECT_EQ(readMemoryLimit(root), 2000U);
}

TEST_F(HostLimitsTest, Version1HasAGroupForEachController) {
  join("5:cpuset:/wrong\n4:memory:/m\n3:cpu,cpuacct:/c/d\n0::/");
  for (std::string folder : {"cpu/c", "cpu/c/d", "cpu/wrong"})
    set(folder + "/cpu.cfs_period_us", "50000");
  set("cpu/c/cpu.cfs_quota_us", "200000");
  set("cpu/c/d/cpu.cfs_quota_us", "-1");
  set("cpu/wrong/cpu.cfs_quota_us", "50000");
  set("memory/memory.limit_in_bytes", "9223372036854771712");
  set("memory/m/memory.limit_in_bytes", "4096");
  EXPECT_EQ(readCoreQuota(root), 4U);
  EXPECT_EQ(readMemoryLimit(root), 4096U);
}

TEST_F(HostLimitsTest, OnlyAPartOfTheTreeMayBeMounted) {
  join("4:memory:/docker/0123/inner");
  set("memory/memory.limit_in_bytes", "8192");
  EXPECT_EQ(readMemoryLimit(root), 8192U);
  set("memory/inner/memory.limit_in_bytes", "4096");
  EXPECT_EQ(readMemoryLimit(root), 4096U);
}

TEST_F(HostLimitsTest, DamagedFilesSetNoLimits) {
  join("nonsense\n0::/");
  set("cpu.max", "100000 0");
  set("memory.max", "12 monkeys");
  EXPECT_EQ(readCoreQuota(root), std::nullopt);
  EXPECT_EQ(readMemoryLimit(root), std::nullopt);
}

} // namespace
} // namespace ptxjit::runtime
