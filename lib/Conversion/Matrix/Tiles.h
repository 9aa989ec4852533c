//===- Tiles.h - How routines find elements in memory ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sums stay in the lanes where the program has them: the lane for word t of row
// r adds up D[r][2t] and D[r][2t + 1]. For each k it needs A[r][k], which is in
// one of the row's own four lanes, and so a cheap shuffle away. It also needs
// B[k][2t] and B[k][2t + 1], whatever its row. B is therefore unpacked into
// groups of four that a load can repeat across a vector.
//
// Bytes and bits stay in their words. Integers of 4 bits are multiplied as f32,
// since no shape has a sum that reaches 2^24.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_MATRIX_TILES_H
#define PTXJIT_LIB_CONVERSION_MATRIX_TILES_H

#include "Conversion/Lanes/GangBuilder.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

namespace ptxjit::tiles {

/// Of 32-bit values.
inline constexpr int64_t kRegisterBytes = abi::kWarpSize * sizeof(uint32_t);

inline std::optional<ptx::NarrowFormat>
getNarrowFormat(ptx::MatrixElement element) {
  return ptx::symbolizeNarrowFormat(stringifyEnum(element));
}

inline bool isByte(ptx::MatrixElement element) {
  return element == ptx::MatrixElement::S8 || element == ptx::MatrixElement::U8;
}

inline bool staysPacked(ptx::MatrixElement element) {
  return isByte(element) || element == ptx::MatrixElement::B1;
}

/// The values that a lane's register unpacks into.
inline unsigned countParts(ptx::MatrixElement element) {
  unsigned width = ptx::getWidth(element);
  return staysPacked(element) || width > 32 ? 1 : 32 / width;
}

inline mlir::Type getUnpackedType(mlir::Builder &b,
                                  ptx::MatrixElement element) {
  if (staysPacked(element))
    return b.getI32Type();
  return element == ptx::MatrixElement::F64 ? b.getF64Type() : b.getF32Type();
}

/// The address of `lane` of register `index`, among registers of `type`.
inline mlir::Value locate(GangBuilder &b, mlir::Value registers,
                          mlir::Type type, int64_t index, int64_t lane) {
  return b.advance(registers,
                   (index * abi::kWarpSize + lane) * ptx::getStoredBytes(type));
}

inline mlir::Value shuffle(GangBuilder &b, mlir::Value source, int64_t length,
                           llvm::function_ref<int64_t(int64_t)> pick) {
  return mlir::vector::ShuffleOp::create(
      b, source, source, llvm::map_to_vector<64>(llvm::seq(length), pick));
}

/// Where B's word `word` of `column` goes, among the 32 of a tile. No word
/// leaves its half of a vector of eight, which would take a slower shuffle.
inline unsigned placeInRight(unsigned word, unsigned column) {
  return (word * 2 + column % 2) * ptx::kLanesPerRow + column / 2;
}

/// Gives each lane what lane `word` of its row has in `chunk`, a part of A.
inline mlir::Value spreadLeft(GangBuilder &b, mlir::Value chunk,
                              unsigned word) {
  return shuffle(b, chunk, b.gang.chunk, [&](int64_t lane) {
    return lane - lane % ptx::kLanesPerRow + word;
  });
}

/// What each lane multiplies that by for its even or its odd `column`. It comes
/// from register `index` of B.
inline mlir::Value spreadRight(GangBuilder &b, mlir::Value right,
                               mlir::Type type, int64_t index, unsigned word,
                               unsigned column) {
  mlir::Value group =
      b.read(locate(b, right, type, index, placeInRight(word, column)),
             mlir::VectorType::get(ptx::kLanesPerRow, type));
  return shuffle(b, group, b.gang.chunk,
                 [](int64_t lane) { return lane % ptx::kLanesPerRow; });
}

/// Whether the elements of a sparse A are gaps.
inline mlir::Value isAbsent(GangBuilder &b, mlir::Value chunk) {
  unsigned width = GangBuilder::widthOf(chunk);
  return b.eq(b.bitcast(chunk, b.chunkType(b.getIntegerType(width))),
              llvm::minIntN(width));
}

/// The bits of the nearest f16.
inline mlir::Value roundToHalf(GangBuilder &b, mlir::Value chunk) {
  return ptx::NarrowOp::create(b, b.chunkType(b.getI16Type()),
                               ptx::NarrowFormat::F16, ptx::Rounding::Nearest,
                               chunk);
}

inline void performIf(GangBuilder &b, mlir::Value condition,
                      llvm::function_ref<void()> body) {
  b.branch(
      condition, [&] { return body(), GangBuilder::Values(); },
      [] { return GangBuilder::Values(); });
}

/// Builds a loop whose `i64` counter goes from 0 to `end`, which is positive.
inline void repeat(GangBuilder &b, uint64_t end, uint64_t step,
                   llvm::function_ref<void(mlir::Value)> body) {
  if (end <= step)
    return body(b.i64(0));
  mlir::Block *exit = b.addBlock(), *loop = b.addBlock(b.getI64Type());
  mlir::cf::BranchOp::create(b, loop, b.i64(0));
  b.setInsertionPointToEnd(loop);
  body(loop->getArgument(0));
  mlir::Value next = b.add(loop->getArgument(0), step);
  mlir::cf::CondBranchOp::create(b, b.less(next, end, /*isSigned=*/false), loop,
                                 next, exit, mlir::ValueRange());
  b.setInsertionPointToEnd(exit);
}

} // namespace ptxjit::tiles

#endif // PTXJIT_LIB_CONVERSION_MATRIX_TILES_H
