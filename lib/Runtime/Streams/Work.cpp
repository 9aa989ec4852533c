//===- Work.cpp - What a node of a graph does -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Streams/Work.h"

#include "Runtime/Memory/Arena.h"

namespace ptxjit::runtime {

KernelArguments::KernelArguments(const KernelInfo &kernel,
                                 std::span<const char> params)
    : window(params.begin(), params.end()) {
  for (const ParamInfo &param : kernel.params)
    starts.push_back(window.data() + param.offset);
}

KernelWork::KernelWork(Kernel &kernel, const LaunchConfig &config,
                       std::span<const char> params)
    : kernel(kernel.getModule().shared_from_this(), &kernel), config(config),
      arguments(std::make_shared<KernelArguments>(kernel.getInfo(), params)) {}

namespace {
struct GraphMemories {
  std::mutex mutex;
  std::map<const void *, std::weak_ptr<GraphMemory>> byBase;
};
} // namespace

/// Never destroyed, since programs destroy graphs in their static destructors.
static GraphMemories &getGraphMemories() {
  static auto *all = new GraphMemories;
  return *all;
}

Result<std::shared_ptr<GraphMemory>> GraphMemory::create(Memory &memory,
                                                         size_t bytes) {
  Result<Memory::Pages> pages = memory.reserve(bytes);
  if (!pages)
    return pages.takeError();
  std::shared_ptr<GraphMemory> created(new GraphMemory(memory, *pages));
  GraphMemories &all = getGraphMemories();
  std::scoped_lock lock(all.mutex);
  all.byBase[created->getBase()] = created;
  return created;
}

std::shared_ptr<GraphMemory> GraphMemory::find(const void *base) {
  GraphMemories &all = getGraphMemories();
  std::scoped_lock lock(all.mutex);
  auto found = all.byBase.find(base);
  return found == all.byBase.end() ? nullptr : found->second.lock();
}

GraphMemory::~GraphMemory() {
  memory.unreserve(getBase());
  GraphMemories &all = getGraphMemories();
  std::scoped_lock lock(all.mutex);
  all.byBase.erase(getBase());
}

char *GraphMemory::getBase() const { return pages->base; }

size_t GraphMemory::getBytes() const { return pages->bytes; }

Error GraphMemory::allocate(size_t bytes) {
  return memory.adopt({getBase(), bytes, MemoryKind::Graph}, pages);
}

Error keepAttributes(Work &work, const Work &old) {
  auto *launch = std::get_if<KernelWork>(&work);
  const auto *earlier = std::get_if<KernelWork>(&old);
  if (!launch || !earlier)
    return Error::success();
  launch->config.cooperative = earlier->config.cooperative;
  launch->hints = earlier->hints;
  return launch->kernel->check(launch->config);
}

Error checkWork(const Memory &memory, const Work &work) {
  if (const auto *launch = std::get_if<KernelWork>(&work))
    return launch->kernel->check(launch->config);
  if (const auto *copy = std::get_if<CopyWork>(&work))
    return checkCopy(memory, *copy);
  if (const auto *fill = std::get_if<Fill>(&work))
    return checkFill(memory, *fill);
  if (const auto *call = std::get_if<HostCall>(&work); call && !call->function)
    return {ErrorCode::InvalidValue, "there is no host function"};
  if (const auto *release = std::get_if<FreeWork>(&work)) {
    std::optional<Allocation> allocation = memory.findObject(release->base);
    if (!allocation || allocation->base != release->base ||
        allocation->kind != MemoryKind::Graph)
      return {ErrorCode::InvalidValue,
              "a graph can free only what a graph has allocated"};
  }
  return Error::success();
}

} // namespace ptxjit::runtime
