#include "bench.h"

constexpr int kPairs = 1024, kRead = 128, kLength = 300, kMatch = 2,
              kMismatch = -3, kOpen = 5, kExtend = 2, kLanes = 16;

// Sixteen pairs side by side.
static void align(const char *reads, const char *targets, int *scores) {
#pragma omp parallel for
  for (int first = 0; first < kPairs; first += kLanes) {
    int letters[kRead][kLanes], above[kRead][kLanes] = {},
                                vertical[kRead][kLanes] = {}, best[kLanes] = {};
    for (int c = 0; c < kRead; c++)
      for (int i = 0; i < kLanes; i++)
        letters[c][i] = reads[(first + i) * kRead + c];
    for (int row = 0; row < kLength; row++) {
      int letter[kLanes], left[kLanes] = {}, gap[kLanes] = {},
                          diagonal[kLanes] = {};
      for (int i = 0; i < kLanes; i++)
        letter[i] = targets[(first + i) * kLength + row];
      for (int c = 0; c < kRead; c++)
#pragma omp simd
        for (int i = 0; i < kLanes; i++) {
          const int up = above[c][i],
                    across = std::max(gap[i] - kExtend, left[i] - kOpen);
          const int down = std::max(vertical[c][i] - kExtend, up - kOpen);
          const int paired = std::max(
              diagonal[i] + (letter[i] == letters[c][i] ? kMatch : kMismatch),
              0);
          const int score = std::max(std::max(paired, down), across);
          gap[i] = across, vertical[c][i] = down, diagonal[i] = up,
          above[c][i] = left[i] = score;
          best[i] = score > best[i] ? score : best[i];
        }
    }
    std::copy_n(best, kLanes, scores + first);
  }
}

WORKLOAD(smith_waterman) {
  auto base = [](size_t i) { return "ACGT"[random_u32(1, i) & 3]; };
  auto targets = w.input<char>(kPairs * kLength, base);
  // A piece of the target, with a deletion and some wrong letters.
  auto reads = w.input<char>(kPairs * kRead, [=](size_t i) {
    const size_t pair = i / kRead, c = i % kRead,
                 cut = random_u32(2, pair) % kRead;
    if (random_u32(3, i) % 12 == 0)
      return "ACGT"[random_u32(4, i) & 3];
    return base(pair * kLength + random_u32(5, pair) % 160 + c +
                (c > cut ? pair % 6 : 0));
  });
  auto scores = w.output<int>("scores", kPairs);
  w.device = [=](Device &d) {
    d.launch("smith_waterman", {kPairs / 4, 128}, reads, targets, scores,
             kPairs, kLength, kMatch, kMismatch, kOpen, kExtend);
  };
  w.native = [=] { align(reads, targets, scores); };
}
