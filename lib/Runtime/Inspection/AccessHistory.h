//===- AccessHistory.h - The last accesses to each byte of a memory -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_ACCESSHISTORY_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_ACCESSHISTORY_H

#include <oneapi/tbb/concurrent_vector.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace ptxjit::runtime {

/// TBB's own allocator would load another library.
template <typename T>
using ConcurrentVector = tbb::concurrent_vector<T, std::allocator<T>>;

/// Who made an access, and when. A time of 0 is none.
struct Stamp {
  static constexpr unsigned kThreadBits = 10, kLineBits = 21;

  static Stamp make(uint32_t time, uint32_t line, uint32_t thread) {
    return {time, (line >> kLineBits ? 0 : line << kThreadBits) | thread};
  }
  uint32_t getThread() const { return place % (1U << kThreadBits); }
  uint32_t getLine() const { return place >> kThreadBits; }

  uint32_t time;
  /// The top bit is clear.
  uint32_t place;
};

/// Keeps the last write and two reads, which is enough for any writer to find a
/// reader other than itself. Words are kept whole until part of one is used.
/// Different words may be used at the same time.
///
/// An `Order` has `isOrdered(stamp, thread)`, which says whether an earlier
/// write is sure to have come before what `thread` does now, `isReadOrdered`
/// for a read, and `isPlainlyOrdered`, which has no branches and may wrongly
/// say no.
class AccessHistory {
public:
  static constexpr unsigned kWordBytes = 4;

  /// The words that stand for a memory of `bytes`.
  static size_t getStorageWords(uint64_t bytes) {
    return kColumns * getStride(bytes);
  }
  /// `storage` starts as zeros.
  AccessHistory(uint32_t *storage, uint64_t bytes)
      : storage(storage), stride(getStride(bytes)) {}

  struct Conflict {
    explicit operator bool() const { return stamp.time; }

    Stamp stamp = {};
    bool wrote = false;
  };

  /// Notes one thread's access at `offset`. `data` is null for a read.
  template <typename Order>
  Conflict access(uint64_t offset, unsigned size, Stamp now,
                  const uint32_t *data, const Order &order) {
    Conflict conflict;
    auto update = [&](Cell &cell, uint32_t value) {
      if (Conflict found =
              data ? write(cell, now, value, order) : read(cell, now, order))
        conflict = found;
    };
    for (unsigned at = 0; at < size;) {
      size_t index = (offset + at) / kWordBytes;
      Cell cell = load(index);
      uint32_t value = data ? data[at / kWordBytes] : 0;
      if (cell.isSplit() || size < kWordBytes || offset % kWordBytes) {
        update(getBytes(cell)[(offset + at) % kWordBytes], getByte(value, at));
        ++at;
      } else {
        update(cell, value);
        at += kWordBytes;
      }
      store(index, cell);
    }
    return conflict;
  }

  /// Consecutive threads' accesses to consecutive words, `1 << shift` each.
  struct Run {
    Stamp getStamp(uint32_t word) const {
      return {first.time, first.place + (word >> shift)};
    }

    size_t index;
    uint32_t words, shift;
    Stamp first;
  };

  /// As `access` for each thread of `run`, but in vector code. Fails, and notes
  /// nothing, unless it is plain that there is no conflict.
  template <typename Order>
  bool readRun(Run run, Order order) {
    auto [writes, older, newer] = getStamps(run.index);
    uint32_t plain = 0;
    for (uint32_t word = 0; word < run.words; ++word) {
      uint32_t thread = run.getStamp(word).getThread();
      plain += isPlain(writes[word], thread, order) &
               (order.isPlainlyOrdered(older[word], thread) |
                order.isPlainlyOrdered(newer[word], thread));
    }
    if (plain != run.words)
      return false;
#pragma clang loop vectorize(assume_safety)
    for (uint32_t word = 0; word < run.words; ++word) {
      Stamp now = run.getStamp(word), first = older[word], second = newer[word];
      bool isFree = order.isPlainlyOrdered(first, now.getThread());
      older.set(word, isFree ? now : first);
      newer.set(word, isFree ? second : now);
    }
    return true;
  }

