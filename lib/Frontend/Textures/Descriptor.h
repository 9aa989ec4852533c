//===- Descriptor.h - Code that reads a texture's descriptor --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A texture's format and modes are known only at run time. Its handle is
// nearly always the same in all threads, so the code branches on them freely.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_TEXTURES_DESCRIPTOR_H
#define PTXJIT_LIB_FRONTEND_TEXTURES_DESCRIPTOR_H

#include "Frontend/Import/Emitter.h"

#include "ptxjit/ABI/Texture.h"

namespace ptxjit::texture {

using mlir::Value;
using Values = llvm::SmallVector<Value, 4>;

/// Emits an `if` with an `else`, and gives the values of the arm that ran.
Values branch(Emitter &e, Value condition, llvm::function_ref<Values()> ifTrue,
              llvm::function_ref<Values()> ifFalse);
inline Value choose(Emitter &e, Value condition,
                    llvm::function_ref<Value()> ifTrue,
                    llvm::function_ref<Value()> ifFalse) {
  return branch(
             e, condition, [&] { return Values{ifTrue()}; },
             [&] { return Values{ifFalse()}; })
      .front();
}

/// Limits signed `value`; `most` wins over `least`.
inline Value clamp(ptx::IntBuilder &b, Value value, ptx::IntBuilder::Term least,
                   ptx::IntBuilder::Term most) {
  return b.min(b.max(value, least, /*isSigned=*/true), most, /*isSigned=*/true);
}

/// What `.2d`, `.acube` and the like say about an instruction's coordinates.
struct Geometry {
  explicit Geometry(const ast::Opcode &opcode);

  /// The coordinates that count, including the layer.
  unsigned size() const { return axes + isLayered; }

  unsigned axes;
  /// Whether the index of a layer comes first.
  bool isLayered;
  bool isCube;
};

/// An `abi::TextureLevel`.
struct Level {
  /// The address of row `y` of slice `z`.
  Value getRow(ptx::IntBuilder &b, Value y, Value z) const;

  Value data;
  std::array<Value, 3> extents;
  Value pitch;
  std::array<Value, 2> reportedExtents;
};

/// The `abi::TextureDescriptor` that a handle points to.
class Descriptor {
public:
  using Fields = abi::TextureDescriptor;

  Descriptor(Emitter &e, Value handle) : e(e), handle(handle) {}

  /// A field as an `i32`.
  template <typename T>
  Value get(T Fields::*field) const {
    return load(offsetOf(field));
  }
  template <typename T, size_t N>
  Value get(T (Fields::*field)[N], unsigned index) const {
    return load(offsetOf(field) + index * sizeof(T));
  }
  Value test(uint32_t Fields::*field) const { return e.ne(get(field), 0); }
  Value hasKind(abi::ChannelKind kind) const {
    return e.eq(get(&Fields::channelKind), static_cast<int>(kind));
  }
  /// Its `channelShift` or `texelShift`, in a form that is safe to shift by.
  Value getShift(uint32_t Fields::*field) const {
    return e.bitAnd(get(field), 7);
  }
  /// `index` must be less than `abi::kMaxTextureLevels`.
  Level getLevel(Value index) const;

private:
  template <typename T>
  static size_t offsetOf(T Fields::*field) {
    static constexpr Fields kAny;
    return reinterpret_cast<const char *>(&(kAny.*field)) -
           reinterpret_cast<const char *>(&kAny);
  }
  Value load(size_t offset) const;

  Emitter &e;
  Value handle;
};

/// A weak load from a host address.
Value loadGlobal(ptx::IntBuilder &b, unsigned width, Value address,
                 Value guard = nullptr);

/// The check of a row whose coordinates are called `c`.
std::string checkCoordinates(const ast::Instruction &instruction,
                             const ast::Module &module);
/// Whether a register holds the texture or surface.
bool usesHandle(const ast::Instruction &instruction, const ast::Module &module);

} // namespace ptxjit::texture

#endif // PTXJIT_LIB_FRONTEND_TEXTURES_DESCRIPTOR_H
