//===- Dispatcher.h - Who runs the work of streams ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Waking a thread costs more than a small kernel does, so queued work is run
// by the thread that waits for it. Work that nobody waits for is found by a
// *watcher*, a background thread that looks at the queues once a tick for as
// long as work keeps coming. It sleeps between looks, so it takes no core from
// the workers. When it takes a queue, another thread becomes the watcher, so a
// kernel may wait for one in another stream.
//
// A queue with work is *taken* by a thread, *blocked* on another queue, or
// *ready*. Nothing looks through all queues for each operation.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_THREADS_DISPATCHER_H
#define PTXJIT_LIB_RUNTIME_THREADS_DISPATCHER_H

#include "ptxjit/Runtime/Threads/QueuePoint.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/simple_ilist.h"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <thread>

namespace ptxjit::runtime {

struct Operation {
  llvm::unique_function<void()> work;
  llvm::SmallVector<QueuePoint, 0> dependencies;
  /// Counts the operations of all queues.
  uint64_t serial = 0;
};

struct BusyTag;
struct ReadyTag;
struct UnjoinedTag;
template <typename Tag>
using QueueLink = llvm::ilist_node<Queue, llvm::ilist_tag<Tag>>;
template <typename Tag>
using QueueList = llvm::simple_ilist<Queue, llvm::ilist_tag<Tag>>;

/// A stream's state. What changes is guarded by the dispatcher's mutex.
struct Queue : QueueLink<BusyTag>, QueueLink<ReadyTag>, QueueLink<UnjoinedTag> {
  static constexpr uint64_t kNever = UINT64_MAX;
  enum class State : uint8_t { Idle, Ready, Blocked, Taken };

  Queue(uint64_t contextId, std::shared_ptr<Queue> legacy)
      : contextId(contextId), legacy(std::move(legacy)) {}

  const uint64_t contextId;
  /// Null unless this is a blocking stream's.
  const std::shared_ptr<Queue> legacy;

  State state = State::Idle;
  /// Keeps it alive unless it is idle.
  std::shared_ptr<Queue> self;
  std::deque<Operation> pending;
  uint64_t submitted = 0;
  uint64_t finished = 0;
  /// The first value of `finished` that a sleeping thread waits for.
  uint64_t wakeAt = kNever;
  /// The queues that are blocked on it, by the value that they wait for.
  std::multimap<uint64_t, Queue *> blocked;

  /// In the legacy queue: the blocking queues with work that none of its own
  /// operations waits for yet.
  QueueList<UnjoinedTag> unjoined;
  bool isUnjoined = false;
};

class Dispatcher {
public:
  /// With a `seed`, a thread that waits for several queues runs their work in a
  /// random order, and the watcher leaves it the time to.
  explicit Dispatcher(std::optional<uint32_t> seed = std::nullopt) {
    if (seed)
      random.emplace(std::mt19937(*seed)());
  }
  ~Dispatcher();

  /// Gives the point after `operation`.
  QueuePoint submit(const std::shared_ptr<Queue> &queue, Operation operation,
                    bool waits = false);
  /// Whether an operation would start at once.
  bool isIdle(const Queue &queue);

  /// The points that must be reached for `queue` to have no work, which include
  /// those that the legacy stream's rules put before its next operation.
  llvm::SmallVector<QueuePoint> getBacklog(const Queue &queue);
  llvm::SmallVector<QueuePoint> getContextBacklog(uint64_t contextId);
  /// That of every queue.
  llvm::SmallVector<QueuePoint> getBacklog();

  bool isReached(llvm::ArrayRef<QueuePoint> points);
  void wait(llvm::ArrayRef<QueuePoint> points);

  /// Calls `function` at a time when no operation is running, and starts none
  /// until it returns. Those that are queued need not have run.
  void runAlone(llvm::function_ref<void()> function);
  /// For an operation: it does not count as running during `wait`, which must
  /// write no device memory.
  void standAside(llvm::function_ref<void()> wait);

private:
  using Lock = std::unique_lock<std::mutex>;

  void place(Queue &queue);
  void wait(const QueuePoint &point, Lock &lock);
  void waitInRandomOrder(llvm::SmallVector<QueuePoint> points, Lock &lock);
  void drain(const QueuePoint &goal, Lock &lock);
  void startRunning(Lock &lock);
  void stopRunning();
  void wakeWaiters(Queue &queue);

  std::shared_ptr<Queue> findRunnable() const;
  void ensureWatcher();
  void summonThread();
  std::shared_ptr<Queue> watch(Lock &lock);
  void serve();

  std::mutex mutex;
  std::condition_variable progress;
  /// The queues that are not idle.
  QueueList<BusyTag> busy;
  QueueList<ReadyTag> ready;
  /// Counts of operations, and of threads that wait for there to be none.
  unsigned running = 0, interrupters = 0;
  /// The interrupters that now keep operations from starting.
  unsigned holders = 0;
  /// The operations that stand aside. Their threads do not count as ours.
  unsigned waiting = 0;
  uint64_t serial = 0;
  /// The last operation that has lain for a tick.
  uint64_t overdue = 0;
  std::optional<std::minstd_rand> random;

  std::vector<std::thread> threads;
  std::condition_variable summons;
  unsigned idleThreads = 0;
  enum class Watcher : uint8_t { Absent, Summoned, Present };
  Watcher watcher = Watcher::Absent;
  bool stopping = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_THREADS_DISPATCHER_H
