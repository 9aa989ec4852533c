// A kernel's results do not depend on the floating-point mode of the thread
// that loads, compiles or runs it.
#include "parts/check.h"
#include <cfenv>

// The launch is large and `n` multiplies an index, so the code is compiled for
// its value and the functions are folded.
__global__ void fold(float *out, const float *ones, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float one = ones[i * n % 7];
  float root = sqrtf(n), tinyRoot = sqrtf(__int_as_float(n * 2));
  out[i] = i == 0   ? root
           : i == 1 ? tinyRoot
           : i == 2 ? __fdiv_rn(one, 3)
                    : __fmul_rn(one, __int_as_float(n));
}

static void check(void (*setMode)()) {
  setMode();
  float *ones;
  unsigned *out;
  OK(cudaMallocManaged(&ones, 28));
  OK(cudaMallocManaged(&out, 4 << 16));
  for (int i = 0; i < 7; i++)
    ones[i] = 1;
  int rounding = fegetround();
  fold<<<256, 256>>>((float *)out, ones, 2);
  OK(cudaDeviceSynchronize());
  is("the root of 2", out[0], 0x3fb504f3, "PTX manual: sqrt.rn");
  is("the root of 2^-147", out[1], 0x1ab504f3, "PTX manual: sqrt.rn");
  is("a third", out[2], 0x3eaaaaab, "PTX manual: div.rn");
  is("a subnormal product", out[3], 2, "PTX manual: mul.rn");
  IS(fegetround(), rounding, "the program's own");
}

CASE(upward) {
  check([] { fesetround(FE_UPWARD); });
}
CASE(downward) {
  check([] { fesetround(FE_DOWNWARD); });
}
#if defined(__x86_64__)
// As in a program that is linked with -ffast-math.
CASE(flushing) {
  check([] {
    fenv_t environment;
    fegetenv(&environment);
    environment.__mxcsr |= 0x8040;
    fesetenv(&environment);
  });
}
#endif