  template <typename Order>
  bool writeRun(Run run, const uint32_t *data, Order order) {
    auto [writes, older, newer] = getStamps(run.index);
    uint32_t plain = 0;
    for (uint32_t word = 0; word < run.words; ++word) {
      uint32_t thread = run.getStamp(word).getThread();
      plain += isPlain(writes[word], thread, order) &
               order.isPlainlyOrdered(older[word], thread) &
               order.isPlainlyOrdered(newer[word], thread);
    }
    if (plain != run.words)
      return false;
    uint32_t *values = getValues(run.index);
#pragma clang loop vectorize(assume_safety)
    for (uint32_t word = 0; word < run.words; ++word) {
      writes.set(word, run.getStamp(word));
      values[word] = data[word];
    }
    return true;
  }

private:
  /// In the place of a write: several threads wrote the value, so that a read
  /// cannot miss it. With no time, the word is split instead.
  static constexpr uint32_t kSpecial = 1U << 31;

  struct Cell {
    bool isSplit() const { return write.place == kSpecial && !write.time; }
    bool isRepeated() const { return write.place & kSpecial; }
    Stamp getWrite() const { return {write.time, write.place & ~kSpecial}; }

    Stamp write;
    Stamp reads[2];
    /// What was written, or if it is split, the index of its bytes.
    uint32_t value;
  };

  /// Each word of a `Cell` has a column of its own, so that loops vectorise.
  static constexpr unsigned kColumns = sizeof(Cell) / sizeof(uint32_t);

  struct Stamps {
    Stamp operator[](size_t index) const {
      return {times[index], places[index]};
    }
    void set(size_t index, Stamp stamp) const {
      times[index] = stamp.time;
      places[index] = stamp.place;
    }

    uint32_t *times, *places;
  };

  /// The padding puts the columns in different cache sets.
  static size_t getStride(uint64_t bytes) { return bytes / kWordBytes + 144; }

  /// The write's and the reads', from word `index` on.
  std::array<Stamps, 3> getStamps(size_t index) const {
    auto get = [&](size_t stamp) {
      uint32_t *times = storage + 2 * stamp * stride + index;
      return Stamps{times, times + stride};
    };
    return {get(0), get(1), get(2)};
  }
  uint32_t *getValues(size_t index) const {
    return storage + (kColumns - 1) * stride + index;
  }

  Cell load(size_t index) const {
    auto [writes, older, newer] = getStamps(index);
    return {writes[0], {older[0], newer[0]}, *getValues(index)};
  }
  void store(size_t index, const Cell &cell) {
    auto [writes, older, newer] = getStamps(index);
    writes.set(0, cell.write);
    older.set(0, cell.reads[0]);
    newer.set(0, cell.reads[1]);
    *getValues(index) = cell.value;
  }

  static uint32_t getByte(uint32_t word, unsigned index) {
    return word >> (index % kWordBytes * 8) & 0xff;
  }

  std::array<Cell, kWordBytes> &getBytes(Cell &word) {
    if (!word.isSplit()) {
      auto added = bytes.emplace_back();
      for (unsigned index = 0; index < kWordBytes; ++index) {
        (*added)[index] = word;
        (*added)[index].value = getByte(word.value, index);
      }
      word.write = {0, kSpecial};
      word.value = added - bytes.begin();
    }
    return bytes[word.value];
  }

  template <typename Order>
  static uint32_t isPlain(Stamp write, uint32_t thread, const Order &order) {
    return order.isPlainlyOrdered(write, thread) & (write.place < kSpecial);
  }

  template <typename Order>
  static Conflict read(Cell &cell, Stamp now, const Order &order) {
    cell.reads[order.isReadOrdered(cell.reads[0], now.getThread()) ? 0 : 1] =
        now;
    if (cell.isRepeated() || order.isOrdered(cell.write, now.getThread()))
      return {};
    return {cell.write, true};
  }

  template <typename Order>
  static Conflict write(Cell &cell, Stamp now, uint32_t value,
                        const Order &order) {
    Conflict conflict;
    for (Stamp reader : cell.reads)
      if (!order.isReadOrdered(reader, now.getThread()))
        conflict = {reader, false};
    bool collides = !order.isOrdered(cell.getWrite(), now.getThread());
    if (collides)
      conflict = {cell.getWrite(), true};
    bool repeated = cell.value == value && (collides || cell.isRepeated());
    cell.write = {now.time, now.place | (repeated ? kSpecial : 0)};
    cell.value = value;
    return repeated ? Conflict() : conflict;
  }

  uint32_t *storage;
  size_t stride;
  ConcurrentVector<std::array<Cell, kWordBytes>> bytes;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_ACCESSHISTORY_H
