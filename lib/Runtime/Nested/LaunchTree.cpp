//===- LaunchTree.cpp - A launch, and all that its kernel launches --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LaunchTree.h"

#include "GridRuntime.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Signals/Watchdog.h"
#include "Runtime/Support/MakeError.h"
#include "Runtime/Threads/WorkerPool.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Runtime/Kernels/Module.h"
#include "ptxjit/Runtime/Support/Log.h"

#include "llvm/Support/Format.h"

namespace ptxjit::runtime {

/// With more ready tasks, the newest go first. That finishes subtrees, and so
/// bounds the memory of a large tree.
static constexpr size_t kMaxBreadth = 4096;
/// A GPU runs no more grids at once.
static constexpr size_t kMaxReliefs = 128;

Kernel *LaunchTree::findKernel(uint64_t address) {
  if (address == 0)
    return nullptr;
  std::scoped_lock lock(kernelsMutex);
  if (auto known = kernels.find(address); known != kernels.end())
    return known->second;
  for (const KernelInfo &info : root.getProgram().getInfo().kernels) {
    if (info.address != address)
      continue;
    Result<Kernel *> kernel = root.getModule().getKernel(info.name);
    if (kernel)
      return kernels[address] = *kernel;
    fail(kernel.takeError());
  }
  return nullptr;
}

void LaunchTree::explain(const Kernel &caller, const std::string &reason) {
  if (!hasExplained.test_and_set())
    log("a launch by kernel '" + getDisplayName(caller.getInfo().name) +
        "' failed: " + reason);
}

void LaunchTree::fail(Error error) {
  if (environment.services.cancelled.exchange(1) != 0)
    return;
  std::scoped_lock lock(mutex);
  firstError = std::move(error);
}

void LaunchTree::release(const TaskPtr &parent,
                         std::vector<TaskPtr> &children) {
  if (children.empty())
    return;
  std::scoped_lock lock(mutex);
  for (TaskPtr &child : children) {
    child->parent = parent;
    ++parent->open;
    for (TaskPtr &slot : child->predecessors)
      if (TaskPtr before = std::move(slot); before && before->open) {
        before->successors.push_back(child);
        ++child->awaited;
      }
    if (!child->awaited)
      ready.push_back(std::move(child));
  }
  children.clear();
  changed.notify_one();
}

/// Notes that `task` has run, or that one of its children is complete.
void LaunchTree::close(TaskPtr task) {
  std::scoped_lock lock(mutex);
  while (task && --task->open == 0) {
    if (!task->tail.empty()) {
      TaskPtr &next = ready.emplace_back(std::move(task->tail.back()));
      task->tail.pop_back();
      next->isTail = true;
      // Only its parent waits for a tail launch. So the last of its own can
      // take its place, and a chain of them needs no more and more memory.
      if (task->isTail && task->tail.empty()) {
        next->parent = std::move(task->parent);
      } else {
        next->parent = task;
        task->open = 1;
      }
      break;
    }
    for (TaskPtr &successor : std::exchange(task->successors, {}))
      if (--successor->awaited == 0)
        ready.push_back(std::move(successor));
    task = std::exchange(task->parent, nullptr);
    isComplete = !task;
  }
  changed.notify_one();
}

void LaunchTree::runGrid(const TaskPtr &task, Kernel &kernel,
                         KernelVariant &variant, LaunchConfig config,
                         std::span<const char> params) {
  GridRuntime runtime(*this, task, kernel);
  config.deviceRuntime = &runtime;
  config.profile = profile;
  config.hostArrays = hostArrays;
  if (Error error = kernel.run(variant, config, params, ++environment.launches,
                               environment.services)) {
    environment.services.cancelled = 1;
    std::scoped_lock lock(mutex);
    if (!firstError)
      firstError = std::move(error);
  }
  runtime.finish();
}

/// Each grid is held to the limit too, which tells where it stood.
void LaunchTree::checkTimeLimit() {
  double limit = root.getModule().getDevice().getOptions().timeoutSeconds;
  if (limit > 0 && watch.read().count() - compileSeconds > limit)
    fail(makeError(ErrorCode::LaunchTimeout,
                   "kernel '{0}' and its children ran for more than {1} s",
                   getDisplayName(root.getInfo().name),
                   llvm::format("%g", limit)));
}

/// After a fault, tasks are only taken apart.
void LaunchTree::runTask(const TaskPtr &task) {
  if (environment.services.cancelled)
    return;
  if (const auto *transfer = std::get_if<Transfer>(&task->work)) {
    if (Error error =
            transfer->run(root.getModule().getDevice(), environment.services,
                          task->maker->getInfo().name))
      fail(std::move(error));
  } else if (const auto *child = std::get_if<ChildLaunch>(&task->work)) {
    Stopwatch compiling;
    Result<KernelVariant *> variant = child->kernel->prepare(
        child->config, child->params, environment.stackBytes);
    compileSeconds += compiling.read().count();
    if (!variant)
      return fail(variant.takeError());
    runGrid(task, *child->kernel, **variant,
            child->kernel->complete(child->config), child->params);
  }
  checkTimeLimit();
}

TaskPtr LaunchTree::takeReadyTask() {
  std::scoped_lock lock(mutex);
  if (ready.empty())
    return nullptr;
  bool takesNewest = ready.size() > kMaxBreadth;
  TaskPtr task = std::move(takesNewest ? ready.back() : ready.front());
  takesNewest ? ready.pop_back() : ready.pop_front();
  return task;
}

/// It goes in rounds, each with as many workers as it has tasks for. The others
/// are free to help with the blocks of those.
void LaunchTree::runReadyTasks() {
  const Device &device = root.getModule().getDevice();
  bool isSerial =
      device.getOptions().scheduleSeed || device.getOptions().compile.debug;
  while (true) {
    std::unique_lock lock(mutex);
    size_t count = ready.size();
    lock.unlock();
    if (count == 0)
      return;
    std::atomic<size_t> taken = 0;
    auto work = [&](unsigned) {
      for (TaskPtr task; taken++ < count && (task = takeReadyTask());) {
        runTask(task);
        close(std::move(task));
      }
    };
    Team team(device.getHost().getWorkers(), work);
    team.recruit(isSerial ? 0 : count - 1);
    team.run();
  }
}

void LaunchTree::relieve() {
  std::scoped_lock lock(mutex);
  reliefs.remove_if([](const std::future<void> &relief) {
    return relief.wait_for(Seconds()) == std::future_status::ready;
  });
  if (!ready.empty() && reliefs.size() < kMaxReliefs)
    reliefs.push_back(
        std::async(std::launch::async, [this] { runReadyTasks(); }));
}

Error LaunchTree::run(KernelVariant &variant, const LaunchConfig &config,
                      std::span<const char> params) {
  auto task = std::make_shared<Task>();
  profile = config.profile;
  hostArrays = config.hostArrays;
  runGrid(task, root, variant, config, params);
  close(std::move(task));
  {
    // The children may be too short to be seen, and yet go on for ever.
    auto interrupt = [&](Watch::Reason) {
      fail(makeError(ErrorCode::LaunchFailed, "kernel '{0}' was interrupted",
                     getDisplayName(root.getInfo().name)));
    };
    Watch ctrlC(environment.services.cancelled, Seconds(), interrupt);
    for (bool hasMore = true; hasMore;) {
      runReadyTasks();
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return isComplete || !ready.empty(); });
      hasMore = !isComplete;
    }
  }
  // This waits for their threads.
  reliefs.clear();
  return std::move(firstError);
}

Error runWithChildren(Kernel &kernel, KernelVariant &variant,
                      const LaunchConfig &config, std::span<const char> params,
                      const LaunchEnvironment &environment) {
  if (kernel.getInfo().callsDeviceRuntime)
    return LaunchTree(kernel, environment).run(variant, config, params);
  return kernel.run(variant, config, params, ++environment.launches,
                    environment.services);
}

} // namespace ptxjit::runtime
