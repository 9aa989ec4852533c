//===- Loading.cpp - What modules, libraries and links share --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loading.h"
#include "ptxjit/Runtime/Loading/Image.h"

namespace ptxjit::driver {

static bool isValidOption(CUjit_option key, const void *value) {
  // Our header names only the options that we read.
  constexpr int kCacheMode = 14;
  constexpr unsigned kCacheModeCount = 3;
  constexpr int kOptionCount = 35;
  if (key == kCacheMode)
    return static_cast<unsigned>(toAddress(value)) < kCacheModeCount;
  if (key == CU_JIT_MAX_REGISTERS ||
      (key >= CU_JIT_INFO_LOG_BUFFER &&
       key <= CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES))
    return value;
  return key >= 0 && key < kOptionCount;
}

JitOptions::JitOptions(unsigned count, const CUjit_option *keys, void **values)
    : valid(count == 0 || (keys && values)) {
  for (unsigned i = 0; valid && i < count; ++i) {
    CUjit_option key = keys[i];
    valid = isValidOption(key, values[i]);
    Log &log = key >= CU_JIT_ERROR_LOG_BUFFER ? errors : info;
    if (key == CU_JIT_INFO_LOG_BUFFER || key == CU_JIT_ERROR_LOG_BUFFER) {
      log.buffer = static_cast<char *>(values[i]);
    } else if (key == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ||
               key == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
      log.capacity = toAddress(values[i]);
      log.size = &values[i];
    } else if (key == CU_JIT_WALL_TIME) {
      wallTime = &values[i];
    }
  }
}

void JitOptions::Log::write(std::string_view text) const {
  if (!buffer || capacity == 0)
    return;
  size_t length = text.copy(buffer, capacity - 1);
  buffer[length] = '\0';
  *size = toPointer(length);
}

CUresult JitOptions::finish(const Error &error,
                            std::string_view warnings) const {
  if (error)
    report(error);
  info.write(warnings);
  errors.write(error.message);
  if (wallTime) {
    float milliseconds = std::chrono::duration<float, std::milli>(
                             std::chrono::steady_clock::now() - start)
                             .count();
    *wallTime = toPointer(std::bit_cast<uint32_t>(milliseconds));
  }
  return toResult(error);
}

Result<Source> Source::fromFile(const char *path) {
  if (!path || !*path)
    return Error{ErrorCode::InvalidValue, "a module needs a path"};
  Result<runtime::ImageBytes> image = runtime::mapImage(path);
  if (!image)
    return image.takeError();
  return Source{*image, path};
}

Result<Source> Source::fromMemory(const void *image) {
  if (!image)
    return Error{ErrorCode::InvalidValue, "the image of a module is null"};
  return Source{runtime::viewImage(image), "module.ptx"};
}

static Result<std::shared_ptr<Module>> load(Device &device,
                                            Result<Source> source) {
  if (!source)
    return source.takeError();
  Result<Program> program =
      Program::read(source->bytes, source->name, device.getOptions(),
                    /*strict=*/true, runtime::Parsing::WhenNeededIfValid);
  if (!program)
    return program.takeError();
  return Module::load(device, std::move(*program));
}

CUresult loadModule(Device &device, Result<Source> source,
                    const JitOptions &options,
                    const std::function<void(std::shared_ptr<Module>)> &use) {
  if (!options.isValid())
    return CUDA_ERROR_INVALID_VALUE;
  Result<std::shared_ptr<Module>> module = load(device, std::move(source));
  std::string warnings;
  if (module) {
    for (const std::string &warning : (*module)->getProgram().getWarnings())
      warnings += warning.ends_with('\n') ? warning : warning + '\n';
    use(*module);
  }
  return options.finish(module.takeError(), warnings);
}

Result<Kernel *> getKernel(Module &module, const char *name) {
  Result<Kernel *> kernel = module.getKernel(name);
  if (kernel)
    return kernel;
  Error error = kernel.takeError();
  if (error.code != ErrorCode::NotFound)
    report(error);
  return error;
}

CUresult getVariable(Module &module, const char *name, CUdeviceptr *address,
                     size_t *bytes) {
  if (!name || !*name || (!address && !bytes))
    return CUDA_ERROR_INVALID_VALUE;
  Result<std::span<char>> variable = module.getVariable(name);
  if (variable) {
    storeIfWanted(address, toAddress(variable->data()));
    storeIfWanted(bytes, variable->size());
  } else if (module.getKernel(name)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return toResult(variable.takeError());
}

} // namespace ptxjit::driver
