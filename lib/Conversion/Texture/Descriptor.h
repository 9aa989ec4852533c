//===- Descriptor.h - Code that reads a texture's descriptor --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A texture's format and modes may be known only at run time. Its handle is
// nearly always the same in all threads, so the code branches on them freely.
// Where they are known they are constants, and only one way is built.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_TEXTURE_DESCRIPTOR_H
#define PTXJIT_LIB_CONVERSION_TEXTURE_DESCRIPTOR_H

#include "ptxjit/ABI/Texture.h"
#include "ptxjit/Dialect/PTX/Utils/Expr.h"

namespace ptxjit::texture {

using expand::Expr;
using mlir::Value;
using ptx::IntBuilder;
using Values = IntBuilder::Values;

/// `IntBuilder::branch` for one value.
Value choose(IntBuilder &b, Value condition, llvm::function_ref<Value()> ifTrue,
             llvm::function_ref<Value()> ifFalse);

/// An `abi::TextureLevel`.
struct Level {
  /// How many bytes row `y` of slice `z` lies after `data`.
  Value getRow(IntBuilder &b, Value y, Value z) const;

  /// The bits of such an offset. Narrow ones take half as many gathers.
  unsigned offsetWidth = 64;
  Value data;
  std::array<Value, 3> extents;
  Value pitch;
  std::array<Value, 2> reportedExtents;
};

/// The `abi::TextureDescriptor` that a handle points to.
class Descriptor {
public:
  using Fields = abi::TextureDescriptor;

  Descriptor(IntBuilder &b, Value handle);

  /// Whether the fields of its `abi::TextureFormat` are constants.
  bool isKnown() const { return !format.empty(); }

  /// A field as an `i32`.
  template <typename T>
  Value get(T Fields::*field) const {
    return load(offsetOf(field));
  }
  template <typename T, size_t N>
  Value get(T (Fields::*field)[N], unsigned index) const {
    return load(offsetOf(field) + index * sizeof(T));
  }
  Value test(uint32_t Fields::*field) const { return b.ne(get(field), 0); }
  Value hasKind(abi::ChannelKind kind) const {
    return b.eq(get(&Fields::channelKind), static_cast<int>(kind));
  }
  /// Its `channelShift` or `texelShift`, in a form that is safe to shift by.
  Value getShift(uint32_t Fields::*field) const {
    return b.bitAnd(get(field), 7);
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

  IntBuilder &b;
  Value handle;
  llvm::ArrayRef<int32_t> format;
};

/// A weak load of consecutive values from a host address.
Values loadGlobal(IntBuilder &b, mlir::TypeRange types, Value address,
                  Value guard);
Value loadGlobal(IntBuilder &b, unsigned width, Value address,
                 Value guard = nullptr);

} // namespace ptxjit::texture

#endif // PTXJIT_LIB_CONVERSION_TEXTURE_DESCRIPTOR_H
