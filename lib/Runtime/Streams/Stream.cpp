//===- Stream.cpp - Queues of work, and points in them --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Streams/Stream.h"

#include "Poll.h"
#include "Runtime/Inspection/Findings.h"
#include "Runtime/Kernels/KernelVariant.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Memory/Arena.h"
#include "Runtime/Nested/LaunchTree.h"
#include "Runtime/Support/MakeError.h"
#include "SharedRecords.h"
#include "Submit.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Runtime/Streams/Capture.h"
#include "ptxjit/Runtime/Streams/MemoryPool.h"

namespace ptxjit::runtime {

using Clock = std::chrono::steady_clock;

static std::atomic<uint64_t> lastId = 0;

static Error getOutcome(const Context &context, bool reached) {
  if (reached || context.hasFaulted())
    return context.getFault();
  return {ErrorCode::NotReady, "not finished"};
}

static Error queryPoints(Context &context, llvm::ArrayRef<QueuePoint> points) {
  return getOutcome(context,
                    context.getHost().getDispatcher().isReached(points));
}

static Error waitForPoints(Context &context,
                           llvm::ArrayRef<QueuePoint> points) {
  Host &host = context.getHost();
  if (Error error = HostCallScope::checkMayWait();
      error && !host.getDispatcher().isReached(points))
    return error;
  host.getDispatcher().wait(points);
  host.getMemory().shrinkCaches(/*fully=*/false);
  return context.getFault();
}

Stream::Stream(Context &context, StreamKind kind)
    : context(context), kind(kind), id(++lastId),
      queue(std::make_shared<Queue>(context.getId(),
                                    kind == StreamKind::Blocking
                                        ? context.getLegacyStream().queue
                                        : nullptr)) {}

Hints Stream::getHints() const {
  std::scoped_lock lock(mutex);
  return hints;
}

void Stream::setHints(Hints all) {
  std::scoped_lock lock(mutex);
  hints = std::move(all);
}

Error Stream::launch(Kernel &kernel, const LaunchConfig &config,
                     std::span<const char> params, Hints ownHints) {
  if (params.size() != kernel.getInfo().paramBytes)
    return makeError(ErrorCode::InvalidValue,
                     "kernel '{0}' takes {1} bytes of parameters, not {2}",
                     getDisplayName(kernel.getInfo().name),
                     kernel.getInfo().paramBytes, params.size());
  if (context.captures->isAnyActive()) {
    KernelWork work(kernel, config, params);
    work.hints = std::move(ownHints);
    work.hints.merge(getHints());
    if (auto outcome = context.captures->add(*this, std::move(work)))
      return *outcome;
  }
  // On a GPU, a cooperative launch leaves its barrier to the stream's later
  // kernels, and programs that forget to ask for one come to depend on that.
  if (!config.cooperative && hasGridBarrier &&
      kernel.getInfo().usesGridBarrier) {
    LaunchConfig together = config;
    together.cooperative = true;
    if (!kernel.check(together))
      return launch(kernel, together, params);
  }
  Result<KernelVariant *> variant =
      kernel.prepare(config, params, context.stackBytes);
  if (!variant)
    return variant.takeError();
  if (config.cooperative)
    hasGridBarrier = true;
  if ((*variant)->services)
    context.launchedServices |= (*variant)->services;
  auto run = [&kernel, &variant = **variant, config = kernel.complete(config),
              module = kernel.getModule().shared_from_this(),
              params = llvm::SmallVector<char, 128>(
                  params.begin(), params.end())](Context &context) {
    HostServices &services = *context.services;
    std::shared_lock running(services.running, std::defer_lock);
    if (variant.options.checks.memory && isCollectingReports())
      running.lock();
    Error error = runWithChildren(
        kernel, variant, config, params,
        {services, context, context.stackBytes, context.launches});
    running = {};
    // A launch without CUDA returns its fault, and spoils no later one anyway.
    if (error && !config.hostArrays &&
        forgiveFault(error, variant.options.checks)) {
      // Every launch that has seen the flag must end before it is cleared.
      std::scoped_lock alone(services.running);
      services.cancelled = context.hasFaulted();
    } else if (error) {
      context.setFault(std::move(error));
    }
    // The launch that cancelled this one may still be wording its fault.
    while (services.cancelled && !context.hasFaulted())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  return submit(std::move(run));
}

Error Stream::call(std::function<void()> function) {
  if (Error error = context.captures->refuse(*this))
    return error;
  return submit([function = std::move(function)](Context &) {
    HostCallScope scope;
    function();
  });
}

Error Stream::call(HostCall hostCall) {
  if (context.captures->isAnyActive())
    if (auto outcome = context.captures->add(*this, hostCall))
      return *outcome;
  return call([hostCall] { hostCall.function(hostCall.argument); });
}

Error Stream::notify(std::function<void(ErrorCode)> function) {
  if (Error error = context.captures->refuse(*this))
    return error;
  Operation operation;
  operation.work = [&context = context, function = std::move(function)] {
    HostCallScope scope;
    function(context.getFault().code);
  };
  context.getHost().getDispatcher().submit(queue, std::move(operation));
  return Error::success();
}

Result<char *> Stream::allocate(size_t bytes, MemoryPool &pool) {
  if (context.hasFaulted())
    return context.getFault();
  if (context.captures->isAnyActive())
    if (auto outcome = context.captures->allocate(*this, bytes))
      return std::move(*outcome);
  if (Error error = Captures::checkUnsafeCall())
    return error;

  llvm::SmallVector<QueuePoint> passed = {{queue, Queue::kNever}};
  if (pool.followsEvents && queue->legacy)
    passed.push_back({queue->legacy, Queue::kNever});
  if (Predecessors others = getPredecessors(); others && pool.followsEvents)
    llvm::append_range(passed, *others);
  std::vector<QueuePoint> awaited;
  Result<char *> base = pool.allocate(bytes, passed, awaited);
  if (!base) {
    pool.memory.shrinkCaches(/*fully=*/true);
    base = pool.allocate(bytes, passed, awaited);
  }
  // Even an empty operation makes the stream come after the legacy stream.
  if (!awaited.empty() || queue->legacy)
    follow(awaited);
  return base;
}

Error Stream::free(const void *base) {
  if (context.captures->isAnyActive())
    if (auto outcome = context.captures->add(*this, FreeWork{base}))
      return *outcome;
  if (Error error = Captures::checkUnsafeCall())
    return error;
  return release(base);
}

Error Stream::release(const void *base) {
  Memory &memory = context.getHost().getMemory();
  Result<Allocation> allocation = memory.announceFree(base);
  if (!allocation)
    return allocation.takeError();
  MemoryPool::Key spare = {};
  if (allocation->pool)
    spare = allocation->pool->addSpare(*allocation, follow({}));
  Memory::Pages graphPages =
      allocation->kind == MemoryKind::Graph ? memory.getPages(base) : nullptr;
  Operation operation;
  operation.work = [&memory, freed = *allocation, spare, graphPages] {
    if (graphPages)
      graphPages->setAside();
    // By now, another allocation may have its addresses.
    (void)memory.free(freed.base, freed.id);
    if (freed.pool)
      freed.pool->makeIdle(spare);
  };
  context.getHost().getDispatcher().submit(queue, std::move(operation));
  return context.getFault();
}

QueuePoint Stream::follow(std::span<const QueuePoint> points) {
  Operation operation;
  llvm::append_range(operation.dependencies, points);
  return context.getHost().getDispatcher().submit(queue, std::move(operation));
}

Predecessors Stream::getPredecessors() const {
  std::scoped_lock lock(mutex);
  return predecessors;
}

/// Only pools ask, so it does no harm to forget the oldest.
void Stream::addPredecessors(const Event::Record &record) {
  constexpr size_t kMaxPredecessors = 16;
  if (record.point.queue == queue)
    return;
  std::vector<QueuePoint> points = {record.point};
  std::scoped_lock lock(mutex);
  for (const Predecessors &more : {record.predecessors, predecessors}) {
    if (!more)
      continue;
    for (const QueuePoint &point : *more) {
      auto same = std::ranges::find(points, point.queue, &QueuePoint::queue);
      if (same != points.end())
        same->count = std::max(same->count, point.count);
      else if (points.size() < kMaxPredecessors)
        points.push_back(point);
    }
  }
  predecessors = std::make_shared<std::vector<QueuePoint>>(std::move(points));
}

bool Stream::isIdle() const {
  return context.getHost().getDispatcher().isIdle(*queue);
}

Error Stream::record(Event &event, EventUse use) {
  Event::Record record;
  std::optional<Error> outcome;
  if (context.captures->isAnyActive()) {
    if (use == EventUse::External)
      if (auto added = context.captures->add(
              *this, RecordWork{event.shared_from_this()}))
        return *added;
    // Other processes could not tell when a launch of the graph will come.
    if (event.shared)
      if (Error error = context.captures->refuse(*this))
        return error;
    outcome = context.captures->record(*this, record.captured);
    if (outcome && *outcome)
      return *outcome;
  }
  if (use == EventUse::External)
    return {ErrorCode::IllegalState, "the stream is not capturing"};
  if (!outcome) {
    record.time = std::make_shared<Clock::time_point>();
    Operation operation;
    operation.work = [time = record.time, shared = event.shared,
                      number = event.shared ? event.shared->add() : 0] {
      *time = Clock::now();
      if (shared)
        shared->reach(number);
    };
    record.predecessors = getPredecessors();
    record.point =
        context.getHost().getDispatcher().submit(queue, std::move(operation));
  }
  std::scoped_lock lock(event.mutex);
  event.record = std::move(record);
  return context.getFault();
}

Error Stream::wait(Event &event, EventUse use) {
  Event::Record record = event.getRecord();
  // No node can wait for an event of a capture that has ended.
  if (use == EventUse::External &&
      (!record.captured ||
       Captures::explain(*record.captured).code == ErrorCode::CapturedEvent))
    return context.captures->add(*this, WaitWork{event.shared_from_this()})
        .value_or(
            Error{ErrorCode::IllegalState, "the stream is not capturing"});
  if (!record.point.queue && !record.captured && !event.shared)
    return context.getFault();
  if (record.captured || context.captures->isAnyActive())
    if (auto outcome = context.captures->wait(*this, record.captured.get()))
      return *outcome;
  if (event.shared)
    return submit([shared = event.shared,
                   number = event.shared->getLast()](Context &context) {
      pollInStream(context, [&] { return shared->isReached(number); });
    });
  follow({&record.point, 1});
  addPredecessors(record);
  return context.getFault();
}

Error Stream::query() const {
  if (Error error = context.captures->refuse(*this))
    return error;
  return queryPoints(context,
                     context.getHost().getDispatcher().getBacklog(*queue));
}

Error Stream::synchronize() {
  if (Error error = context.captures->refuse(*this))
    return error;
  return waitForPoints(context,
                       context.getHost().getDispatcher().getBacklog(*queue));
}

Result<std::shared_ptr<Event>>
Event::createShared(Context &context, const SharedFile::Name *name) {
  Result<std::shared_ptr<SharedRecords>> records = SharedRecords::create(name);
  if (!records)
    return records.takeError();
  auto event = std::make_shared<Event>(context, /*timed=*/false);
  event->shared = *records;
  return event;
}

std::optional<SharedFile::Name> Event::getName() const {
  return shared ? std::optional(shared->getName()) : std::nullopt;
}

Event::Record Event::getRecord() const {
  std::scoped_lock lock(mutex);
  return record;
}

Error Event::query() const {
  Record last = getRecord();
  Error error = last.captured ? context.getCaptures().refuse(*last.captured)
                              : Captures::checkUnsafeCall();
  if (error || !shared)
    return error ? error : queryPoints(context, last.point);
  return getOutcome(context, shared->isReached(shared->getLast()));
}

Error Event::synchronize() const {
  Record last = getRecord();
  Error error = last.captured ? context.getCaptures().refuse(*last.captured)
                              : Captures::checkUnsafeCall();
  if (error || !shared)
    return error ? error : waitForPoints(context, last.point);
  uint64_t number = shared->getLast();
  poll(context, [&] { return shared->isReached(number); });
  return context.getFault();
}

Result<std::chrono::nanoseconds> Event::getTimeSince(const Event &start) const {
  Record first = start.getRecord();
  Record last = getRecord();
  for (const auto &captured : {first.captured, last.captured})
    if (captured)
      return Captures::explain(*captured);
  if (&context != &start.context || !timed || !start.timed || !first.time ||
      !last.time)
    return Error{ErrorCode::InvalidHandle, "the event has no time"};
  if (Error error = queryPoints(context, {first.point, last.point}))
    return error;
  return *last.time - *first.time;
}

} // namespace ptxjit::runtime
