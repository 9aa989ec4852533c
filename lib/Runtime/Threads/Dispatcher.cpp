//===- Dispatcher.cpp - Who runs the work of streams ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dispatcher.h"

#include "llvm/ADT/STLExtras.h"

namespace ptxjit::runtime {

static constexpr std::chrono::microseconds kTick(200);
static constexpr std::chrono::microseconds kSeededTick(1'000'000);
/// How many streams can run at once with no host thread waiting for them.
static constexpr size_t kMaxThreads = 32;
/// As on a GPU, submitting to a full queue waits until there is room.
static constexpr uint64_t kMaxPending = 16384;

static bool hasPassed(const QueuePoint &point) {
  return !point.queue || point.queue->finished >= point.count;
}

static QueuePoint getEnd(const Queue &queue) {
  return {queue.self, queue.submitted};
}

/// What keeps the first pending operation of `queue` from starting, if
/// anything.
static const QueuePoint *findObstacle(Queue &queue) {
  auto &points = queue.pending.front().dependencies;
  while (!points.empty() && hasPassed(points.back()))
    points.pop_back();
  return points.empty() ? nullptr : &points.back();
}

/// The legacy stream and the blocking streams wait for each other.
static void applyLegacyRule(Queue &queue, Operation &operation) {
  // Obstacles are taken from the back, and the oldest should run first.
  for (Queue &other : llvm::reverse(queue.unjoined)) {
    operation.dependencies.push_back(getEnd(other));
    other.isUnjoined = false;
  }
  queue.unjoined.clear();
  if (!queue.legacy)
    return;
  if (queue.legacy->state != Queue::State::Idle)
    operation.dependencies.push_back(getEnd(*queue.legacy));
  if (!std::exchange(queue.isUnjoined, true))
    queue.legacy->unjoined.push_back(queue);
}

Dispatcher::~Dispatcher() {
  {
    Lock lock(mutex);
    stopping = true;
  }
  summons.notify_all();
  for (std::thread &thread : threads)
    thread.join();
}

/// Gives a state to a queue that has none, or has lost the one it had.
void Dispatcher::place(Queue &queue) {
  if (queue.pending.empty()) {
    queue.state = Queue::State::Idle;
    busy.remove(queue);
    if (std::exchange(queue.isUnjoined, false))
      queue.legacy->unjoined.remove(queue);
    queue.self = nullptr;
  } else if (const QueuePoint *obstacle = findObstacle(queue)) {
    queue.state = Queue::State::Blocked;
    obstacle->queue->blocked.emplace(obstacle->count, &queue);
  } else {
    queue.state = Queue::State::Ready;
    ready.push_back(queue);
  }
}

QueuePoint Dispatcher::submit(const std::shared_ptr<Queue> &queue,
                              Operation operation, bool waits) {
  Lock lock(mutex);
  if (queue->pending.size() >= kMaxPending)
    wait({queue, queue->submitted - kMaxPending / 2}, lock);

  applyLegacyRule(*queue, operation);
  if (random)
    llvm::shuffle(operation.dependencies.begin(), operation.dependencies.end(),
                  *random);
  operation.serial = ++serial;
  queue->pending.push_back(std::move(operation));
  QueuePoint end{queue, ++queue->submitted};
  if (queue->state == Queue::State::Idle) {
    queue->self = queue;
    busy.push_back(*queue);
    place(*queue);
  }

  if (waits)
    wait(end, lock);
  else
    ensureWatcher();
  return end;
}

bool Dispatcher::isIdle(const Queue &queue) {
  Lock lock(mutex);
  return queue.state == Queue::State::Idle && queue.unjoined.empty() &&
         (!queue.legacy || queue.legacy->state == Queue::State::Idle);
}

llvm::SmallVector<QueuePoint> Dispatcher::getBacklog(const Queue &queue) {
  Lock lock(mutex);
  llvm::SmallVector<QueuePoint> points = {getEnd(queue)};
  llvm::append_range(points, llvm::map_range(queue.unjoined, getEnd));
  return points;
}

llvm::SmallVector<QueuePoint>
Dispatcher::getContextBacklog(uint64_t contextId) {
  llvm::SmallVector<QueuePoint> points;
  Lock lock(mutex);
  for (const Queue &queue : busy)
    if (queue.contextId == contextId)
      points.push_back(getEnd(queue));
  return points;
}

llvm::SmallVector<QueuePoint> Dispatcher::getBacklog() {
  Lock lock(mutex);
  return llvm::to_vector(llvm::map_range(busy, getEnd));
}

bool Dispatcher::isReached(llvm::ArrayRef<QueuePoint> points) {
  Lock lock(mutex);
  return llvm::all_of(points, hasPassed);
}

void Dispatcher::wait(llvm::ArrayRef<QueuePoint> points) {
  Lock lock(mutex);
  if (random)
    return waitInRandomOrder(llvm::to_vector(points), lock);
  for (const QueuePoint &point : points)
    wait(point, lock);
}

void Dispatcher::waitInRandomOrder(llvm::SmallVector<QueuePoint> points,
                                   Lock &lock) {
  for (llvm::erase_if(points, hasPassed); !points.empty();
       llvm::erase_if(points, hasPassed)) {
    const QueuePoint &point = points[(*random)() % points.size()];
    wait({point.queue, point.queue->finished + 1}, lock);
  }
}

void Dispatcher::wait(const QueuePoint &point, Lock &lock) {
  // Dependencies lead only to earlier operations, so this ends.
  llvm::SmallVector<QueuePoint, 4> goals = {point};
  while (!goals.empty()) {
    const QueuePoint &goal = goals.back();
    if (hasPassed(goal)) {
      goals.pop_back();
    } else if (goal.queue->state == Queue::State::Blocked) {
      goals.push_back(*findObstacle(*goal.queue));
    } else if (goal.queue->state == Queue::State::Taken) {
      goal.queue->wakeAt = std::min(goal.queue->wakeAt, goal.count);
      progress.wait(lock);
    } else {
      drain(goal, lock);
    }
  }
}

void Dispatcher::runAlone(llvm::function_ref<void()> function) {
  Lock lock(mutex);
  ++interrupters;
  // An operation that is running may need another in order to end. So others
  // are held back only for a while, and then get as long to run.
  auto isQuiet = [&] { return running == 0; };
  for (std::chrono::milliseconds patience(10); !isQuiet(); patience *= 2) {
    ++holders;
    progress.wait_for(lock, patience, isQuiet);
    --holders;
    progress.notify_all();
    progress.wait_for(lock, patience, isQuiet);
  }
  function();
  --interrupters;
}

void Dispatcher::startRunning(Lock &lock) {
  progress.wait(lock, [&] { return holders == 0; });
  ++running;
}

void Dispatcher::stopRunning() {
  if (--running == 0 && interrupters > 0)
    progress.notify_all();
}

void Dispatcher::standAside(llvm::function_ref<void()> wait) {
  Lock lock(mutex);
  stopRunning();
  ++waiting;
  if (watcher == Watcher::Summoned)
    summonThread();
  lock.unlock();
  wait();
  lock.lock();
  --waiting;
  startRunning(lock);
}

/// Runs the operations of a ready queue before `goal`, as far as they can
/// start.
void Dispatcher::drain(const QueuePoint &goal, Lock &lock) {
  Queue &queue = *goal.queue;
  ready.remove(queue);
  queue.state = Queue::State::Taken;
  while (!hasPassed(goal) && !queue.pending.empty() && !findObstacle(queue)) {
    llvm::unique_function<void()> work = std::move(queue.pending.front().work);
    queue.pending.pop_front();
    ensureWatcher();
    startRunning(lock);
    lock.unlock();
    if (work)
      work();
    work = nullptr;
    lock.lock();
    stopRunning();
    if (++queue.finished >= queue.wakeAt)
      wakeWaiters(queue);
    while (!queue.blocked.empty() &&
           queue.blocked.begin()->first <= queue.finished)
      place(*queue.blocked.extract(queue.blocked.begin()).mapped());
  }
  place(queue);
  if (queue.wakeAt != Queue::kNever)
    wakeWaiters(queue);
  ensureWatcher();
}

void Dispatcher::wakeWaiters(Queue &queue) {
  queue.wakeAt = Queue::kNever;
  progress.notify_all();
}

std::shared_ptr<Queue> Dispatcher::findRunnable() const {
  for (const Queue &queue : ready)
    if (queue.pending.front().serial <= overdue)
      return queue.self;
  return nullptr;
}

void Dispatcher::ensureWatcher() {
  if (watcher != Watcher::Absent || stopping || ready.empty())
    return;
  watcher = Watcher::Summoned;
  summonThread();
}

void Dispatcher::summonThread() {
  if (idleThreads > 0)
    summons.notify_one();
  else if (!stopping && threads.size() < kMaxThreads + waiting)
    threads.emplace_back([this] { serve(); });
}

/// Returns a queue whose work has lain for a tick, or null once no more comes.
std::shared_ptr<Queue> Dispatcher::watch(Lock &lock) {
  while (true) {
    uint64_t lastSerial = serial;
    summons.wait_for(lock, random ? kSeededTick : kTick,
                     [&] { return stopping; });
    overdue = lastSerial;
    std::shared_ptr<Queue> queue = findRunnable();
    if (queue || serial == overdue)
      return queue;
  }
}

void Dispatcher::serve() {
  Lock lock(mutex);
  while (true) {
    ++idleThreads;
    summons.wait(lock,
                 [&] { return stopping || watcher == Watcher::Summoned; });
    --idleThreads;
    if (stopping)
      return;
    watcher = Watcher::Present;
    std::shared_ptr<Queue> queue = watch(lock);
    watcher = Watcher::Absent;
    // What has lain as long need not lie for another tick.
    for (; queue; queue = findRunnable())
      drain({std::move(queue), Queue::kNever}, lock);
  }
}

} // namespace ptxjit::runtime
