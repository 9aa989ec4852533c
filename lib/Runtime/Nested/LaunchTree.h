//===- LaunchTree.h - A launch, and all that its kernel launches ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A grid's children start once its blocks have ended. So no worker ever holds a
// block while it runs another grid, and nesting takes no stack. Tasks that are
// ready together are shared out among the workers, since most are too small to
// use more than one.
//
// CUDA does not promise that grids overlap, but on a GPU they mostly do. So
// when a grid only polls, its children are released early, and get a thread of
// their own.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_NESTED_LAUNCHTREE_H
#define PTXJIT_LIB_RUNTIME_NESTED_LAUNCHTREE_H

#include "Runtime/Support/TimeSummary.h"
#include "Transfer.h"
#include "ptxjit/Runtime/Kernels/Kernel.h"
#include "ptxjit/Runtime/Settings/ContextSettings.h"

#include "llvm/ADT/SmallVector.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <list>
#include <map>

namespace ptxjit::runtime {

/// What a launch has of its context.
struct LaunchEnvironment {
  HostServices &services;
  const ContextSettings &settings;
  uint32_t stackBytes;
  /// The last `%gridid`.
  std::atomic<uint32_t> &launches;
};

/// As `Kernel::run`, but waits for what the kernel launches too.
Error runWithChildren(Kernel &kernel, KernelVariant &variant,
                      const LaunchConfig &config, std::span<const char> params,
                      const LaunchEnvironment &environment);

struct Task;
using TaskPtr = std::shared_ptr<Task>;

struct ChildLaunch {
  Kernel *kernel;
  LaunchConfig config;
  llvm::SmallVector<char, 64> params;
};

/// One operation in a stream of the device runtime. It is *complete* once it
/// has run, and all the tasks that it has made are complete.
struct Task {
  /// Without any, it only joins two streams.
  std::variant<std::monostate, ChildLaunch, Transfer> work = {};
  /// The kernel that made it.
  const Kernel *maker = nullptr;
  /// The launches that stay pending while it runs, on any GPU: itself and its
  /// ancestors, apart from tail launches and that of the host.
  uint32_t depth = 0;
  /// What must be complete first, until the tree is given it.
  std::array<TaskPtr, 2> predecessors = {};

  // The rest is the tree's.

  /// The task that it keeps from being complete.
  TaskPtr parent = nullptr;
  llvm::SmallVector<TaskPtr, 1> successors = {};
  /// The tail launches that have yet to start, last first.
  std::vector<TaskPtr> tail = {};
  /// Its incomplete predecessors.
  unsigned awaited = 0;
  /// Its incomplete children, and 1 until it has run.
  uint32_t open = 1;
  bool isTail = false;
};

class LaunchTree {
public:
  LaunchTree(Kernel &root, const LaunchEnvironment &environment)
      : environment(environment), root(root) {}

  Error run(KernelVariant &variant, const LaunchConfig &config,
            std::span<const char> params);

  // For the grids, while they run.

  /// The kernel that the module's code knows by `address`, or null.
  Kernel *findKernel(uint64_t address);
  /// Lets `children` start, and takes them from the list.
  void release(const TaskPtr &parent, std::vector<TaskPtr> &children);
  /// For a grid that only polls, perhaps for a task that has no thread.
  void relieve();
  /// Tells the user why a kernel's call has failed, if it is the first.
  void explain(const Kernel &caller, const std::string &reason);
  /// Ends the launch, unless something else has.
  void fail(Error error);

  const LaunchEnvironment environment;

private:
  void runGrid(const TaskPtr &task, Kernel &kernel, KernelVariant &variant,
               LaunchConfig config, std::span<const char> params);
  void runTask(const TaskPtr &task);
  void runReadyTasks();
  TaskPtr takeReadyTask();
  void close(TaskPtr task);
  void checkTimeLimit();

  Kernel &root;
  /// Children add to that of the root.
  Profile *profile = nullptr;
  const HostArrays *hostArrays = nullptr;
  Stopwatch watch;
  std::atomic<double> compileSeconds = 0;
  std::atomic_flag hasExplained;

  std::mutex kernelsMutex;
  std::map<uint64_t, Kernel *> kernels;

  std::mutex mutex;
  /// Tells of a ready task, or that all are complete.
  std::condition_variable changed;
  std::deque<TaskPtr> ready;
  bool isComplete = false;
  Error firstError;
  std::list<std::future<void>> reliefs;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_NESTED_LAUNCHTREE_H
