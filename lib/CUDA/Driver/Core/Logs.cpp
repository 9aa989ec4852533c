//===- Logs.cpp - Telling the user and the program of errors --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// None of this needs the driver to have started.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "ptxjit/Runtime/Support/Log.h"

#include <deque>
#include <fstream>

using namespace ptxjit::driver;

namespace {

struct Callback {
  CUlogsCallback function;
  void *data;
};

/// The newest messages, each a line, by their numbers.
class History {
public:
  void add(const std::string &message) {
    constexpr size_t kMaxMessages = 100;
    std::scoped_lock lock(mutex);
    lines.push_back(message.ends_with('\n') ? message : message + '\n');
    if (lines.size() > kMaxMessages)
      lines.pop_front();
    ++end;
  }

  CUlogIterator getEnd() {
    std::scoped_lock lock(mutex);
    return end;
  }

  /// Those from `next` on, which it advances. If they do not fit in `room`, a
  /// note replaces the oldest. Nothing if not even one fits.
  std::optional<std::string> read(CUlogIterator &next, size_t room) {
    constexpr std::string_view kNote = "(older messages are lost)\n";
    std::scoped_lock lock(mutex);
    if (next > end)
      return std::nullopt;
    auto join = [&](size_t count) {
      std::string text(count < end - next ? kNote : "");
      for (size_t i = lines.size() - count; i < lines.size(); ++i)
        text += lines[i];
      return text;
    };
    size_t count = std::min<size_t>(end - next, lines.size());
    while (count && join(count).size() > room)
      --count;
    if (!count && next != end)
      return std::nullopt;
    std::string text = join(count);
    next = end;
    return text;
  }

private:
  std::mutex mutex;
  std::deque<std::string> lines;
  CUlogIterator end = 0;
};

} // namespace

// Never destroyed, since programs make calls while they exit.
static History &history = *new History;
static auto &callbacks = *new HandleTable<CUlogsCallbackHandle, Callback>;

void ptxjit::driver::report(const Error &error) {
  log(error.message);
  history.add(error.message);
  for (const std::shared_ptr<Callback> &callback : callbacks.list()) {
    std::string copy = error.message;
    callback->function(callback->data, CU_LOG_LEVEL_ERROR, copy.data(),
                       copy.size());
  }
}

CUresult cuLogsRegisterCallback(CUlogsCallback function, void *data,
                                CUlogsCallbackHandle *handle) {
  if (function)
    storeIfWanted(handle, callbacks.add(std::make_shared<Callback>(
                                            Callback{function, data}),
                                        /*owner=*/nullptr));
  return check(function);
}

CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle handle) {
  return check(callbacks.remove(handle) != nullptr);
}

CUresult cuLogsCurrent(CUlogIterator *iterator, unsigned flags) {
  return flags ? CUDA_ERROR_INVALID_VALUE : store(iterator, history.getEnd());
}

CUresult cuLogsDumpToFile(CUlogIterator *iterator, const char *path,
                          unsigned flags) {
  CUlogIterator next = iterator ? *iterator : 0;
  std::optional<std::string> text = history.read(next, SIZE_MAX);
  if (!path || flags || !text || !(std::ofstream(path) << *text << std::flush))
    return CUDA_ERROR_INVALID_VALUE;
  storeIfWanted(iterator, next);
  return CUDA_SUCCESS;
}

CUresult cuLogsDumpToMemory(CUlogIterator *iterator, char *buffer, size_t *size,
                            unsigned flags) {
  if (!buffer || !size || !*size || flags)
    return CUDA_ERROR_INVALID_VALUE;
  CUlogIterator next = iterator ? *iterator : 0;
  std::optional<std::string> text = history.read(next, *size - 1);
  *size = text ? text->copy(buffer, text->size()) : 0;
  buffer[*size] = '\0';
  storeIfWanted(iterator, next);
  return check(text.has_value());
}
