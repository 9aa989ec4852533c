//===- Memory.cpp - Memory that notices races -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include <cstring>

using namespace reference;

bool Object::Write::precedes(const Accessor &access) const {
  if (writers == Nobody)
    return true;
  if (writers == Grid || block != access.block)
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
    if (!last.precedes(by)) {
      // Threads may store the same bits, or apply the same atomic.
      if (last.atomic != atomic || atomic == Op::Copy ||
          (atomic == Op::None && bytes[at] != char(value.bits)))
        throw Invalid("stores race");
      writers = last.writers == Write::Grid || last.block != by.block
                    ? Write::Grid
                    : Write::Block;
    }
    last = {by.block,  by.epoch, by.clocks[by.thread % kWarpSize],
            by.thread, writers,  atomic};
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
