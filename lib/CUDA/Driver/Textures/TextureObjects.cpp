//===- TextureObjects.cpp - Texture and surface objects -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Textures.h"

#include <algorithm>

using namespace ptxjit::driver;
using ptxjit::abi::AddressMode;
using ptxjit::abi::TextureKind;
using Kind = TextureResource::Kind;
using Table = HandleTable<void *, TextureObject> Driver::*;

static TextureResource toResource(Driver &driver,
                                  const CUDA_RESOURCE_DESC &given) {
  TextureResource resource = {static_cast<Kind>(given.resType)};
  if (resource.kind == Kind::Array) {
    resource.array = driver.arrays.find(given.res.array.hArray);
  } else if (resource.kind == Kind::Mipmap) {
    resource.mipmap = driver.mipmaps.find(given.res.mipmap.hMipmappedArray);
  } else if (resource.kind == Kind::Linear) {
    const auto &linear = given.res.linear;
    resource.address = toPointer(linear.devPtr);
    resource.format = toFormat(linear.format, linear.numChannels);
    resource.bytes = linear.sizeInBytes;
  } else if (resource.kind == Kind::Pitched) {
    const auto &pitched = given.res.pitch2D;
    resource.address = toPointer(pitched.devPtr);
    resource.format = toFormat(pitched.format, pitched.numChannels);
    resource.width = pitched.width;
    resource.height = pitched.height;
    resource.pitch = pitched.pitchInBytes;
  }
  return resource;
}

static CUDA_RESOURCE_DESC fromResource(const TextureResource &resource) {
  CUDA_RESOURCE_DESC result = {};
  result.resType = static_cast<CUresourcetype>(resource.kind);
  CUdeviceptr address = toAddress(resource.address);
  CUarray_format format = getChannelFormat(resource.format);
  unsigned channels = resource.format.channels;
  if (resource.kind == Kind::Array)
    result.res.array = {toHandle(resource.array)};
  else if (resource.kind == Kind::Mipmap)
    result.res.mipmap = {toHandle(resource.mipmap)};
  else if (resource.kind == Kind::Linear)
    result.res.linear = {address, format, channels, resource.bytes};
  else
    result.res.pitch2D = {address,        format,          channels,
                          resource.width, resource.height, resource.pitch};
  return result;
}

static Sampling toSampling(const CUDA_TEXTURE_DESC &given) {
  return {std::bit_cast<std::array<AddressMode, 3>>(given.addressMode),
          static_cast<Sampling::Filter>(given.filterMode),
          given.flags,
          given.maxAnisotropy,
          static_cast<Sampling::Filter>(given.mipmapFilterMode),
          given.mipmapLevelBias,
          given.minMipmapLevelClamp,
          given.maxMipmapLevelClamp,
          std::to_array(given.borderColor)};
}

static CUDA_TEXTURE_DESC fromSampling(const Sampling &sampling) {
  CUDA_TEXTURE_DESC result = {};
  std::ranges::transform(
      sampling.addressModes, result.addressMode,
      [](AddressMode mode) { return static_cast<CUaddress_mode>(mode); });
  result.filterMode = static_cast<CUfilter_mode>(sampling.filter);
  result.flags = sampling.flags;
  result.maxAnisotropy = sampling.maxAnisotropy;
  result.mipmapFilterMode = static_cast<CUfilter_mode>(sampling.levelFilter);
  result.mipmapLevelBias = sampling.levelBias;
  result.minMipmapLevelClamp = sampling.minLevel;
  result.maxMipmapLevelClamp = sampling.maxLevel;
  std::ranges::copy(sampling.border, result.borderColor);
  return result;
}

static CUresult create(Table table, TextureKind kind, CUtexObject *handle,
                       const CUDA_RESOURCE_DESC *resource,
                       const Sampling &sampling) {
  if (!handle || !resource || resource->flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  return withContext([&](Driver &driver, const auto &context) {
    if (CUresult result = checkUnsafeCall())
      return result;
    auto object = TextureObject::create(
        context, kind, {toResource(driver, *resource), sampling});
    if (object) {
      *handle = (*object)->getHandle();
      (driver.*table).add(*object, context.get(), toPointer(*handle));
    }
    return explain(object.takeError());
  });
}

static CUresult destroy(Table table, CUtexObject object) {
  if (CUresult result = checkUnsafeCall())
    return result;
  return withDriver([&](Driver &driver) {
    if (CUresult fault = getCurrentFault(driver))
      return fault;
    return !object || (driver.*table).remove(toPointer(object))
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
  });
}

template <typename Body>
static CUresult withState(Table table, CUtexObject object, Body body) {
  return withDriver([&](Driver &driver) {
    if (CUresult fault = getCurrentFault(driver))
      return fault;
    auto found = (driver.*table).find(toPointer(object));
    return found ? body(found->getState()) : CUDA_ERROR_INVALID_VALUE;
  });
}

static CUresult getResource(Table table, CUDA_RESOURCE_DESC *resource,
                            CUtexObject object) {
  return withState(table, object, [&](const TextureState &state) {
    return store(resource, fromResource(state.resource));
  });
}

CUresult cuTexObjectCreate(CUtexObject *object,
                           const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling,
                           const CUDA_RESOURCE_VIEW_DESC *view) {
  if (!sampling)
    return CUDA_ERROR_INVALID_VALUE;
  if (view)
    return explain(
        {ErrorCode::NotSupported, "resource views are not supported"});
  return create(&Driver::textures, TextureKind::Texture, object, resource,
                toSampling(*sampling));
}

CUresult cuTexObjectDestroy(CUtexObject object) {
  return destroy(&Driver::textures, object);
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource,
                                    CUtexObject object) {
  return getResource(&Driver::textures, resource, object);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampling,
                                   CUtexObject object) {
  return withState(&Driver::textures, object, [&](const TextureState &state) {
    return store(sampling, fromSampling(state.sampling));
  });
}

CUresult cuSurfObjectCreate(CUsurfObject *object,
                            const CUDA_RESOURCE_DESC *resource) {
  return create(&Driver::surfaces, TextureKind::Surface, object, resource, {});
}

CUresult cuSurfObjectDestroy(CUsurfObject object) {
  return destroy(&Driver::surfaces, object);
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource,
                                     CUsurfObject object) {
  return getResource(&Driver::surfaces, resource, object);
}
