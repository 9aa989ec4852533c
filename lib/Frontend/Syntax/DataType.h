//===- DataType.h - A type as PTX spells it -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_DATATYPE_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_DATATYPE_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace ptxjit {

class DataType {
public:
  enum Id : uint8_t {
#define DATA_TYPE(ID, ...) ID,
#include "DataTypes.def"
  };
  enum class Kind : uint8_t { Predicate, Bits, Unsigned, Signed, Float };

  constexpr DataType(Id id = None) : id(id) {}
  constexpr operator Id() const { return id; }

  /// The type spelt `name`, without its dot, or `None`.
  static DataType parse(llvm::StringRef name);
  /// The unpacked type of this kind and size, or `None`.
  static DataType get(Kind kind, unsigned bits);

  llvm::StringRef name() const { return kInfos[id].name; }
  Kind kind() const { return kInfos[id].kind; }
  /// Of all elements together: 32 for `.f16x2`.
  unsigned bits() const { return kInfos[id].bits; }
  unsigned bytes() const { return bits() / 8; }
  /// 2 for a packed type such as `.f16x2`, else 1.
  unsigned elements() const { return kInfos[id].elements; }
  /// `.f16` for `.f16x2`; an unpacked type is its own element.
  DataType element() const { return parse(name().split('x').first); }

  bool isBits() const { return kind() == Kind::Bits; }
  bool isSigned() const { return kind() == Kind::Signed; }
  bool isFloat() const { return kind() == Kind::Float; }
  bool isInteger() const { return isSigned() || kind() == Kind::Unsigned; }

private:
  struct Info {
    llvm::StringLiteral name;
    Kind kind;
    uint8_t bits;
    uint8_t elements;
  };
  static constexpr Info kInfos[] = {
#define DATA_TYPE(ID, NAME, KIND, BITS, ELEMENTS)                              \
  {NAME, Kind::KIND, BITS, ELEMENTS},
#include "DataTypes.def"
  };

  Id id;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_DATATYPE_H
