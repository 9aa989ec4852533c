//===- DataFile.h - Buffers in files --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The extension gives the format: .npy is NumPy's; .csv, .tsv and .txt are
// text; and .bin is the bytes as they are in memory.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_DATA_DATAFILE_H
#define PTXJIT_TOOLS_PTX_JIT_DATA_DATAFILE_H

#include "ElementType.h"

namespace ptxjit::cli {

/// `count` is how many values the user expects, if they said.
Result<Bytes> readDataFile(StringRef path, const ElementType &type,
                           std::optional<size_t> count);
/// Any other extension is written as .bin is.
Error writeDataFile(StringRef path, const ElementType &type, StringRef values);

/// Reads a table row by row.
Result<Bytes> parseCsv(StringRef contents, const ElementType &type,
                       std::optional<size_t> count);

Result<Bytes> parseNpy(StringRef contents, const ElementType &type);
void printNpy(llvm::raw_ostream &os, const ElementType &type, StringRef values);

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_DATA_DATAFILE_H
