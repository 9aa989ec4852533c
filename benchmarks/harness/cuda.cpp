// Any implementation of the documented CUDA Driver API, loaded at run time.
#include "backends.h"

namespace bench {
namespace {

#define CU(name, ...)                                                          \
  check_status(BENCH_CALL(int, library_, name, ##__VA_ARGS__), #name)

class Cuda final : public Device {
public:
  explicit Cuda(const std::string &path) : library_(path) {
    void *context = nullptr;
    CU(cuInit, 0u);
    CU(cuDeviceGet, &device_, 0);
    CU(cuDevicePrimaryCtxRetain, &context, device_);
    CU(cuCtxSetCurrent, context);
  }

  std::string description() override {
    char name[256] = "";
    try {
      CU(cuDeviceGetName, &name[0], int(sizeof name), device_);
    } catch (const std::runtime_error &) {
      return "unnamed device";
    }
    return name;
  }

  void allocate(Buffer &b) override { CU(cuMemAlloc_v2, &b.handle, b.bytes); }
  void upload(Buffer &b, const void *from) override {
    CU(cuMemcpyHtoD_v2, b.handle, from, b.bytes);
  }
  void download(Buffer &b, void *to) override {
    CU(cuMemcpyDtoH_v2, to, b.handle, b.bytes);
  }
  void synchronize() override { CU(cuCtxSynchronize); }

  void load(const std::string &ptx,
            const std::vector<Constant> &constants) override {
    CU(cuModuleLoadData, &module_, ptx.c_str());
    for (const Constant &c : constants) {
      uint64_t address = 0;
      size_t bytes = 0;
      CU(cuModuleGetGlobal_v2, &address, &bytes, module_, c.symbol.c_str());
      if (bytes != c.buffer->bytes)
        throw std::runtime_error("wrong size for constant " + c.symbol);
      CU(cuMemcpyHtoD_v2, address, c.buffer->host, bytes);
    }
  }

  void enqueue(const char *kernel, const Shape &s,
               std::vector<Arg> &args) override {
    void *&function = functions_[kernel];
    if (!function) {
      CU(cuModuleGetFunction, &function, module_, kernel);
      constexpr int kUsualSharedBytes = 48 << 10, kMaxDynamicSharedBytes = 8;
      if (s.shared_bytes > kUsualSharedBytes)
        CU(cuFuncSetAttribute, function, kMaxDynamicSharedBytes,
           int(s.shared_bytes));
    }
    params_.clear();
    for (Arg &a : args)
      params_.push_back(a.buffer ? &a.buffer->handle : &a.bits);
    CU(cuLaunchKernel, function, s.grid.x, s.grid.y, s.grid.z, s.block.x,
       s.block.y, s.block.z, s.shared_bytes, nullptr, params_.data(), nullptr);
  }

private:
  Library library_;
  int device_ = 0;
  void *module_ = nullptr;
  std::map<std::string, void *> functions_;
  std::vector<void *> params_;
};

} // namespace

std::unique_ptr<Device> open_cuda(const std::string &library) {
  return std::make_unique<Cuda>(library);
}

} // namespace bench
