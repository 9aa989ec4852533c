//===- Stream.cpp - Queues of work, and points in them --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Stream.h"

#include "Grid.h"
#include "HostFunctions.h"
#include "MakeError.h"
#include "Submit.h"
#include "ptxjit/Runtime/Capture.h"

namespace ptxjit::runtime {

using Clock = std::chrono::steady_clock;

static std::atomic<uint64_t> lastId = 0;

static Error queryPoints(Context &context, llvm::ArrayRef<QueuePoint> points) {
  bool reached = context.getDevice().getDispatcher().isReached(points);
  if (reached || context.hasFaulted())
    return context.getFault();
  return {ErrorCode::NotReady, "not finished"};
}

static Error waitForPoints(Context &context,
                           llvm::ArrayRef<QueuePoint> points) {
  if (Error error = HostCallScope::checkMayWait())
    return error;
  context.getDevice().getDispatcher().wait(points);
  return context.getFault();
}

Stream::Stream(Context &context, StreamKind kind)
    : context(context), id(++lastId),
      queue(std::make_shared<Queue>(context, kind)) {}

StreamKind Stream::getKind() const { return queue->kind; }

Error Stream::launch(Kernel &kernel, const LaunchConfig &config,
                     std::span<const char> params) {
  if (params.size() != kernel.getInfo().paramBytes)
    return makeError(ErrorCode::InvalidValue,
                     "kernel '{0}' takes {1} bytes of parameters, not {2}",
                     kernel.getInfo().name, kernel.getInfo().paramBytes,
                     params.size());
  if (context.captures->isAnyActive())
    if (auto outcome =
            context.captures->add(*this, KernelWork(kernel, config, params)))
      return *outcome;
  Result<KernelVariant *> variant =
      kernel.prepare(config, params, context.stackBytes);
  if (!variant)
    return variant.takeError();
  if ((*variant)->services)
    context.launchedServices |= (*variant)->services;
  auto run = [&kernel, &variant = **variant, config,
              module = kernel.getModule().shared_from_this(),
              params = llvm::SmallVector<char, 128>(
                  params.begin(), params.end())](Context &context) {
    GridLaunch launch = {.variant = variant,
                         .config = config,
                         .params = params,
                         .globals = module->getWindow(Segment::Global),
                         .constants = module->getWindow(Segment::Const),
                         .id = ++context.launches,
                         .kernelName = kernel.getInfo().name,
                         .fileName = module->getProgram().getInfo().name,
                         .kernel = &kernel};
    if (Error error = runGrid(launch, context.getDevice().getWorkers(),
                              *context.services))
      context.setFault(std::move(error));
    // The launch that cancelled this one may still be wording its fault.
    while (context.services->cancelled && !context.hasFaulted())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  return submit(std::move(run), Completion::Async);
}

Error Stream::call(std::function<void()> function) {
  if (Error error = context.captures->refuse(*this))
    return error;
  return submit(
      [function = std::move(function)](Context &) {
        HostCallScope scope;
        function();
      },
      Completion::Async);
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
  context.getDevice().getDispatcher().submit(queue, std::move(operation),
                                             Completion::Async);
  return Error::success();
}

Result<char *> Stream::allocate(size_t bytes, MemoryPool &pool) {
  if (context.hasFaulted())
    return context.getFault();
  Memory &memory = context.getDevice().getMemory();
  if (context.captures->isAnyActive()) {
    auto reserved = GraphMemory::create(memory, bytes);
    if (!reserved)
      return reserved.takeError();
    if (auto outcome = context.captures->add(*this, AllocateWork{*reserved}))
      return *outcome ? Result<char *>(*outcome)
                      : (*reserved)->getAllocation().base;
  }
  return memory.allocate(bytes, pool);
}

Error Stream::free(const void *base) {
  if (context.captures->isAnyActive())
    if (auto outcome = context.captures->add(*this, FreeWork{base}))
      return *outcome;
  Memory &memory = context.getDevice().getMemory();
  Result<uint64_t> allocation = memory.announceFree(base);
  if (!allocation)
    return allocation.takeError();
  // By then, a graph's next launch may have allocated it again.
  Error error = notify([&memory, base, id = *allocation](ErrorCode) {
    (void)memory.free(base, id);
  });
  return error ? error : context.getFault();
}

Error Stream::record(Event &event, EventUse use) {
  Event::Record record;
  std::optional<Error> outcome;
  if (context.captures->isAnyActive()) {
    if (use == EventUse::External)
      if (auto added = context.captures->add(
              *this, RecordWork{event.shared_from_this()}))
        return *added;
    outcome = context.captures->record(*this, record.captured);
    if (outcome && *outcome)
      return *outcome;
  }
  if (use == EventUse::External)
    return {ErrorCode::IllegalState, "the stream is not capturing"};
  if (!outcome) {
    record.time = std::make_shared<Clock::time_point>();
    Operation operation;
    operation.work = [time = record.time] { *time = Clock::now(); };
    record.point = context.getDevice().getDispatcher().submit(
        queue, std::move(operation), Completion::Async);
  }
  std::scoped_lock lock(event.mutex);
  event.record = std::move(record);
  return context.getFault();
}

Error Stream::wait(Event &event, EventUse use) {
  if (use == EventUse::External)
    return context.captures->add(*this, WaitWork{event.shared_from_this()})
        .value_or(
            Error{ErrorCode::IllegalState, "the stream is not capturing"});
  Event::Record record = event.getRecord();
  if (!record.point.queue && !record.captured)
    return context.getFault();
  if (record.captured || context.captures->isAnyActive())
    if (auto outcome = context.captures->wait(*this, record.captured.get()))
      return *outcome;
  Operation operation;
  operation.dependencies.push_back(std::move(record.point));
  context.getDevice().getDispatcher().submit(queue, std::move(operation),
                                             Completion::Async);
  return context.getFault();
}

Error Stream::query() const {
  if (Error error = context.captures->refuse(*this))
    return error;
  return queryPoints(context,
                     context.getDevice().getDispatcher().getBacklog(*queue));
}

Error Stream::synchronize() {
  if (Error error = context.captures->refuse(*this))
    return error;
  return waitForPoints(context,
                       context.getDevice().getDispatcher().getBacklog(*queue));
}

Event::Record Event::getRecord() const {
  std::scoped_lock lock(mutex);
  return record;
}

Error Event::query() const {
  Record last = getRecord();
  return last.captured ? context.getCaptures().refuse(*last.captured)
                       : queryPoints(context, last.point);
}

Error Event::synchronize() const {
  Record last = getRecord();
  return last.captured ? context.getCaptures().refuse(*last.captured)
                       : waitForPoints(context, last.point);
}

Result<std::chrono::nanoseconds> Event::getTimeSince(const Event &start) const {
  Record first = start.getRecord();
  Record last = getRecord();
  for (const auto &captured : {first.captured, last.captured})
    if (captured)
      return context.getCaptures().refuse(*captured);
  if (!timed || !start.timed || !first.time || !last.time)
    return Error{ErrorCode::InvalidHandle, "the event has no time"};
  if (Error error = queryPoints(context, {first.point, last.point}))
    return error;
  return *last.time - *first.time;
}

} // namespace ptxjit::runtime
