//===- Streams.cpp - Streams and events -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hints.h"
#include "ptxjit/Runtime/Support/PerThread.h"

#include <cstring>
#include <unistd.h>

using namespace ptxjit::driver;

Stream &ptxjit::driver::getPerThreadStream(Context &context) {
  using Streams = std::map<std::weak_ptr<Context>, Stream, std::owner_less<>>;
  auto &streams = ptxjit::runtime::getPerThread<Streams>();
  std::erase_if(streams,
                [](const auto &entry) { return entry.first.expired(); });
  return streams
      .try_emplace(context.weak_from_this(), context, StreamKind::Blocking)
      .first->second;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return withContext([&](Driver &driver, const auto &context) {
    if (!stream || (flags & ~CU_STREAM_NON_BLOCKING))
      return CUDA_ERROR_INVALID_VALUE;
    StreamKind kind = flags ? StreamKind::NonBlocking : StreamKind::Blocking;
    *stream = driver.streams.add(std::make_shared<Stream>(*context, kind),
                                 context.get());
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags,
                                    int priority) {
  CUlaunchAttributeValue value = {.priority = priority};
  CUresult result = cuStreamCreate(stream, flags);
  return result ? result
                : cuStreamSetAttribute(*stream, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                                       &value);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  return withDriver([&](Driver &driver) {
    return withMember(driver.streams.find(stream), [&](Stream &queue) {
      queue.getContext().getCaptures().forget(queue);
      return destroyObject(&Driver::streams, stream);
    });
  });
}

/// CUDA answers some questions only about a stream that is not capturing.
template <typename Body>
static CUresult describeUncaptured(CUstream stream, Body body) {
  return withStream(stream, [&](Stream &queue) {
    return queue.getKind() == StreamKind::Legacy
               ? body(queue)
               : withUncapturedStream(stream, body);
  });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) {
  return withUncapturedStream(stream, [&](Stream &queue) {
    return store(flags, queue.getKind() == StreamKind::NonBlocking
                            ? CU_STREAM_NON_BLOCKING
                            : CU_STREAM_DEFAULT);
  });
}

CUresult cuStreamGetPriority(CUstream stream, int *priority) {
  CUlaunchAttributeValue value;
  CUresult result =
      cuStreamGetAttribute(stream, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value);
  return result ? result : store(priority, value.priority);
}

CUresult cuStreamGetAttribute(CUstream stream, CUlaunchAttributeID attribute,
                              CUlaunchAttributeValue *value) {
  return withStream(stream, [&](Stream &queue) {
    return getHint(queue.getHints(), HintOwner::Stream, attribute, value);
  });
}

CUresult cuStreamSetAttribute(CUstream stream, CUlaunchAttributeID attribute,
                              const CUlaunchAttributeValue *value) {
  return withStream(stream, [&](Stream &queue) {
    Hints hints = queue.getHints();
    CUresult result = setHint(hints, HintOwner::Stream, attribute, value);
    queue.setHints(std::move(hints));
    return result;
  });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return withStream(from, [&](Stream &source) {
    return withStream(to, [&](Stream &target) {
      if (&source.getContext() != &target.getContext())
        return CUDA_ERROR_INVALID_VALUE;
      target.setHints(source.getHints());
      return CUDA_SUCCESS;
    });
  });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id) {
  return describeUncaptured(
      stream, [&](Stream &queue) { return store(id, queue.getId()); });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device) {
  return describeUncaptured(stream, [&](Stream &queue) {
    return store(device, DriverContext::of(queue.getContext()).ordinal);
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  return withStream(stream, [&](Stream &queue) {
    return store(context, DriverContext::of(queue.getContext()).handle);
  });
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context,
                           CUgreenCtx *greenContext) {
  storeIfWanted(greenContext, nullptr);
  return cuStreamGetCtx(stream, context);
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback,
                             void *userData, unsigned flags) {
  if (!callback || flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  return withStream(stream, [&](Stream &queue) {
    return queue.notify([=](ErrorCode code) {
      callback(stream, static_cast<CUresult>(code), userData);
    });
  });
}

/// A capture forbids this in the same way once it is broken.
template <typename Body>
static CUresult observe(CUstream stream, Body body) {
  CUresult result = withUncapturedStream(stream, [&](Stream &queue) {
    Error error = Captures::checkUnsafeCall();
    return error ? error : body(queue);
  });
  return result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
             ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
             : result;
}

CUresult cuStreamQuery(CUstream stream) {
  return observe(stream, std::mem_fn(&Stream::query));
}

CUresult cuStreamSynchronize(CUstream stream) {
  return observe(stream, std::mem_fn(&Stream::synchronize));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  if (flags > CU_EVENT_WAIT_EXTERNAL)
    return CUDA_ERROR_INVALID_VALUE;
  return withStream(stream, [&](Stream &queue) {
    return withEvent(event, [&](Event &point) {
      return queue.wait(point, static_cast<EventUse>(flags));
    });
  });
}

static CUresult addSharedEvent(CUevent *event, const SharedFile::Name *name) {
  return withContext([&](Driver &driver, const auto &context) {
    auto created = Event::createShared(*context, name);
    if (created)
      *event = driver.events.add(*created, context.get());
    return created.takeError();
  });
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return withContext([&](Driver &driver, const auto &context) {
    bool timed = !(flags & CU_EVENT_DISABLE_TIMING);
    if (!event || flags >= 2 * CU_EVENT_INTERPROCESS ||
        (timed && (flags & CU_EVENT_INTERPROCESS)))
      return CUDA_ERROR_INVALID_VALUE;
    if (flags & CU_EVENT_INTERPROCESS)
      return addSharedEvent(event, /*name=*/nullptr);
    *event = driver.events.add(std::make_shared<Event>(*context, timed),
                               context.get());
    return CUDA_SUCCESS;
  });
}

CUresult cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event) {
  if (!handle)
    return CUDA_ERROR_INVALID_VALUE;
  return withEvent(event, [&](Event &found) {
    std::optional<SharedFile::Name> name = found.getName();
    if (!name)
      return CUDA_ERROR_INVALID_HANDLE;
    *handle = {};
    std::memcpy(handle, &*name, sizeof(*name));
    return CUDA_SUCCESS;
  });
}

CUresult cuIpcOpenEventHandle(CUevent *event, CUipcEventHandle handle) {
  SharedFile::Name name = {};
  std::memcpy(&name, &handle, sizeof(name));
  if (name.process == getpid())
    return CUDA_ERROR_INVALID_CONTEXT;
  if (!event)
    return CUDA_ERROR_INVALID_VALUE;
  CUresult result = addSharedEvent(event, &name);
  return result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_MAP_FAILED : result;
}

CUresult cuEventDestroy_v2(CUevent event) {
  return withEvent(
      event, [&](Event &) { return destroyObject(&Driver::events, event); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream,
                                unsigned flags) {
  if (flags > CU_EVENT_RECORD_EXTERNAL)
    return CUDA_ERROR_INVALID_VALUE;
  return withStream(stream, [&](Stream &queue) {
    return withEvent(event, [&](Event &point) {
      if (&point.getContext() != &queue.getContext())
        return CUDA_ERROR_INVALID_HANDLE;
      return toResult(queue.record(point, static_cast<EventUse>(flags)));
    });
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

CUresult cuEventQuery(CUevent event) {
  return withEvent(event, std::mem_fn(&Event::query));
}

CUresult cuEventSynchronize(CUevent event) {
  return withEvent(event, std::mem_fn(&Event::synchronize));
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start,
                               CUevent end) {
  return withEvent(start, [&](Event &first) {
    return withEvent(end, [&](Event &last) {
      if (!milliseconds)
        return CUDA_ERROR_INVALID_VALUE;
      auto time = last.getTimeSince(first);
      if (!time)
        return toResult(time.takeError());
      return store(milliseconds,
                   std::chrono::duration<float, std::milli>(*time).count());
    });
  });
}
