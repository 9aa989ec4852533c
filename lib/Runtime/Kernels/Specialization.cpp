//===- Specialization.cpp - Which code serves a launch --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Specialization.h"
#include "ptxjit/ABI/Kernel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

#include <set>

namespace ptxjit::runtime {

static uint32_t getWord(std::span<const char> params, size_t index) {
  return llvm::support::endian::read32le(&params[4 * index]);
}

static bool hasMultiples(const Specialization &code,
                         std::span<const char> params) {
  return llvm::all_of(llvm::enumerate(code.multiples), [&](auto multiple) {
    return (getWord(params, multiple.index()) & (multiple.value() - 1)) == 0;
  });
}

static bool hasValues(const Specialization &code,
                      std::span<const char> params) {
  return llvm::all_of(llvm::enumerate(code.values), [&](auto known) {
    return known.value() < 0 ||
           getWord(params, known.index()) == uint32_t(known.value());
  });
}

/// A power of two that divides `param`, if that looks like a round size or an
/// aligned pointer. `quick` code only needs to be spared the tests of
/// alignment.
static unsigned findMultiple(const ParamInfo &param,
                             std::span<const char> params, bool quick) {
  constexpr uint32_t kMinSize = 64, kMinMultiple = 4, kMaxMultiple = 128;
  constexpr uint32_t kWidestAccess = 16;
  if (param.offset % 4 || (param.size != 4 && param.size != 8) ||
      param.type.starts_with(".f"))
    return 1;
  uint32_t size = getWord(params, param.offset / 4);
  if (param.size == 8 && getWord(params, param.offset / 4 + 1)) {
    if (!quick && size % abi::kCacheLine == 0)
      return abi::kCacheLine;
    return size % kWidestAccess ? 1 : kWidestAccess;
  }
  if (quick || size < kMinSize || size % kMinMultiple)
    return 1;
  return std::min(size & -size, kMaxMultiple);
}

/// Each guess that fails is dropped for good, and the second drops all. Each
/// tier has guesses of its own.
std::vector<unsigned> Specializer::chooseMultiples(std::span<const char> params,
                                                   bool quick) const {
  std::vector<const std::vector<unsigned> *> guesses;
  for (const std::unique_ptr<Specialization> &code : chosen)
    if (code->quick == quick &&
        (guesses.empty() || *guesses.back() != code->multiples))
      guesses.push_back(&code->multiples);

  std::vector<unsigned> multiples(params.size() / 4, 1);
  if (guesses.empty()) {
    for (const ParamInfo &param : info.params)
      if (param.size >= 4 && param.offset + param.size <= params.size())
        multiples[param.offset / 4] = findMultiple(param, params, quick);
  } else {
    for (auto [index, multiple] : llvm::enumerate(*guesses.back()))
      if (getWord(params, index) % multiple == 0)
        multiples[index] = multiple;
  }
  while (!multiples.empty() && multiples.back() == 1)
    multiples.pop_back();
  if (guesses.size() > 1 && multiples != *guesses.back())
    multiples.clear();
  return multiples;
}

/// These are guessed once. A larger number is more likely a seed than a stride.
std::vector<int> Specializer::chooseValues(std::span<const char> params,
                                           const BlockShape &shape) const {
  constexpr uint32_t kMaxValue = 1 << 24;
  std::vector<int> values;
  if (params.size() < info.paramBytes)
    return values;
  // They outlive a guess about memory.
  for (const std::unique_ptr<Specialization> &code : llvm::reverse(chosen))
    if (!code->quick)
      return code->shape == shape && hasMultiples(*code, params) &&
                     hasValues(*code, params)
                 ? code->values
                 : values;
  for (uint32_t index : info.factorWords) {
    if (uint32_t value = getWord(params, index); value <= kMaxValue) {
      values.resize(index, -1);
      values.push_back(static_cast<int>(value));
    }
  }
  return values;
}

/// The first change drops the words that changed, and the second drops all.
std::vector<KnownConstant>
Specializer::chooseConstants(const MemoryFacts &memory) const {
  std::vector<const std::vector<KnownConstant> *> guesses;
  for (const std::unique_ptr<Specialization> &code : chosen)
    if (!code->quick &&
        (guesses.empty() || *guesses.back() != code->memory.constants))
      guesses.push_back(&code->memory.constants);
  if (guesses.empty())
    return memory.constants;
  std::vector<KnownConstant> kept;
  std::ranges::set_intersection(*guesses.back(), memory.constants,
                                std::back_inserter(kept));
  if (guesses.size() > 1 && kept != *guesses.back())
    kept.clear();
  return kept;
}

std::vector<KnownTexture>
Specializer::chooseTextures(const MemoryFacts &memory) const {
  std::set<std::vector<KnownTexture>> formats = {memory.textures};
  for (const std::unique_ptr<Specialization> &code : chosen)
    formats.insert(code->memory.textures);
  return formats.size() <= kMaxFormats ? memory.textures
                                       : std::vector<KnownTexture>();
}

BlockShape Specializer::chooseShape(const Dim3 &block) {
  if (llvm::is_contained(shapes, block))
    return block;
  if (shapes.size() < kMaxShapes)
    return shapes.emplace_back(block);
  return block[1] == 1 && block[2] == 1 ? BlockShape{0, 1, 1} : BlockShape{};
}

const Specialization &Specializer::choose(const LaunchConfig &config,
                                          std::span<const char> params,
                                          bool mayBeQuick,
                                          const MemoryFacts &memory,
                                          bool mayBeTuned) {
  BlockShape shape = chooseShape(config.block);
  const Specialization *firstTier = nullptr;
  for (const std::unique_ptr<Specialization> &code : chosen) {
    if (code->shape != shape || !hasMultiples(*code, params) ||
        !memory.includes(code->memory) || (code->tunable && !mayBeTuned))
      continue;
    if (code->quick)
      firstTier = code.get();
    else if (hasValues(*code, params))
      return *code;
  }
  bool quick =
      mayBeQuick &&
      getVolume(config.grid) <= kMaxQuickThreads / getVolume(config.block) &&
      (!firstTier ||
       std::chrono::nanoseconds(firstTier->nanoseconds) < kMaxQuickTime);
  if (quick && firstTier)
    return *firstTier;
  auto code = std::make_unique<Specialization>();
  code->shape = shape;
  code->quick = quick;
  code->multiples = chooseMultiples(params, quick);
  code->memory.textures = chooseTextures(memory);
  if (!quick) {
    code->values = chooseValues(params, shape);
    code->memory.constants = chooseConstants(memory);
    code->tunable = mayBeTuned;
  }
  return *chosen.emplace_back(std::move(code));
}

} // namespace ptxjit::runtime
