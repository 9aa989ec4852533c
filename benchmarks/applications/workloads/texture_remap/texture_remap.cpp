#include "backends.h"

constexpr int kWidth = 1280, kHeight = 720;
constexpr float kK1 = -0.12f, kK2 = 0.09f, kCosine = 0.9986f, kSine = 0.0523f;

static void remap(const uint32_t *frame, uint32_t *out) {
#pragma omp parallel for
  for (int y = 0; y < kHeight; y++)
#pragma omp simd
    for (int x = 0; x < kWidth; x++) {
      const float cx = 0.5f * kWidth, cy = 0.5f * kHeight, dx = x + 0.5f - cx,
                  dy = y + 0.5f - cy;
      const float r2 = (dx * dx + dy * dy) / (cx * cx),
                  stretch = 1 + r2 * (kK1 + r2 * kK2);
      const float u = cx + stretch * (kCosine * dx - kSine * dy) - 0.5f,
                  left = std::floor(u), a = u - left;
      const float v = cy + stretch * (kSine * dx + kCosine * dy) - 0.5f,
                  top = std::floor(v), b = v - top;
      auto clamp = [](int i, int size) {
        return i < 0 ? 0 : i >= size ? size - 1 : i;
      };
      const int x0 = clamp(left, kWidth), x1 = clamp(left + 1, kWidth);
      const int y0 = clamp(top, kHeight) * kWidth,
                y1 = clamp(top + 1, kHeight) * kWidth;
      const uint32_t t00 = frame[y0 + x0], t01 = frame[y0 + x1],
                     t10 = frame[y1 + x0], t11 = frame[y1 + x1];
      uint32_t pixel = 0;
#pragma GCC unroll 4
      for (int shift = 0; shift < 32; shift += 8) {
        auto channel = [=](uint32_t texel) {
          return float(int(texel >> shift & 255));
        };
        const float upper = channel(t00) + a * (channel(t01) - channel(t00));
        const float lower = channel(t10) + a * (channel(t11) - channel(t10));
        pixel |= uint32_t(int(upper + b * (lower - upper) + 0.5f)) << shift;
      }
      out[y * kWidth + x] = pixel;
    }
}

// The harness has no textures, so this goes to the library that it has loaded.
static uint64_t make_texture(uint64_t pixels) {
  struct {
    int type = 3 /* pitched */, padding = 0;
    uint64_t address;
    int format = 1 /* u8 */, channels = 4;
    size_t width = kWidth, height = kHeight, pitch = 4 * kWidth;
    int rest[24] = {};
  } resource;
  struct {
    int address_modes[3] = {1, 1, 1} /* clamp */, filter = 1 /* linear */,
        rest[22] = {};
  } sampler;
  resource.address = pixels;
  using namespace bench;
  const Library cuda("libcuda.so.1");
  uint64_t texture = 0;
  check_status(BENCH_CALL(int, cuda, cuTexObjectCreate, &texture, &resource,
                          &sampler, nullptr),
               "cuTexObjectCreate");
  return texture;
}

WORKLOAD(texture_remap) {
  auto frame = w.input<uint32_t>(kWidth * kHeight, integers(1));
  // A texture unit's weights have only eight bits.
  auto out = w.output<uint8_t>("out", 4 * kWidth * kHeight, {0, 2});
  w.device = [=](Device &d) {
    static const uint64_t texture = make_texture(frame.buffer->handle);
    d.launch("texture_remap", {{kWidth / 16, kHeight / 16}, {16, 16}}, texture,
             out, kWidth, kHeight, kK1, kK2, kCosine, kSine);
  };
  w.native = [=] { remap(frame, static_cast<uint32_t *>(out.buffer->host)); };
}
