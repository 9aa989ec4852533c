//===- Links.cpp - Linking at run time ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loading.h"
#include "ptxjit/Runtime/Loading/Image.h"

using namespace ptxjit::driver;

struct ptxjit::driver::DriverLink {
  explicit DriverLink(const Device &device) : device(device) {}

  const Device &device;
  JitOptions options;
  std::mutex mutex;
  std::vector<PtxUnit> units;
  /// Empty until the link is complete.
  std::string image;
};

/// Ends the result of a link, which programs take for a cubin.
static constexpr std::string_view kLinkedMark = "// Linked by ptx-jit.\n";

CUresult cuLinkCreate_v2(unsigned optionCount, CUjit_option *options,
                         void **values, CUlinkState *link) {
  return withContext([&](Driver &driver, const auto &context) {
    auto created = std::make_shared<DriverLink>(context->getDevice());
    created->options = {optionCount, options, values};
    if (!link || !created->options.isValid())
      return CUDA_ERROR_INVALID_VALUE;
    return store(link, driver.links.add(created, /*owner=*/nullptr));
  });
}

/// The bytes say what kind of input they are, but text must be given as such.
static Error checkType(const Source &source, CUjitInputType type) {
  if (type == CU_JIT_INPUT_PTX || type == CU_JIT_INPUT_FATBINARY ||
      isBinaryImage(source.bytes))
    return Error::success();
  if (source.bytes.find(kLinkedMark) != std::string::npos)
    return {ErrorCode(CUDA_ERROR_NO_BINARY_FOR_GPU),
            source.name + ": error: a link's result cannot be linked again"};
  return {type == CU_JIT_INPUT_CUBIN ? ErrorCode::InvalidImage
                                     : ErrorCode(CUDA_ERROR_UNKNOWN),
          source.name + ": error: PTX needs the type CU_JIT_INPUT_PTX"};
}

static CUresult add(CUlinkState handle, CUjitInputType type,
                    Result<Source> source) {
  return withObject(&Driver::links, handle, [&](DriverLink &link) {
    std::scoped_lock lock(link.mutex);
    if (type < 0 || type > CU_JIT_INPUT_LIBRARY || !link.image.empty())
      return CUDA_ERROR_INVALID_VALUE;
    if (Error error = source ? checkType(*source, type) : source.takeError())
      return link.options.finish(error);
    auto units = readImage(source->bytes, source->name,
                           link.device.getLimits().capability);
    if (!units)
      return link.options.finish(units.takeError());
    // A compiler has checked the PTX of a binary image.
    if (!isBinaryImage(source->bytes) && !units->empty())
      if (Error error = checkUnit(units->front()))
        return link.options.finish(error);
    link.units.insert(link.units.end(), units->begin(), units->end());
    return CUDA_SUCCESS;
  });
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data,
                          size_t bytes, const char *name, unsigned optionCount,
                          CUjit_option *options, void **values) {
  if (!data || bytes == 0)
    return CUDA_ERROR_INVALID_VALUE;
  return add(link, type,
             Source{{{static_cast<char *>(data), bytes}},
                    name && *name ? name : "input.ptx"});
}

CUresult cuLinkAddFile_v2(CUlinkState link, CUjitInputType type,
                          const char *path, unsigned optionCount,
                          CUjit_option *options, void **values) {
  return add(link, type, Source::fromFile(path));
}

static Error complete(DriverLink &link) {
  Result<std::string> text = linkUnits(link.units);
  if (!text)
    return text.takeError();
  // Errors and undefined names belong to the link, not to a later load.
  const Options &options = link.device.getOptions();
  *text += kLinkedMark;
  Result<Program> program = Program::read(*text, "linked.ptx", options);
  if (program)
    link.image = std::move(*text);
  return program.takeError();
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *bytes) {
  if (!image)
    return CUDA_ERROR_INVALID_VALUE;
  return withObject(&Driver::links, link, [&](DriverLink &found) {
    std::scoped_lock lock(found.mutex);
    if (!found.image.empty())
      return CUDA_ERROR_INVALID_HANDLE;
    // This is a GPU's code for a link that fails.
    if (found.options.finish(complete(found)))
      return CUDA_ERROR_UNKNOWN;
    *image = found.image.data();
    storeIfWanted(bytes, found.image.size() + 1);
    return CUDA_SUCCESS;
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return destroyObject(&Driver::links, link);
}
