//===- Arrays.cpp - Arrays and pitched memory -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Textures.h"

using namespace ptxjit::driver;

static ArrayShape toShape(const CUDA_ARRAY3D_DESCRIPTOR &shape) {
  return {{shape.Width, shape.Height, shape.Depth},
          toFormat(shape.Format, shape.NumChannels),
          shape.Flags};
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch,
                            size_t rowBytes, size_t rows,
                            unsigned elementBytes) {
  if (!address || !pitch ||
      (elementBytes != 4 && elementBytes != 8 && elementBytes != 16))
    return CUDA_ERROR_INVALID_VALUE;
  return withContext([&](Driver &, const auto &context) {
    Result<PitchedMemory> memory = allocatePitched(*context, rowBytes, rows);
    *address = memory ? toAddress(memory->base) : 0;
    if (memory)
      *pitch = memory->pitch;
    return memory.takeError();
  });
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  if (!shape)
    return CUDA_ERROR_INVALID_VALUE;
  CUDA_ARRAY3D_DESCRIPTOR flat = {shape->Width,  shape->Height,      0,
                                  shape->Format, shape->NumChannels, 0};
  return cuArray3DCreate_v2(array, &flat);
}

CUresult cuArray3DCreate_v2(CUarray *array,
                            const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  if (!array || !shape)
    return CUDA_ERROR_INVALID_VALUE;
  return withContext([&](Driver &driver, const auto &context) {
    if (Error error = Captures::checkUnsafeCall())
      return error;
    auto created = createArray(context, toShape(*shape));
    if (created)
      *array = driver.arrays.add(*created, context.get());
    return created.takeError();
  });
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR full;
  if (CUresult result = cuArray3DGetDescriptor_v2(&full, array))
    return result;
  return store(shape, {full.Width, full.Height, full.Format, full.NumChannels});
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape,
                                   CUarray array) {
  return withDriverAnywhere([&](Driver &driver) {
    if (CUresult fault = getCurrentFault(driver))
      return fault;
    std::shared_ptr<Array> found = driver.arrays.find(array);
    if (!found)
      return CUDA_ERROR_INVALID_HANDLE;
    const auto &[extents, format, flags] = found->getShape();
    return store(shape, {extents[0], extents[1], extents[2],
                         getChannelFormat(format), format.channels, flags});
  });
}

/// As for any other memory, and even if a texture keeps the array alive.
static CUresult waitToFree() {
  if (CUresult result = checkUnsafeCall())
    return result;
  auto context = Driver::instance.load()->contexts.find(getCurrentHandle());
  return context ? toResult(context->synchronize()) : CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) {
  if (CUresult result = waitToFree())
    return result;
  return destroyObject(&Driver::arrays, array);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap,
                                const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                unsigned levels) {
  if (!mipmap || !shape)
    return CUDA_ERROR_INVALID_VALUE;
  return withContext([&](Driver &driver, const auto &context) {
    if (Error error = Captures::checkUnsafeCall())
      return error;
    auto created = MipmappedArray::create(context, toShape(*shape), levels);
    if (created)
      *mipmap = driver.mipmaps.add(*created, context.get());
    return created.takeError();
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap,
                                  unsigned level) {
  return withObject(&Driver::mipmaps, mipmap, [&](MipmappedArray &found) {
    if (level >= found.levels.size())
      return CUDA_ERROR_INVALID_VALUE;
    return store(array, Driver::instance.load()->arrays.add(found.levels[level],
                                                            &found));
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  if (CUresult result = waitToFree())
    return result;
  return withDriver([&](Driver &driver) {
    std::shared_ptr<MipmappedArray> removed = driver.mipmaps.remove(mipmap);
    if (!removed)
      return CUDA_ERROR_INVALID_HANDLE;
    driver.arrays.removeOwnedBy(removed.get());
    return CUDA_SUCCESS;
  });
}
