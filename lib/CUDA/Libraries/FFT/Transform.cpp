//===- Transform.cpp - Running a plan -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A transform is a pass over the lines of each axis. Each pass may write where
// it read, and its lines are spread over the workers.
//
//===----------------------------------------------------------------------===//

#include "Transform.h"

#include "ptxjit/Support/BFloat16.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

using ptxjit::runtime::NativeRun;

namespace ptxjit::cufft {

/// A worker takes about so many elements at a time.
static constexpr int64_t kTaskElements = 16384;

namespace {
struct View : Layout {
  void *base;

  /// Where a line starts. Lines are counted in the order of the other axes.
  ptrdiff_t findLine(int axis, int64_t line) const {
    ptrdiff_t start = 0;
    for (int other = kLastAxis; other > 0; --other) {
      if (other == axis || shape[other] == 1)
        continue;
      start += line % shape[other] * strides[other];
      line /= shape[other];
    }
    return start + line * strides[0];
  }
};

/// Memory that starts without a value.
class Buffer {
public:
  void *reserve(size_t bytes) {
    if (!blocks)
      blocks =
          std::make_unique_for_overwrite<Block[]>(bytes / sizeof(Block) + 1);
    return blocks.get();
  }

  View makeLike(const Layout &layout, Precision precision) {
    return {
        Layout::getDense(layout.shape, layout.parts, layout.shape[kLastAxis]),
        reserve(layout.countElements() * layout.parts * getBytes(precision))};
  }

private:
  struct alignas(64) Block {
    char bytes[64];
  };
  std::unique_ptr<Block[]> blocks;
};
} // namespace

/// Takes the widest vectors that the CPU has, if the lines fill half of one and
/// are short enough to stay in its caches.
static std::unique_ptr<LineTransform>
chooseTransform(size_t length, size_t lines, bool isReal, bool isDouble) {
#if defined(__x86_64__)
  constexpr size_t kMostBytes = size_t{16} << 20;
  auto suits = [&](size_t vectorBytes) {
    return 2 * lines * (isDouble ? 8 : 4) >= vectorBytes &&
           length * (isReal ? 1 : 2) * vectorBytes <= kMostBytes;
  };
  if (__builtin_cpu_supports("avx512f") && suits(64))
    return createLineTransform<64>(length, isReal, isDouble);
  if (__builtin_cpu_supports("avx2") && suits(32))
    return createLineTransform<32>(length, isReal, isDouble);
#endif
  return createLineTransform<0>(length, isReal, isDouble);
}

Transform::Transform(const Problem &problem) : problem(problem) {
  Layout complex = problem.getLayout(problem.kind == Kind::FromReal, false);
  for (int axis = 1; axis <= kLastAxis; ++axis)
    if (axis == kLastAxis || problem.shape[axis] > 1)
      axes[axis] = chooseTransform(
          problem.shape[axis], complex.countElements() / complex.shape[axis],
          axis == kLastAxis && problem.kind != Kind::Complex,
          problem.precision == Precision::Double);
}

/// Asks for exactly the elements of `view`, in as few runs as it can.
static bool mayAccess(const NativeRun &run, View view, size_t numberBytes,
                      bool isOutput) {
  // The stride in bytes and the length of each axis that is left.
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (int axis = 0; axis <= kLastAxis; ++axis)
    if (view.shape[axis] > 1 && view.strides[axis])
      axes.emplace_back(view.strides[axis] * numberBytes, view.shape[axis]);
  std::ranges::sort(axes, std::greater());
  runtime::Runs runs = {view.base, view.parts * numberBytes};
  for (; !axes.empty() && axes.back().first == int64_t(runs.bytes);
       axes.pop_back())
    runs.bytes *= axes.back().second;
  if (!axes.empty())
    runs.pitch = axes.back().first;
  for (; !axes.empty() && axes.back().first == int64_t(runs.pitch * runs.count);
       axes.pop_back())
    runs.count *= axes.back().second;

  for (int64_t index = 0;; ++index) {
    int64_t rest = index, offset = 0;
    for (auto [stride, length] : axes) {
      offset += rest % length * stride;
      rest /= length;
    }
    if (rest)
      return true;
    runs.start = static_cast<char *>(view.base) + offset;
    if (!(isOutput ? run.mayWrite("odata", runs) : run.mayRead("idata", runs)))
      return false;
  }
}

bool Transform::mayRun(const NativeRun &run, void *input, void *output) const {
  size_t bytes = getBytes(problem.precision);
  return mayAccess(run, {problem.getLayout(false, input == output), input},
                   bytes, false) &&
         mayAccess(run, {problem.getLayout(true, input == output), output},
                   bytes, true);
}

/// Gives `body` ranges of the lines along `axis`, in multiples of `width`, and
/// its worker.
template <typename Body>
static void shareLines(const NativeRun &run, const Layout &layout, int axis,
                       int64_t width, Body body) {
  int64_t lines = layout.countElements() / layout.shape[axis];
  int64_t each =
      width * std::max<int64_t>(1, kTaskElements / width / layout.shape[axis]);
  if (lines <= each)
    return body(0, lines, 0);
  run.forEach((lines + each - 1) / each, [&](size_t task, unsigned worker) {
    body(task * each, std::min<int64_t>(lines, (task + 1) * each), worker);
  });
}

static void pass(const NativeRun &run, const LineTransform &transform,
                 Operation operation, int axis, const View &from,
                 const View &to) {
  std::vector<Buffer> scratch(run.getWorkerCount());
  shareLines(run, from, axis, transform.width,
             [&](int64_t line, int64_t end, unsigned worker) {
               Lines source = {from.base, from.strides[axis], {}};
               Lines target = {to.base, to.strides[axis], {}};
               while (line < end) {
                 unsigned count = 0;
                 for (; count < transform.width && line < end;
                      ++count, ++line) {
                   source.starts[count] = from.findLine(axis, line);
                   target.starts[count] = to.findLine(axis, line);
                 }
                 transform.run(operation, source, target, count,
                               scratch[worker].reserve(transform.scratchBytes));
               }
             });
}

template <typename From, typename To>
static void convert(const NativeRun &run, const View &from, const View &to) {
  shareLines(run, from, kLastAxis, 1, [&](int64_t line, int64_t end, unsigned) {
    for (; line < end; ++line) {
      const From *source =
          static_cast<From *>(from.base) + from.findLine(kLastAxis, line);
      To *target = static_cast<To *>(to.base) + to.findLine(kLastAxis, line);
      for (int64_t i = 0; i < from.shape[kLastAxis]; ++i)
        for (int part = 0; part < from.parts; ++part)
          target[i * to.strides[kLastAxis] + part] =
              static_cast<To>(source[i * from.strides[kLastAxis] + part]);
    }
  });
}

/// Whether in place no row's output lands on another row's input.
static bool keepsRows(const Layout &from, const Layout &to) {
  for (int axis = 0; axis < kLastAxis; ++axis)
    if (from.shape[axis] > 1 && from.strides[axis] != to.strides[axis])
      return false;
  if (from.parts == to.parts)
    return from.strides[kLastAxis] == to.strides[kLastAxis];
  return from.strides[kLastAxis] == from.parts &&
         to.strides[kLastAxis] == to.parts;
}

void Transform::run(const NativeRun &run, void *input, void *output,
                    bool isForward) const {
  bool isInPlace = input == output;
  View from = {problem.getLayout(false, isInPlace), input};
  View result = {problem.getLayout(true, isInPlace), output};
  Precision stored = problem.precision;
  Precision working = std::max(stored, Precision::Single);

  Buffer inputCopy, outputCopy;
  if (stored != working || (isInPlace && !keepsRows(from, result))) {
    View copy = inputCopy.makeLike(from, working);
    constexpr std::array kConverters = {
        convert<_Float16, float>, convert<BFloat16, float>,
        convert<float, float>, convert<double, double>};
    kConverters[static_cast<int>(stored)](run, from, copy);
    from = copy;
  }
  View to = stored == working ? result : outputCopy.makeLike(result, working);

  auto passOverOthers = [&](Operation operation, View &source,
                            const View &target) {
    for (int axis = kLastAxis - 1; axis > 0; --axis) {
      if (axes[axis]) {
        pass(run, *axes[axis], operation, axis, source, target);
        source = target;
      }
    }
  };
  if (problem.kind == Kind::ToReal) {
    bool keepsInput = (axes[1] || axes[2]) && !isInPlace;
    passOverOthers(Operation::Inverse, from,
                   keepsInput ? inputCopy.makeLike(from, working) : from);
    pass(run, *axes[kLastAxis], Operation::ToReal, kLastAxis, from, to);
  } else {
    bool isReal = problem.kind == Kind::FromReal;
    Operation operation =
        isReal || isForward ? Operation::Forward : Operation::Inverse;
    pass(run, *axes[kLastAxis], isReal ? Operation::FromReal : operation,
         kLastAxis, from, to);
    passOverOthers(operation, to, to);
  }

  if (stored == Precision::Half)
    convert<float, _Float16>(run, to, result);
  else if (stored == Precision::Brain)
    convert<float, BFloat16>(run, to, result);
}

} // namespace ptxjit::cufft
