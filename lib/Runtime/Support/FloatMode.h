//===- FloatMode.h - The floating-point mode that kernels assume ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SUPPORT_FLOATMODE_H
#define PTXJIT_LIB_RUNTIME_SUPPORT_FLOATMODE_H

#include <cfenv>
#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace ptxjit::runtime {

/// While it lives, this thread's `float` and `double` arithmetic rounds to
/// nearest, keeps subnormals and traps on nothing. Flags that it raises are
/// forgotten afterwards.
class DefaultFloatMode {
public:
  DefaultFloatMode() { write(kDefault); }
  ~DefaultFloatMode() { write(saved); }
  DefaultFloatMode(const DefaultFloatMode &) = delete;
  DefaultFloatMode &operator=(const DefaultFloatMode &) = delete;

private:
#if defined(__x86_64__)
  using Mode = uint32_t;
  static constexpr Mode kDefault = _MM_MASK_MASK;
  static Mode read() { return _mm_getcsr(); }
  static void write(Mode mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
  using Mode = uint64_t;
  static constexpr Mode kDefault = 0;
  static Mode read() {
    Mode mode;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
#error "unknown architecture"
#endif

  Mode saved = read();
};

/// The same, far more slowly, for the C library too, which on x86 also goes by
/// the mode of the x87.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SUPPORT_FLOATMODE_H
