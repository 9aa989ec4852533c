//===- HostTest.cpp - What devices share ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Executable.h"
#include "ptxjit/Runtime/Streams/Stream.h"

#include <gtest/gtest.h>

namespace ptxjit::runtime {

namespace {

Host &getHost(const Executable &executable) {
  return executable.getModule().getDevice().getHost();
}

Executable load(std::map<std::string, std::string> flags) {
  return *Executable::load(".version 1.4\n.target sm_10\n.entry k {}",
                           {.flags = std::move(flags)});
}

TEST(HostTest, SiblingsShareMemoryAndWorkersButNotLimits) {
  std::unique_ptr<Device> first = std::move(*Device::create({}));
  Options old;
  old.chosenDevice = &getDeviceProfiles().front();
  std::unique_ptr<Device> second = std::move(*first->createSibling(old));
  EXPECT_EQ(&first->getHost().getWorkers(), &second->getHost().getWorkers());
  EXPECT_NE(first->getLimits().capability, second->getLimits().capability);

  Context context(*second);
  char *buffer = *context.allocate(8);
  EXPECT_TRUE(first->getHost().getMemory().find(buffer));

  first = nullptr;
  EXPECT_FALSE(
      context.getLegacyStream().fill({buffer, 7, 1, 8}, Completion::Sync));
  EXPECT_EQ(buffer[7], 7);
}

TEST(HostTest, SiblingsMustAgreeOnTheWorkers) {
  Options options;
  options.threads = 2;
  std::unique_ptr<Device> first = std::move(*Device::create(options));
  options.threads = 3;
  EXPECT_EQ(first->createSibling(options).takeError().code,
            ErrorCode::InvalidValue);
}

TEST(HostTest, ExecutablesShareAHostWhereTheirOptionsLetThem) {
  Executable plain = load({{"--threads", "2"}});
  EXPECT_EQ(&getHost(plain),
            &getHost(load({{"--threads", "2"}, {"--device", "sm_13"}})));
  EXPECT_NE(&getHost(plain), &getHost(load({{"--threads", "3"}})));
}

} // namespace

} // namespace ptxjit::runtime
