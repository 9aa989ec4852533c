//===- Philox.cpp - The Philox generator ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// 65,536 lanes take turns at making four numbers, from one block or, if they
// are wide, from two. A lane's counter moves on only when a call takes the last
// of the four.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Support/Philox.h"
#include "Poisson.h"
#include "Sequence.h"

#include <array>
#include <cstring>
#include <vector>

namespace ptxjit::curand {

static constexpr size_t kLanes = 65536;
static constexpr size_t kTileLanes = 256;
static constexpr size_t kTurn = 4;

template <int BlocksEach>
[[gnu::always_inline]] static void draw(uint64_t seed, const uint64_t *counters,
                                        uint32_t first, size_t lanes,
                                        uint32_t *__restrict words) {
  for (size_t i = 0; i < lanes; ++i) {
#pragma unroll
    for (int part = 0; part < BlocksEach; ++part) {
      auto [x, y, z, w] = computePhilox(seed, first + i, counters[i] + part);
      uint32_t *block = words + 4 * (i * BlocksEach + part);
      block[0] = x, block[1] = y, block[2] = z, block[3] = w;
    }
  }
}

PTXJIT_VECTORIZED static void drawBlocks(uint64_t seed,
                                         const uint64_t *counters,
                                         uint32_t first, size_t lanes,
                                         bool isWide, uint32_t *words) {
  if (isWide)
    draw<2>(seed, counters + first, first, lanes, words);
  else
    draw<1>(seed, counters + first, first, lanes, words);
}

namespace {
class Philox : public Sequence {
public:
  Philox(uint64_t seed, uint64_t offset)
      : seed(seed), counters(kLanes, offset / kTurn / kLanes) {
    for (size_t lane = 0; lane < offset / kTurn % kLanes; ++lane)
      ++counters[lane];
  }

  /// NVIDIA's library adds turns to an offset that counts numbers.
  void advance(const Request &request, Progress &progress) const override {
    progress.offset += (progress.place % kTurn + request.count) / kTurn;
    progress.place += request.count;
  }

  void fill(const Request &request, uint64_t place,
            const ForEach &forEach) override {
    forEachSpan<kTileLanes * kTurn>(
        kLanes * kTurn, place, request.count, forEach,
        [&](Span span) { generate(request, span); });
  }

private:
  void generate(const Request &request, Span span) {
    size_t first = span.slot / kTurn, end = span.slot + span.count;
    size_t lanes = (end + kTurn - 1) / kTurn - first;
    uint32_t words[kTileLanes * kTurn * 2];
    drawBlocks(seed, counters.data(), first, lanes, request.isWide, words);
    for (size_t lane = first; lane < end / kTurn; ++lane)
      counters[lane] += request.isWide ? 2 : 1;

    void *output = request.getPlace(span.step);
    size_t skipped = span.slot % kTurn;
    if (request.poisson && request.poisson->isNearlyNormal()) {
      float normals[kTileLanes * kTurn];
      convertWords({Distribution::Normal, false, nullptr, 0}, words,
                   lanes * kTurn, normals);
      for (size_t i = 0; i < span.count; ++i)
        static_cast<uint32_t *>(output)[i] =
            request.poisson->approximate(normals[skipped + i]);
    } else if (span.count == lanes * kTurn) {
      convertWords(request, words, span.count, output);
    } else {
      alignas(double) char numbers[sizeof(words)];
      convertWords(request, words, lanes * kTurn, numbers);
      std::memcpy(output, numbers + skipped * request.getWidth(),
                  span.count * request.getWidth());
    }
  }

  uint64_t seed;
  std::vector<uint64_t> counters;
};
} // namespace

std::unique_ptr<Sequence> createPhilox(uint64_t seed, uint64_t offset) {
  return std::make_unique<Philox>(seed, offset);
}

} // namespace ptxjit::curand
