//===- Capture.h - Turning a stream's work into a graph -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Capture starts in one stream, the *origin*, and spreads to those that wait
// for its events. A call that capture cannot express fails, and *invalidates*
// the capture, which then gives no graph.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_STREAMS_CAPTURE_H
#define PTXJIT_RUNTIME_STREAMS_CAPTURE_H

#include "ptxjit/Runtime/Streams/Graph.h"

namespace ptxjit::runtime {

struct Capture;

/// Whose unsafe calls, such as an allocation, a capture forbids. The numbers
/// are CUDA's, here and in the next.
enum class CaptureMode : uint8_t { Global, ThreadLocal, Relaxed };
enum class CaptureStatus : uint8_t { None, Active, Invalidated };

/// Where a stream stands in a capture, or stood when it recorded an event.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  /// What the next node depends on.
  Graph::Nodes frontier;
};

struct CaptureInfo {
  CaptureStatus status = CaptureStatus::None;
  uint64_t id = 0;
  std::shared_ptr<Graph> graph = nullptr;
  Graph::Nodes frontier = {};
};

/// The captures of one context. Thread-safe.
class PTXJIT_API Captures {
public:
  ~Captures();

  /// Sets which captures restrict this thread, and returns the earlier mode.
  static CaptureMode exchangeThreadMode(CaptureMode mode);

  /// Fails if a capture in any context forbids this thread's unsafe calls.
  static Error checkUnsafeCall();

  /// Fails if a capture is adding to `graph`.
  static Error checkNotTarget(const Graph &graph);

  /// If not, streams need not ask anything else.
  bool isAnyActive() const { return active.load(std::memory_order_relaxed); }

  /// The first nodes depend on `frontier`.
  Error begin(const Stream &stream, CaptureMode mode,
              std::shared_ptr<Graph> graph, Graph::Nodes frontier = {});
  Result<std::shared_ptr<Graph>> end(const Stream &stream);
  /// For a stream that is being destroyed.
  void forget(const Stream &stream);

  Result<CaptureInfo> getInfo(const Stream &stream);
  Error updateFrontier(const Stream &stream, const Graph::Nodes &nodes,
                       bool replace);

  /// Each of these gives the outcome of an operation that capture has taken or
  /// forbidden, and nothing for one that the stream must run.
  std::optional<Error> add(const Stream &stream, Work work,
                           Completion completion = Completion::Async);
  std::optional<Result<char *>> allocate(const Stream &stream, size_t bytes);
  std::optional<Error> record(const Stream &stream,
                              std::shared_ptr<const CapturePoint> &point);
  /// `point` is null for an event that was recorded outside any capture.
  std::optional<Error> wait(const Stream &stream, const CapturePoint *point);

  /// These fail if a capture forbids waiting for `stream`, for an event, or for
  /// the context.
  Error refuse(const Stream &stream);
  Error refuse(const CapturePoint &point);
  Error refuseAll();
  /// Why an event that was recorded at `point` has no state. It breaks nothing.
  static Error explain(const CapturePoint &point);

private:
  struct Member : CapturePoint {
    StreamKind kind;
  };

  /// Null if `stream` is not capturing.
  Result<Member *> find(const Stream &stream);
  void join(const Stream &stream, CapturePoint point);
  void finish(Capture &capture);

  /// By the id of their streams.
  std::unordered_map<uint64_t, Member> members;
  std::atomic<bool> active = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_STREAMS_CAPTURE_H
