//===- ReductionCache.cpp - Many reductions for one atomic ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ReductionCache.h"

#include "llvm/Support/Compiler.h"
#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace ptxjit::runtime {

using abi::Reduction;
using Word = uint64_t;

//===----------------------------------------------------------------------===//
// The program's memory
//===----------------------------------------------------------------------===//

// A line may reach beyond its allocation, though not beyond its page. What lies
// there keeps its value, and is no sanitizer's business.

template <typename T>
[[clang::disable_sanitizer_instrumentation]] static T load(uint64_t address) {
  return __atomic_load_n(std::bit_cast<volatile T *>(address),
                         __ATOMIC_RELAXED);
}

/// Leaves in `expected` what it found.
template <typename T>
[[clang::disable_sanitizer_instrumentation]] static bool
exchange(uint64_t address, T &expected, T desired) {
  return __atomic_compare_exchange_n(std::bit_cast<T *>(address), &expected,
                                     desired, /*weak=*/false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

/// Atomically replaces a `T` by `change` of it.
template <typename T>
static void update(uint64_t address, auto change) {
  for (T old = load<T>(address); !exchange<T>(address, old, change(old));)
    ;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static float flush(float x) {
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
}

static float addFlushing(float a, float b) {
  // A sum with any of these bits is at least 2^-95, and then a subnormal term
  // has been rounded away.
  constexpr uint32_t kHighExponent = 0x70000000;
  float sum = a + b;
  if (LLVM_LIKELY(std::bit_cast<uint32_t>(sum) & kHighExponent))
    return sum;
  return flush(flush(a) + flush(b));
}

namespace {
template <Reduction kKind, typename T>
struct Operation {
  using Bits = std::conditional_t<sizeof(T) == sizeof(Word), Word, uint32_t>;

  static T combine(T a, T b) {
    if constexpr (std::is_same_v<T, float>)
      return addFlushing(a, b);
    else if constexpr (kKind == Reduction::Add || kKind == Reduction::AddF)
      return a + b;
    else if constexpr (kKind == Reduction::And)
      return a & b;
    else if constexpr (kKind == Reduction::Or)
      return a | b;
    else if constexpr (kKind == Reduction::Xor)
      return a ^ b;
    else if constexpr (kKind == Reduction::MinS || kKind == Reduction::MinU)
      return std::min(a, b);
    else
      return std::max(a, b);
  }

  /// Updates the element that lies `offset` bytes into `words`.
  static void apply(Word *words, size_t offset, Word operand) {
    char *place = reinterpret_cast<char *>(words) + offset;
    T element;
    std::memcpy(&element, place, sizeof(T));
    element = combine(element, std::bit_cast<T>(Bits(operand)));
    std::memcpy(place, &element, sizeof(T));
  }

  static void applyAtomically(uint64_t address, Word operand) {
    [[maybe_unused]] auto *element = std::bit_cast<T *>(address);
    if constexpr (kKind == Reduction::Add)
      __atomic_fetch_add(element, operand, __ATOMIC_RELAXED);
    else if constexpr (kKind == Reduction::And)
      __atomic_fetch_and(element, operand, __ATOMIC_RELAXED);
    else if constexpr (kKind == Reduction::Or)
      __atomic_fetch_or(element, operand, __ATOMIC_RELAXED);
    else if constexpr (kKind == Reduction::Xor)
      __atomic_fetch_xor(element, operand, __ATOMIC_RELAXED);
    else
      update<Bits>(address, [&](Bits old) {
        return std::bit_cast<Bits>(
            combine(std::bit_cast<T>(old), std::bit_cast<T>(Bits(operand))));
      });
  }
};
} // namespace

template <typename Unsigned, typename Float>
static void withOperation(Reduction kind, auto visit) {
  using Signed = std::make_signed_t<Unsigned>;
  switch (kind) {
  case Reduction::Add:
    return visit(Operation<Reduction::Add, Unsigned>());
  case Reduction::And:
    return visit(Operation<Reduction::And, Unsigned>());
  case Reduction::Or:
    return visit(Operation<Reduction::Or, Unsigned>());
  case Reduction::Xor:
    return visit(Operation<Reduction::Xor, Unsigned>());
  case Reduction::MinS:
    return visit(Operation<Reduction::MinS, Signed>());
  case Reduction::MaxS:
    return visit(Operation<Reduction::MaxS, Signed>());
  case Reduction::MinU:
    return visit(Operation<Reduction::MinU, Unsigned>());
  case Reduction::MaxU:
    return visit(Operation<Reduction::MaxU, Unsigned>());
  case Reduction::AddF:
    return visit(Operation<Reduction::AddF, Float>());
  }
  llvm_unreachable("unknown reduction");
}

static void withOperation(abi::ReductionForm form, auto visit) {
  if (form.bytes == sizeof(uint32_t))
    withOperation<uint32_t, float>(form.kind, visit);
  else
    withOperation<uint64_t, double>(form.kind, visit);
}

//===----------------------------------------------------------------------===//
// The cache
//===----------------------------------------------------------------------===//

static constexpr unsigned kLineBytes = abi::kReductionLineBytes;
static constexpr unsigned kLineWords = kLineBytes / sizeof(Word);
static constexpr unsigned kSlots = abi::kReductionCacheBytes / kLineBytes;
static constexpr unsigned kWords = kSlots * kLineWords;
/// How many lines it takes in, or turns away, before it starts afresh.
static constexpr unsigned kMaxMisses = kSlots / 2;
static constexpr unsigned kMaxLogged = 1 << 14;
/// With fewer reductions to a line, copying it does not pay.
static constexpr unsigned kMinReuse = 8;
/// Finding that out is slow, since a line that is read and then written comes
/// from another core twice. So the next attempt waits for this many reductions.
static constexpr int64_t kBypassedPerMiss = 512;
static constexpr unsigned kMaxLanes = abi::ReductionRecord::kMaxLanes;
/// No line has this origin, and no entry of the log this index.
static constexpr uint16_t kNone = 0xffff;
/// The place of an entry that is done already.
static constexpr uint32_t kNowhere = abi::kReductionCacheBytes;

struct ReductionCache::Tables {
  template <typename T>
  using Log = std::array<T, kMaxLogged + kMaxLanes>;
  /// With room for `kNowhere`.
  template <typename T>
  using ByWord = std::array<T, kWords + 1>;

  /// Entries of one form, up to `end`.
  struct Run {
    abi::ReductionForm form;
    unsigned end;
  };

  Tables() { origins.fill(kNone); }

  uint64_t getAddress(uint32_t place) const {
    return origins[place / kLineBytes] + place;
  }

  /// For each slot, its line's address less its place.
  std::array<uint64_t, kSlots> origins;
  /// The slots that have a line.
  std::array<uint32_t, kMaxMisses + kMaxLanes> taken;

  Log<uint32_t> places;
  Log<Word> operands;
  std::vector<Run> runs;

  alignas(kLineBytes) ByWord<Word> words;
  alignas(kLineBytes) ByWord<Word> originals;

  /// For a replay: the words that need one, and each word's entries as a list.
  std::vector<uint32_t> stale;
  ByWord<uint16_t> firsts;
  Log<uint16_t> nexts;
  Log<abi::ReductionForm> forms;
};

ReductionCache::ReductionCache() = default;
ReductionCache::~ReductionCache() = default;

/// Gives the line of `element` its slot. If another line has that, the entry is
/// done at once, as all of this line's will be until the slot is free.
LLVM_ATTRIBUTE_NOINLINE void ReductionCache::takeIn(abi::ReductionForm form,
                                                    uint64_t element,
                                                    size_t entry) {
  Tables &own = *tables;
  // An invalid address must fault while its block and its line are known.
  load<char>(element);
  uint32_t &place = own.places[entry];
  if (uint64_t &origin = own.origins[place / kLineBytes]; origin == kNone) {
    origin = element - place;
    own.taken[lines++] = place / kLineBytes;
    return;
  }
  withOperation(form, [&](auto operation) {
    operation.applyAtomically(element, own.operands[entry]);
  });
  place = kNowhere;
  ++conflicts;
}

void ReductionCache::log(const abi::ReductionRecord &record) {
  if (!tables)
    tables = std::make_unique<Tables>();
  Tables &own = *tables;
  const uint64_t *addresses = record.addresses, *operands = record.operands;
  const uint32_t *places = record.places;
  auto check = [&](size_t lane, size_t entry) {
    uint64_t element = addresses[lane], place = places[lane];
    if (LLVM_UNLIKELY(own.origins[place / kLineBytes] != element - place))
      takeIn(record.form, element, entry);
  };
  size_t entry = logged, lane = 0;
  uint64_t lanes = record.lanes;
  constexpr unsigned kBatch = 8;
  for (; std::countr_one(lanes) >= int{kBatch}; lanes >>= kBatch) {
    std::memcpy(&own.places[entry], &places[lane], kBatch * sizeof *places);
    std::memcpy(&own.operands[entry], &operands[lane],
                kBatch * sizeof *operands);
#pragma GCC unroll 8
    for (unsigned step = 0; step < kBatch; ++step)
      check(lane++, entry++);
  }
  for (; lanes; lanes &= lanes - 1) {
    size_t next = lane + std::countr_zero(lanes);
    own.places[entry] = places[next];
    own.operands[entry] = operands[next];
    check(next, entry++);
  }
  logged = entry;
  if (own.runs.empty() || own.runs.back().form != record.form)
    own.runs.push_back({record.form, logged});
  else
    own.runs.back().end = logged;
}

/// Returns how many lanes there were.
static unsigned applyAtOnce(const abi::ReductionRecord &record) {
  unsigned count = 0;
  withOperation(record.form, [&](auto operation) {
    for (uint64_t lanes = record.lanes; lanes; lanes &= lanes - 1, ++count) {
      size_t lane = std::countr_zero(lanes);
      operation.applyAtomically(record.addresses[lane], record.operands[lane]);
    }
  });
  return count;
}

void ReductionCache::add(const abi::ReductionRecord &record) {
  if (!record.lanes)
    return;
  line = record.line;
  isWorking = true;
  if (bypassed > 0) {
    bypassed -= applyAtOnce(record);
  } else {
    log(record);
    if (logged >= kMaxLogged || lines + conflicts >= kMaxMisses)
      commit();
  }
  isWorking = false;
}

/// Calls `visit` with each entry of the log and its operation.
void ReductionCache::forEachEntry(auto visit) const {
  size_t first = 0;
  for (Tables::Run run : tables->runs) {
    withOperation(run.form, [first, run, visit](auto operation) {
#pragma GCC unroll 4
      for (size_t entry = first; entry < run.end; ++entry)
        visit(entry, operation);
    });
    first = run.end;
  }
}

void ReductionCache::applyOneByOne() {
  Tables &own = *tables;
  forEachEntry([&own](size_t entry, auto operation) {
    if (uint32_t place = own.places[entry]; place != kNowhere)
      operation.applyAtomically(own.getAddress(place), own.operands[entry]);
  });
}

void ReductionCache::applyToCopies() {
  Tables &own = *tables;
  auto forEachWord = [&](auto visit) {
    for (uint32_t slot : std::span(own.taken.data(), lines)) {
      uint64_t start = own.getAddress(slot * kLineBytes);
      for (unsigned word = 0; word < kLineWords; ++word)
        visit(slot * kLineWords + word, start + word * sizeof(Word));
    }
  };
  forEachWord([&](uint32_t index, uint64_t address) {
    own.words[index] = own.originals[index] = load<Word>(address);
  });
  forEachEntry([&own](size_t entry, auto operation) {
    operation.apply(own.words.data(), own.places[entry], own.operands[entry]);
  });
  // Reductions that change nothing took effect when their word was read.
  own.stale.clear();
  forEachWord([&](uint32_t index, uint64_t address) {
    if (own.words[index] != own.originals[index] &&
        !exchange(address, own.originals[index], own.words[index]))
      own.stale.push_back(index);
  });
  if (!own.stale.empty())
    replay();
}

/// Each word is on its own now, so that another worker has little time to
/// change it once more.
void ReductionCache::replay() {
  Tables &own = *tables;
  unsigned first = 0;
  for (Tables::Run run : own.runs)
    std::fill(&own.forms[std::exchange(first, run.end)],
              own.forms.data() + run.end, run.form);
  for (uint32_t index : own.stale)
    own.firsts[index] = kNone;
  for (unsigned entry = logged; entry-- > 0;)
    own.nexts[entry] =
        std::exchange(own.firsts[own.places[entry] / sizeof(Word)], entry);
  for (uint32_t index : own.stale)
    update<Word>(own.getAddress(index * sizeof(Word)), [&](Word word) {
      for (unsigned entry = own.firsts[index]; entry != kNone;
           entry = own.nexts[entry])
        withOperation(own.forms[entry], [&](auto operation) {
          operation.apply(&word, own.places[entry] % sizeof(Word),
                          own.operands[entry]);
        });
      return word;
    });
}

void ReductionCache::commit() {
  if (logged == 0)
    return;
  isWorking = true;
  if (unsigned misses = lines + conflicts; logged < kMinReuse * misses) {
    applyOneByOne();
    bypassed = kBypassedPerMiss * misses;
  } else {
    applyToCopies();
  }
  discard();
}

void ReductionCache::discard() {
  if (!tables)
    return;
  for (uint32_t slot : std::span(tables->taken.data(), lines))
    tables->origins[slot] = kNone;
  tables->runs.clear();
  lines = logged = conflicts = 0;
  isWorking = false;
}

} // namespace ptxjit::runtime
