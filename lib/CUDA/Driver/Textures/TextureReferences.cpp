//===- TextureReferences.cpp - Texture and surface references -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Textures.h"

#include <algorithm>

using namespace ptxjit::driver;
using ptxjit::abi::TextureKind;
using Kind = TextureResource::Kind;

static auto getTable(CUtexref) { return &Driver::textureReferences; }
static auto getTable(CUsurfref) { return &Driver::surfaceReferences; }

template <typename Handle>
static CUresult find(Handle *handle, TextureKind kind, CUmodule module,
                     const char *name) {
  if (!handle || !name)
    return CUDA_ERROR_INVALID_VALUE;
  return withContext([&](Driver &driver, const auto &context) {
    return withObject(&Driver::modules, module, [&](Module &loaded) {
      auto reference = TextureReference::create(context, loaded, kind, name);
      if (!reference)
        return reference.takeError();
      // One that was asked for before keeps what is bound to it.
      *handle = static_cast<Handle>((*reference)->getAddress());
      if (auto &table = driver.*getTable(*handle); !table.find(*handle))
        table.add(*reference, &loaded, *handle);
      return Error::success();
    });
  });
}

template <typename Handle>
static CUresult update(Handle handle,
                       const std::function<void(TextureState &)> &change) {
  return withObject(getTable(handle), handle, [&](TextureReference &reference) {
    return explain(reference.update(change));
  });
}

template <typename Handle, typename Body>
static CUresult withState(Handle handle, Body body) {
  return withObject(getTable(handle), handle, [&](TextureReference &reference) {
    return body(reference.getState());
  });
}

template <typename T>
static CUresult set(CUtexref texture, T Sampling::*field, auto value) {
  return update(texture, [&](TextureState &state) {
    state.sampling.*field = static_cast<T>(value);
  });
}

template <typename T>
static CUresult get(T *value, CUtexref texture, auto field) {
  return withState(texture, [&](const TextureState &state) {
    return store(value, static_cast<T>(state.sampling.*field));
  });
}

template <typename Handle>
static CUresult bind(Handle handle, CUarray array) {
  return withObject(&Driver::arrays, array, [&](const Array &found) {
    return update(handle, [&](TextureState &state) {
      state.resource = {.kind = Kind::Array,
                        .array = Driver::instance.load()->arrays.find(array),
                        .format = found.getShape().format};
    });
  });
}

template <typename Handle>
static CUresult getArray(CUarray *array, Handle handle) {
  return withState(handle, [&](const TextureState &state) {
    return state.resource.array ? store(array, toHandle(state.resource.array))
                                : CUDA_ERROR_INVALID_VALUE;
  });
}

static bool isAxis(int axis) { return axis >= 0 && axis < 3; }

CUresult cuModuleGetTexRef(CUtexref *texture, CUmodule module,
                           const char *name) {
  return find(texture, TextureKind::Texture, module, name);
}

CUresult cuTexRefSetArray(CUtexref texture, CUarray array, unsigned flags) {
  return flags > CU_TRSA_OVERRIDE_FORMAT ? CUDA_ERROR_INVALID_VALUE
                                         : bind(texture, array);
}

CUresult cuTexRefSetMipmappedArray(CUtexref texture, CUmipmappedArray mipmap,
                                   unsigned flags) {
  if (flags > CU_TRSA_OVERRIDE_FORMAT)
    return CUDA_ERROR_INVALID_VALUE;
  return withObject(&Driver::mipmaps, mipmap, [&](const MipmappedArray &found) {
    return update(texture, [&](TextureState &state) {
      state.resource = {.kind = Kind::Mipmap,
                        .mipmap = Driver::instance.load()->mipmaps.find(mipmap),
                        .format = found.levels.front()->getShape().format};
    });
  });
}

CUresult cuTexRefSetAddress_v2(size_t *offset, CUtexref texture,
                               CUdeviceptr address, size_t bytes) {
  return withObject(getTable(texture), texture, [&](TextureReference &found) {
    return found.bindLinear(toPointer(address), bytes, offset);
  });
}

CUresult cuTexRefSetAddress2D_v3(CUtexref texture,
                                 const CUDA_ARRAY_DESCRIPTOR *shape,
                                 CUdeviceptr address, size_t pitch) {
  if (!shape)
    return CUDA_ERROR_INVALID_VALUE;
  return update(texture, [&](TextureState &state) {
    state.resource = {.kind = Kind::Pitched,
                      .address = toPointer(address),
                      .format = toFormat(shape->Format, shape->NumChannels),
                      .width = shape->Width,
                      .height = shape->Height,
                      .pitch = pitch};
  });
}

CUresult cuTexRefSetFormat(CUtexref texture, CUarray_format format,
                           int channels) {
  return update(texture, [&](TextureState &state) {
    state.resource.format = toFormat(format, channels);
  });
}

