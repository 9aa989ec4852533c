// What kernels get from the runtime: printf, malloc and a multiprocessor's
// number.
#include "parts/check.h"

// What the kernels of `launch` print.
template <typename Launch>
static std::string capture(Launch launch) {
  dup2(fileno(tmpfile()), 1);
  launch();
  OK(cudaDeviceSynchronize());
  fflush(stdout);
  char text[512] = {};
  OK(pread(1, text, sizeof text - 1, 0) < 0);
  return text;
}
template <typename T>
static T *allocate(size_t count = 1) {
  T *data;
  OK(cudaMallocManaged(&data, count * sizeof(T)));
  return data;
}

template <typename... Ts>
__global__ void print(const char *format, int *count, Ts... values) {
  *count = printf(format, values...);
}
template <typename... Ts>
static void prints(const char *format, const char *want, Ts... values) {
  char *copy = strcpy(allocate<char>(64), format);
  int *count = allocate<int>();
  std::string got = capture([&] { print<<<1, 1>>>(copy, count, values...); });
  is(("'" + got + "' is '" + want + "'").c_str(), got == want, 1, "observed");
  is(format, *count, sizeof...(values),
     "programming guide: the number of arguments");
}
CASE(formats) {
  prints("%*d|%d", "   7|8", 4, 7, 8);
  prints("%lf %a", "1.500000 0x1.8p+0", 1.5, 1.5);
  prints("%s|%p", "(null)|(nil)", (char *)nullptr, (void *)nullptr);
  prints("%-4c|%#o %%", "x   |010 %", 'x', 8);
  prints("%d %y %d", "1 %y 2", 1, 2);
  prints("%d 100%", "1 100%", 1);
}

__global__ void printLocal(int length) {
  char word[16];
  for (int i = 0; i < length; i++)
    word[i] = 'A' + threadIdx.x % 26 + i;
  word[length] = 0;
  if (threadIdx.x % 37 == 1)
    printf("%d:%s ", threadIdx.x, word + 1);
}
CASE(local_strings) {
  std::string got = capture([] { printLocal<<<1, 96>>>(4); });
  for (const char *want : {"1:CDE ", "38:NOP ", "75:YZ[ "})
    is(("'" + got + "' has '" + want + "'").c_str(), got.find(want) != got.npos,
       1, "each thread's own array");
}

__global__ void allocateNothing(int *p) { *p = malloc(*p) != nullptr; }
CASE(empty_malloc) {
  int *p = allocate<int>();
  *p = 0;
  allocateNothing<<<1, 1>>>(p);
  OK(cudaDeviceSynchronize());
  is("malloc(0) is not null", *p, 1, "observed");
}

__global__ void countStrays(int *strays) {
  unsigned id, count;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;"
               : "=r"(id), "=r"(count));
  if (id >= count)
    atomicAdd(strays, 1);
}
CASE(smid) {
  int *strays = allocate<int>();
  *strays = 0;
  countStrays<<<1000, 32>>>(strays);
  OK(cudaDeviceSynchronize());
  is("threads with %smid >= %nsmid", *strays, 0, "PTX manual");
}
