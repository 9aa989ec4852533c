//===- Stream.h - Queues of work, and points in them ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_STREAMS_STREAM_H
#define PTXJIT_RUNTIME_STREAMS_STREAM_H

#include "ptxjit/Runtime/Kernels/Module.h"
#include "ptxjit/Runtime/Streams/Context.h"
#include "ptxjit/Runtime/Support/SharedFile.h"
#include "ptxjit/Runtime/Threads/QueuePoint.h"

#include <chrono>
#include <map>

namespace ptxjit::runtime {

class SharedRecords;
struct CapturePoint;
struct CopyWork;
struct NativeWork;
struct ValueWork;

/// Attributes that tune a GPU, and so are only kept, by their CUDA numbers.
using Hints = std::map<int, std::vector<char>>;

/// Some points in other queues that a queue has waited for, directly or not.
using Predecessors = std::shared_ptr<const std::vector<QueuePoint>>;

enum class StreamKind : uint8_t {
  /// Waits for the earlier work of its context's blocking streams.
  Legacy,
  /// Waits for the earlier work of its context's legacy stream.
  Blocking,
  NonBlocking
};

enum class Completion : uint8_t {
  /// The call returns at once, unless it copies to pageable memory, within the
  /// host, or from more pageable memory than can be put aside.
  Async,
  /// It returns when its work is done.
  Sync,
  /// As `Sync`, unless it stays within device memory. CUDA's synchronous calls
  /// are so.
  SyncForHost,
  /// It returns at once in any case, as the operations of a graph do.
  Deferred,
  /// The same, for work that was checked when it was queued. The host may since
  /// have queued a free of its memory.
  Checked
};

/// Writes the low `elementBytes` (1, 2 or 4) of `value` to each element of
/// `rows` rows, which start `pitch` bytes apart.
struct Fill {
  void *to;
  uint32_t value;
  unsigned elementBytes;
  size_t rowElements;
  size_t rows = 1;
  size_t pitch = 0;
};

struct HostCall {
  void (*function)(void *);
  void *argument;
};

/// Whether capture makes an event's use a node of the graph, or only an edge.
enum class EventUse : uint8_t { Internal, External };

/// A point in a stream that the host and other streams can wait for. One that
/// was never recorded counts as reached. Thread-safe.
class PTXJIT_API Event : public std::enable_shared_from_this<Event> {
public:
  explicit Event(Context &context, bool timed = true)
      : context(context), timed(timed) {}
  /// One that all processes which have it can record and wait for: a new one,
  /// or else the one that gave `name`.
  static Result<std::shared_ptr<Event>>
  createShared(Context &context, const SharedFile::Name *name = nullptr);

  Context &getContext() const { return context; }
  bool isTimed() const { return timed; }
  /// Nothing unless it is shared.
  std::optional<SharedFile::Name> getName() const;

  /// Fails with `NotReady` until the point is reached.
  Error query() const;
  Error synchronize() const;
  Result<std::chrono::nanoseconds> getTimeSince(const Event &start) const;

private:
  friend class Stream;

  struct Record {
    QueuePoint point;
    std::shared_ptr<std::chrono::steady_clock::time_point> time;
    /// In place of the others, if it was recorded during capture.
    std::shared_ptr<const CapturePoint> captured = nullptr;
    Predecessors predecessors = nullptr;
  };

  Record getRecord() const;

  Context &context;
  bool timed;
  std::shared_ptr<SharedRecords> shared;
  mutable std::mutex mutex;
  Record record;
};

/// Runs its operations in order, while the caller goes on. Destroying it does
/// not cancel them. During capture it adds them to a graph instead.
/// Thread-safe.
class PTXJIT_API Stream {
public:
  Stream(Context &context, StreamKind kind);

  Context &getContext() const { return context; }
  StreamKind getKind() const { return kind; }
  /// Never that of another stream.
  uint64_t getId() const { return id; }
  Hints getHints() const;
  void setHints(Hints all);

  /// `params` is the kernel's param window. A failure to compile is reported
  /// here, and a fault by a later call. A capture keeps `ownHints`, and takes
  /// the others from the stream.
  Error launch(Kernel &kernel, const LaunchConfig &config,
               std::span<const char> params, Hints ownHints = {});
  Error launch(const NativeWork &work, Completion completion);

  /// Either side may be host memory that the device does not know.
  Error copy(const CopyWork &copy, Completion completion);
  Error fill(const Fill &fill, Completion completion);
  Error access(const ValueWork &work);
  /// `function` must not wait for the device. It cannot be captured.
  Error call(std::function<void()> function);
  Error call(HostCall call);
  /// As `call`, but it also runs after a fault, whose code it gets.
  Error notify(std::function<void(ErrorCode)> function);

  Result<char *> allocate(size_t bytes, MemoryPool &pool);
  /// The memory lasts until the stream's earlier work is done.
  Error free(const void *base);
  /// The same, whatever captures there are.
  Error release(const void *base);

  Error record(Event &event, EventUse use = EventUse::Internal);
  /// Makes later work wait for the point that `event` has now.
  Error wait(Event &event, EventUse use = EventUse::Internal);

  /// Fails with `NotReady` while it has work.
  Error query() const;
  Error synchronize();

private:
  friend class Context;
  friend class ExecutableGraph;

  QueuePoint follow(std::span<const QueuePoint> points);
  Predecessors getPredecessors() const;
  void addPredecessors(const Event::Record &record);
  /// Whether an operation would start at once.
  bool isIdle() const;

  /// `task` is skipped after a fault. Defined in Submit.h.
  template <typename Task>
  Error submit(Task task, bool waits = false);

  Context &context;
  StreamKind kind;
  uint64_t id;
  std::shared_ptr<Queue> queue;
  mutable std::mutex mutex;
  Predecessors predecessors;
  Hints hints;
  std::atomic<bool> hasGridBarrier = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_STREAMS_STREAM_H
