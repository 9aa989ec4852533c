//===- Links.cpp - Linking at run time ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loading.h"
#include "ptxjit/Runtime/Image.h"

using namespace ptxjit::driver;

struct ptxjit::driver::DriverLink {
  JitOptions options;
  std::mutex mutex;
  std::vector<PtxUnit> units;
  std::string image;
};

CUresult cuLinkCreate_v2(unsigned optionCount, CUjit_option *options,
                         void **values, CUlinkState *link) {
  return withContext([&](Driver &driver, const auto &) {
    auto created = std::make_shared<DriverLink>();
    created->options = {optionCount, options, values};
    if (!link || !created->options.isValid())
      return CUDA_ERROR_INVALID_VALUE;
    return store(link, driver.links.add(created, /*owner=*/nullptr));
  });
}

/// The bytes say what kind of input they are.
static CUresult add(CUlinkState handle, CUjitInputType type,
                    Result<Source> source) {
  return withObject(&Driver::links, handle, [&](DriverLink &link) {
    if (type < 0 || type > CU_JIT_INPUT_LIBRARY)
      return CUDA_ERROR_INVALID_VALUE;
    std::scoped_lock lock(link.mutex);
    if (!source)
      return link.options.finish(source.takeError());
    auto units =
        readImage(source->bytes, source->name,
                  Driver::instance.load()->device->getLimits().capability);
    if (!units)
      return link.options.finish(units.takeError());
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
             Source{name && *name ? name : "input.ptx",
                    std::string(static_cast<char *>(data), bytes)});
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
  link.image = std::move(*text);
  // Errors and undefined names belong to the link, not to a later load.
  const Options &options = Driver::instance.load()->device->getOptions();
  return Program::read(link.image, "linked.ptx", options).takeError();
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *bytes) {
  return withObject(&Driver::links, link, [&](DriverLink &found) {
    std::scoped_lock lock(found.mutex);
    // This is a GPU's code for a link that fails.
    if (found.options.finish(complete(found)))
      return CUDA_ERROR_UNKNOWN;
    storeIfWanted(image, found.image.data());
    storeIfWanted(bytes, found.image.size() + 1);
    return CUDA_SUCCESS;
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return destroyObject(&Driver::links, link);
}
