//===- Logs.h - The driver's log of errors --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_LOGS_H
#define PTXJIT_LIB_CUDA_LOGS_H

#include "ptxjit/CUDA/cuda.h"

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
enum CUlogLevel { CU_LOG_LEVEL_ERROR = 0, CU_LOG_LEVEL_WARNING = 1 };
// NOLINTEND(readability-identifier-naming)
using CUlogsCallbackHandle = struct CUlogsCallbackEntry_st *;
using CUlogsCallback = void (*)(void *data, CUlogLevel level, char *message,
                                size_t length);
/// The number of a message.
using CUlogIterator = unsigned;

#ifndef PTXJIT_IN_DRIVER
extern "C" {
#endif
#pragma GCC visibility push(default)
CUresult cuLogsRegisterCallback(CUlogsCallback function, void *data,
                                CUlogsCallbackHandle *handle);
CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle handle);
CUresult cuLogsCurrent(CUlogIterator *iterator, unsigned flags);
CUresult cuLogsDumpToFile(CUlogIterator *iterator, const char *path,
                          unsigned flags);
CUresult cuLogsDumpToMemory(CUlogIterator *iterator, char *buffer, size_t *size,
                            unsigned flags);
#pragma GCC visibility pop
#ifndef PTXJIT_IN_DRIVER
}
#endif

#endif // PTXJIT_LIB_CUDA_LOGS_H