CUresult cuTexRefSetAddressMode(CUtexref texture, int axis,
                                CUaddress_mode mode) {
  if (!isAxis(axis))
    return CUDA_ERROR_INVALID_VALUE;
  return update(texture, [&](TextureState &state) {
    state.sampling.addressModes[axis] =
        static_cast<ptxjit::abi::AddressMode>(mode);
  });
}

CUresult cuTexRefSetFilterMode(CUtexref texture, CUfilter_mode mode) {
  return set(texture, &Sampling::filter, mode);
}

CUresult cuTexRefSetMipmapFilterMode(CUtexref texture, CUfilter_mode mode) {
  return set(texture, &Sampling::levelFilter, mode);
}

CUresult cuTexRefSetMipmapLevelBias(CUtexref texture, float bias) {
  return set(texture, &Sampling::levelBias, bias);
}

CUresult cuTexRefSetMipmapLevelClamp(CUtexref texture, float least,
                                     float most) {
  return update(texture, [&](TextureState &state) {
    state.sampling.minLevel = least;
    state.sampling.maxLevel = most;
  });
}

CUresult cuTexRefSetMaxAnisotropy(CUtexref texture, unsigned most) {
  return set(texture, &Sampling::maxAnisotropy, most);
}

CUresult cuTexRefSetBorderColor(CUtexref texture, float *color) {
  if (!color)
    return CUDA_ERROR_INVALID_VALUE;
  return update(texture, [&](TextureState &state) {
    std::copy_n(color, state.sampling.border.size(),
                state.sampling.border.begin());
  });
}

CUresult cuTexRefSetFlags(CUtexref texture, unsigned flags) {
  return set(texture, &Sampling::flags, flags);
}

CUresult cuTexRefGetArray(CUarray *array, CUtexref texture) {
  return getArray(array, texture);
}

CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *mipmap, CUtexref texture) {
  return withState(texture, [&](const TextureState &state) {
    return state.resource.mipmap
               ? store(mipmap, toHandle(state.resource.mipmap))
               : CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuTexRefGetAddress_v2(CUdeviceptr *address, CUtexref texture) {
  return withState(texture, [&](const TextureState &state) {
    return state.resource.address
               ? store(address, toAddress(state.resource.address))
               : CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuTexRefGetFormat(CUarray_format *format, int *channels,
                           CUtexref texture) {
  return withState(texture, [&](const TextureState &state) {
    storeIfWanted(format, getChannelFormat(state.resource.format));
    storeIfWanted(channels, state.resource.format.channels);
    return CUDA_SUCCESS;
  });
}

CUresult cuTexRefGetAddressMode(CUaddress_mode *mode, CUtexref texture,
                                int axis) {
  if (!isAxis(axis))
    return CUDA_ERROR_INVALID_VALUE;
  return withState(texture, [&](const TextureState &state) {
    return store(
        mode, static_cast<CUaddress_mode>(state.sampling.addressModes[axis]));
  });
}

CUresult cuTexRefGetFilterMode(CUfilter_mode *mode, CUtexref texture) {
  return get(mode, texture, &Sampling::filter);
}

CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode *mode, CUtexref texture) {
  return get(mode, texture, &Sampling::levelFilter);
}

CUresult cuTexRefGetMipmapLevelBias(float *bias, CUtexref texture) {
  return get(bias, texture, &Sampling::levelBias);
}

CUresult cuTexRefGetMipmapLevelClamp(float *least, float *most,
                                     CUtexref texture) {
  if (CUresult result = get(least, texture, &Sampling::minLevel))
    return result;
  return get(most, texture, &Sampling::maxLevel);
}

CUresult cuTexRefGetMaxAnisotropy(int *most, CUtexref texture) {
  return get(most, texture, &Sampling::maxAnisotropy);
}

CUresult cuTexRefGetBorderColor(float *color, CUtexref texture) {
  if (!color)
    return CUDA_ERROR_INVALID_VALUE;
  return withState(texture, [&](const TextureState &state) {
    std::ranges::copy(state.sampling.border, color);
    return CUDA_SUCCESS;
  });
}

CUresult cuTexRefGetFlags(unsigned *flags, CUtexref texture) {
  return get(flags, texture, &Sampling::flags);
}

CUresult cuModuleGetSurfRef(CUsurfref *surface, CUmodule module,
                            const char *name) {
  return find(surface, TextureKind::Surface, module, name);
}

CUresult cuSurfRefSetArray(CUsurfref surface, CUarray array, unsigned flags) {
  return flags != 0 ? CUDA_ERROR_INVALID_VALUE : bind(surface, array);
}

CUresult cuSurfRefGetArray(CUarray *array, CUsurfref surface) {
  return getArray(array, surface);
}
