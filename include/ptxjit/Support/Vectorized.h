//===- Vectorized.h - Loops for each width of vector -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_SUPPORT_VECTORIZED_H
#define PTXJIT_SUPPORT_VECTORIZED_H

/// Compiles a function for several CPUs, of which the loader picks one.
#if defined(__x86_64__)
#define PTXJIT_VECTORIZED [[gnu::target_clones("avx512dq", "avx2", "default")]]
#else
#define PTXJIT_VECTORIZED
#endif

#endif // PTXJIT_SUPPORT_VECTORIZED_H
