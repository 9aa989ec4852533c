#include <fstream>

#include "backends.h"

constexpr int kSide = 200, kUnknowns = kSide * kSide, kIterations = 50,
              kBlock = 256;

static void solve(const int *starts, const int *columns, const float *entries,
                  const float *b, float *x, float *r, float *p, float *q) {
  double rr = 0;
#pragma omp parallel for simd reduction(+ : rr)
  for (int i = 0; i < kUnknowns; i++) {
    x[i] = 0;
    r[i] = p[i] = b[i];
    rr += b[i] * b[i];
  }
  for (int k = 0; k < kIterations; k++) {
    double pq = 0, next = 0;
#pragma omp parallel
    {
#pragma omp for reduction(+ : pq)
      for (int i = 0; i < kUnknowns; i++) {
        float sum = 0;
        for (int j = starts[i]; j < starts[i + 1]; j++)
          sum += entries[j] * p[columns[j]];
        q[i] = sum;
        pq += p[i] * sum;
      }
      const float alpha = rr / pq;
#pragma omp for simd reduction(+ : next)
      for (int i = 0; i < kUnknowns; i++) {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        next += r[i] * r[i];
      }
      const float beta = next / rr;
#pragma omp for simd nowait
      for (int i = 0; i < kUnknowns; i++)
        p[i] = r[i] + beta * p[i];
    }
    rr = next;
  }
}

#define CU(name, ...)                                                          \
  check_status(BENCH_CALL(int, cuda_, name, ##__VA_ARGS__), #name)

namespace bench {
namespace {
// The harness has no cooperative launch, so this goes to the library itself. As
// is usual, the grid fills the device.
class CooperativeKernel {
public:
  explicit CooperativeKernel(const char *name) : cuda_(worker_argument(4)) {
    std::string ptx;
    std::getline(std::ifstream(worker_argument(3)), ptx, '\0');
    void *module = nullptr;
    int per_multiprocessor = 0;
    CU(cuModuleLoadData, &module, ptx.c_str());
    CU(cuModuleGetFunction, &function_, module, name);
    CU(cuDeviceGetAttribute, &blocks_, 16 /* multiprocessors */, 0);
    CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, &per_multiprocessor,
       function_, kBlock, size_t(0));
    blocks_ *= per_multiprocessor;
  }
  void launch(std::vector<Arg> args) {
    std::vector<void *> params;
    for (Arg &a : args)
      params.push_back(a.buffer ? &a.buffer->handle : &a.bits);
    CU(cuLaunchCooperativeKernel, function_, blocks_, 1, 1, kBlock, 1, 1, 0,
       nullptr, params.data());
  }

private:
  static std::string worker_argument(int index) {
    std::ifstream line("/proc/self/cmdline");
    std::string word;
    for (int i = 0; i <= index; i++)
      std::getline(line, word, '\0');
    return word;
  }
  Library cuda_;
  void *function_ = nullptr;
  int blocks_ = 0;
};
} // namespace
} // namespace bench

WORKLOAD(cg_solver) {
  std::vector<int> row_starts{0}, neighbours;
  std::vector<float> weights;
  for (int i = 0; i < kUnknowns; i++) {
    for (int j : {i - kSide, i % kSide ? i - 1 : -1, i,
                  (i + 1) % kSide ? i + 1 : -1, i + kSide})
      if (j >= 0 && j < kUnknowns)
        neighbours.push_back(j), weights.push_back(j == i ? 4.02f : -1.0f);
    row_starts.push_back(neighbours.size());
  }
  auto starts = w.input<int>(row_starts.size(), copy_of(row_starts));
  auto columns = w.input<int>(neighbours.size(), copy_of(neighbours));
  auto entries = w.input<float>(weights.size(), copy_of(weights));
  auto b = w.input<float>(kUnknowns, uniform(1, -1, 1));
  auto x = w.output<float>("x", kUnknowns, {1e-4, 1e-4});
  auto r = w.scratch<float>(kUnknowns), p = w.scratch<float>(kUnknowns),
       q = w.scratch<float>(kUnknowns);
  auto dots = w.state<double>(2 * kIterations + 1, zeros());
  w.device = [=](Device &d) {
    static CooperativeKernel kernel("cg_solver");
    d.launches++;
    kernel.launch({starts, columns, entries, b, x, r, p, q, dots, kUnknowns,
                   kIterations});
  };
  w.native = [=] { solve(starts, columns, entries, b, x, r, p, q); };
}
