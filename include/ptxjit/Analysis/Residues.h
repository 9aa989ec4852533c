//===- Residues.h - Integers modulo a power of two ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_RESIDUES_H
#define PTXJIT_ANALYSIS_RESIDUES_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

namespace ptxjit {

/// A value is `root + offset`, modulo some power of two. Modulo 4:
///
///     4 * i + 6                         2
///     p + 4 * i + 6                     p + 2
///     p, advanced by 8 in each round    p
///     p + i                             itself
///
/// The root dominates the value, is of any width, and is null if there is none.
struct Residue {
  bool operator==(const Residue &) const = default;

  mlir::Value root;
  unsigned offset = 0;
};

/// Finds the residues of one thread's program, in any form of control flow.
class ResidueAnalysis {
public:
  /// The low bits that are known to be zero in a value that a load gives.
  using LoadedZeros = llvm::function_ref<unsigned(ptx::LoadOp)>;

  ResidueAnalysis(mlir::Region &body, LoadedZeros loadedZeros);

  /// `modulus` is a power of two, up to 256.
  Residue get(mlir::Value value, unsigned modulus);

private:
  template <typename Fact>
  using Facts = llvm::DenseMap<mlir::Value, Fact>;

  unsigned countZeros(mlir::Operation *op, LoadedZeros loadedZeros) const;
  Facts<Residue> findResidues(unsigned modulus) const;

  llvm::SmallVector<mlir::Block *> blocks;
  Facts<unsigned> zeros;
  /// By modulus.
  llvm::SmallDenseMap<unsigned, Facts<Residue>> residues;
};

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_RESIDUES_H
