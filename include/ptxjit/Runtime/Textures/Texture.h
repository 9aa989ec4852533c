//===- Texture.h - Texture and surface objects and references -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_TEXTURES_TEXTURE_H
#define PTXJIT_RUNTIME_TEXTURES_TEXTURE_H

#include "ptxjit/Runtime/Kernels/Module.h"
#include "ptxjit/Runtime/Textures/Allocation.h"

namespace ptxjit::runtime {

/// The memory that a texture or surface shows.
struct TextureResource {
  /// The numbers are CUDA's.
  enum class Kind : uint32_t { Array, Mipmap, Linear, Pitched, None };

  Kind kind = Kind::None;
  std::shared_ptr<Array> array = nullptr;
  std::shared_ptr<MipmappedArray> mipmap = nullptr;
  /// For `Linear` and `Pitched`.
  void *address = nullptr;
  TexelFormat format = {};
  /// For `Linear`.
  size_t bytes = 0;
  /// For `Pitched`: texels, rows and bytes.
  size_t width = 0;
  size_t height = 0;
  size_t pitch = 0;
};

/// How a texture is read. All numbers are the Driver API's.
struct Sampling {
  enum class Filter : uint32_t { Point, Linear };
  enum Flags : uint8_t {
    ReadAsInteger = 0x01,
    NormalizedCoordinates = 0x02,
    SRGB = 0x10,
    ExactTrilinear = 0x20,
    SeamlessCube = 0x40
  };

  std::array<abi::AddressMode, 3> addressModes = {abi::AddressMode::Clamp,
                                                  abi::AddressMode::Clamp,
                                                  abi::AddressMode::Clamp};
  Filter filter = Filter::Point;
  unsigned flags = 0;
  unsigned maxAnisotropy = 0;
  Filter levelFilter = Filter::Point;
  float levelBias = 0;
  float minLevel = 0;
  float maxLevel = 0;
  std::array<float, abi::kMaxTextureChannels> border = {};
};

struct TextureState {
  TextureResource resource;
  /// A surface has no use for it.
  Sampling sampling = {};
};

/// A texture or surface object. It keeps its arrays alive. The work that its
/// context has when it is destroyed can still use it.
class PTXJIT_API TextureObject {
public:
  static Result<std::shared_ptr<TextureObject>>
  create(const std::shared_ptr<Context> &context, abi::TextureKind kind,
         TextureState state);
  TextureObject(const TextureObject &) = delete;
  ~TextureObject();

  /// What a kernel takes.
  uint64_t getHandle() const {
    return reinterpret_cast<uintptr_t>(descriptor.get());
  }
  const TextureState &getState() const { return state; }

private:
  TextureObject() = default;

  std::weak_ptr<Context> context;
  TextureState state;
  std::shared_ptr<const abi::TextureDescriptor> descriptor;
};

/// The host's side of a module's `.texref` or `.surfref`, of which there should
/// be only one. It keeps its arrays alive. Thread-safe.
class PTXJIT_API TextureReference {
public:
  static Result<std::shared_ptr<TextureReference>>
  create(const std::shared_ptr<Context> &context, Module &module,
         abi::TextureKind kind, std::string_view name);

  /// The same for all references to one variable.
  void *getAddress() const { return variable; }
  TextureState getState() const;

  /// Earlier launches keep the old state, so this waits for them. It changes
  /// nothing if it fails.
  Error update(const std::function<void(TextureState &)> &change);
  /// Binds linear memory from the aligned address that lies `offset` bytes
  /// before `address`. Without `offset`, `address` itself must be aligned.
  Error bindLinear(void *address, size_t bytes, size_t *offset);

private:
  TextureReference() = default;

  std::weak_ptr<Context> context;
  std::shared_ptr<Module> module;
  abi::TextureKind kind = abi::TextureKind::Texture;
  char *variable = nullptr;

  mutable std::mutex mutex;
  TextureState state;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_TEXTURES_TEXTURE_H
