//===- Work.cpp - What a node of a graph does -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Streams/Work.h"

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

Result<std::shared_ptr<Condition>>
Condition::create(Memory &memory, std::optional<uint32_t> initial) {
  Result<char *> word =
      memory.allocate(sizeof(uint32_t), MemoryKind::Device, /*owner=*/nullptr);
  if (!word)
    return word.takeError();
  return std::shared_ptr<Condition>(
      new Condition(memory, reinterpret_cast<uint32_t *>(*word), initial));
}

Condition::~Condition() { (void)memory.free(word); }

std::span<std::shared_ptr<Graph>> getInnerGraphs(Work &work) {
  if (auto *child = std::get_if<ChildWork>(&work))
    return {&child->graph, 1};
  if (auto *conditional = std::get_if<ConditionalWork>(&work))
    return conditional->bodies;
  return {};
}

Hints *findHints(Work &work) {
  if (auto *launch = std::get_if<KernelWork>(&work))
    return &launch->hints;
  auto *native = std::get_if<NativeWork>(&work);
  return native ? &native->hints : nullptr;
}

Error keepAttributes(Work &work, Work old) {
  if (findHints(work) && findHints(old))
    *findHints(work) = std::move(*findHints(old));
  auto *launch = std::get_if<KernelWork>(&work);
  const auto *earlier = std::get_if<KernelWork>(&old);
  if (!launch || !earlier)
    return Error::success();
  launch->config.cooperative = earlier->config.cooperative;
  launch->config.cluster = earlier->config.cluster;
  return launch->kernel->check(launch->config);
}

Error checkWork(const Memory &memory, const Work &work, QueueTime time) {
  if (const auto *launch = std::get_if<KernelWork>(&work))
    return launch->kernel->check(launch->config);
  if (const auto *copy = std::get_if<CopyWork>(&work))
    return checkCopy(memory, *copy, time);
  if (const auto *fill = std::get_if<Fill>(&work))
    return checkFill(memory, *fill, time);
  if (const auto *values = std::get_if<ValueWork>(&work))
    return checkValues(memory, *values, time);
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
