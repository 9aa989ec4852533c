//===- MemoryFacts.cpp - The constants and textures of a launch -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MemoryFacts.h"

#include "Runtime/Support/Fork.h"
#include "ptxjit/Runtime/Kernels/Module.h"

#include "llvm/Support/Endian.h"

#include <unordered_map>

namespace ptxjit::runtime {

namespace {
/// The texture and surface objects that exist. A parameter may hold anything,
/// so it is looked up, and never followed.
struct Handles {
  std::mutex mutex;
  std::unordered_map<uint64_t, abi::TextureFormat> formats;
};

/// Code relies on the alignment of its parameters, so all handles have the
/// same.
struct alignas(abi::kCacheLine) AlignedDescriptor : abi::TextureDescriptor {};
} // namespace

/// Never destroyed, since kernels may run while the program exits.
static Handles &getHandles() {
  static auto *handles = new Handles;
  return *handles;
}

/// A queued copy may be writing there just now. That gives a wrong guess, which
/// the launch notices when its turn comes.
__attribute__((no_sanitize("thread"))) static int32_t
peek(const char *address) {
  int32_t word = 0;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

static abi::TextureFormat readFormat(const char *descriptor) {
  abi::TextureFormat format;
  for (auto [index, word] : llvm::enumerate(format))
    word = peek(descriptor + (sizeof(word) * index));
  return format;
}

std::shared_ptr<const abi::TextureDescriptor>
publishDescriptor(const abi::TextureDescriptor &descriptor) {
  std::shared_ptr<const abi::TextureDescriptor> copy(
      new AlignedDescriptor{descriptor}, [](const AlignedDescriptor *gone) {
        ForkSafeLock lock(getHandles().mutex);
        getHandles().formats.erase(reinterpret_cast<uintptr_t>(gone));
        delete gone;
      });
  ForkSafeLock lock(getHandles().mutex);
  getHandles().formats[reinterpret_cast<uintptr_t>(copy.get())] =
      readFormat(reinterpret_cast<const char *>(&descriptor));
  return copy;
}

bool MemoryFacts::includes(const MemoryFacts &other) const {
  return std::ranges::includes(constants, other.constants) &&
         std::ranges::includes(textures, other.textures);
}

/// A larger number is more likely a float or a seed than a size or an offset.
static std::vector<KnownConstant> readConstants(const char *window,
                                                const KernelInfo &kernel) {
  constexpr size_t kMaxWords = 256;
  constexpr unsigned kMaxBits = 25;
  std::vector<KnownConstant> constants;
  if (kernel.constantOffsets.size() <= kMaxWords)
    for (uint32_t offset : kernel.constantOffsets)
      if (int32_t value = peek(window + offset); llvm::isInt<kMaxBits>(value))
        constants.push_back({offset, value});
  return constants;
}

static std::vector<KnownTexture> readTextures(const char *globals,
                                              const KernelInfo &kernel,
                                              std::span<const char> params) {
  std::vector<KnownTexture> textures;
  if (!kernel.usesTextures)
    return textures;
  Handles &handles = getHandles();
  ForkSafeLock lock(handles.mutex);
  for (size_t offset = 0; offset + sizeof(uint64_t) <= params.size();
       offset += sizeof(uint64_t))
    if (auto found = handles.formats.find(
            llvm::support::endian::read64le(&params[offset]));
        found != handles.formats.end())
      textures.push_back({/*isReference=*/false, offset, found->second});
  for (uint64_t offset : kernel.referenceOffsets)
    textures.push_back(
        {/*isReference=*/true, offset, readFormat(globals + offset)});
  return textures;
}

MemoryFacts readMemoryFacts(const Module &module, const KernelInfo &kernel,
                            std::span<const char> params) {
  return {readConstants(module.getWindow(Segment::Const), kernel),
          readTextures(module.getWindow(Segment::Global), kernel, params)};
}

} // namespace ptxjit::runtime
