//===- Memory.cpp - Memory that notices races -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include <algorithm>
#include <cstring>

using namespace reference;

void reference::merge(Signals &into, const Signals &from) {
  into.resize(std::max(into.size(), from.size()));
  for (size_t i = 0; i < from.size(); ++i)
    into[i] = std::max(into[i], from[i]);
}

void Accessor::signal(Signals &signals) {
  merge(signals, known);
  signals.resize(std::max<size_t>(signals.size(), member + 1));
  signals[member] = ++sent;
}

bool Object::Write::precedes(const Accessor &access) const {
  if (writers == Nobody)
    return true;
  if (writers == Grid || cluster != access.cluster)
    return false;
  if (arrivals < access.waits ||
      (writers == Thread && member < access.known.size() &&
       sent < access.known[member]))
    return true;
  if (writers == Cluster || rank != access.rank)
    return false;
  if (epoch < access.epoch)
    return true;
  return writers == Thread && thread / kWarpSize == access.thread / kWarpSize &&
         (thread == access.thread || clock < access.clocks[thread % kWarpSize]);
}

void Object::reach(uint64_t offset, unsigned size) {
  constexpr uint64_t kMaxBufferBytes = 4 << 20;
  if (offset >= kMaxBufferBytes ||
      (pattern.empty() && offset + size > bytes.size()))
    throw Invalid("an access out of bounds");
  while (bytes.size() < offset + size)
    bytes += pattern.substr(bytes.size() % pattern.size(),
                            offset + size - bytes.size());
}

bool Object::isDefined(uint64_t offset) const {
  return !pattern.empty() || (writes[offset].writers != Write::Nobody &&
                              writes[offset].atomic != Op::Copy);
}

Value Object::loadForUpdate(uint64_t offset, unsigned size) {
  reach(offset, size);
  Value value{0, true};
  std::memcpy(&value.bits, &bytes[offset], size);
  for (uint64_t at = offset; at < offset + size; ++at)
    value.defined &= isDefined(at);
  return value;
}

Value Object::load(const Accessor &by, uint64_t offset, unsigned size) {
  Value value = loadForUpdate(offset, size);
  for (uint64_t at = offset; at < offset + size && at < writes.size(); ++at)
    value.defined &= writes[at].precedes(by);
  return value;
}

void Object::store(const Accessor &by, uint64_t offset, unsigned size,
                   Value value, Op atomic) {
  reach(offset, size);
  if (!value.defined)
    throw Invalid("an undefined value is stored");
  if (readOnly)
    throw Invalid("read-only memory is written");
  writes.resize(bytes.size());
  for (uint64_t at = offset; at < offset + size; ++at, value.bits >>= 8) {
    Write &last = writes[at];
    Write::Writers writers = Write::Thread;
    uint32_t arrivals = by.arrivals;
    if (!last.precedes(by)) {
      // Threads may store the same bits, or apply the same atomic.
      if (last.atomic != atomic || atomic == Op::Copy ||
          (atomic == Op::None && bytes[at] != char(value.bits)))
        throw Invalid("stores race");
      writers = std::max(last.writers, last.cluster != by.cluster ? Write::Grid
                                       : last.rank != by.rank ? Write::Cluster
                                                              : Write::Block);
      arrivals = std::max(arrivals, last.arrivals);
    }
    last = {by.cluster, arrivals, by.epoch,  by.clocks[by.thread % kWarpSize],
            by.sent,    by.rank,  by.thread, by.member,
            writers,    atomic};
    bytes[at] = char(value.bits);
  }
}

void Object::startCopy(const Accessor &by, uint64_t offset, unsigned size) {
  store(by, offset, size, {0, true}, Op::Copy);
}

void Object::requireReadOnly() {
  if (!writes.empty())
    throw Invalid("read-only memory is written");
  readOnly = true;
}
