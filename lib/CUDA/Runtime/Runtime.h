//===- Runtime.h - What the Runtime API's functions share -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The Runtime API is written over the Driver API, so programs can mix the two.
// Most of its functions are the driver's under another name; see Functions.def.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_RUNTIME_RUNTIME_H
#define PTXJIT_LIB_CUDA_RUNTIME_RUNTIME_H

#include "API.h"
#include "CUDA/Arguments.h"

#include <span>

namespace ptxjit::cudart {

using namespace cuda;

/// Starts the driver, which creates no context.
CUresult ensureDriver();
/// Makes the primary context active and current, unless the thread has another.
CUresult ensureContext();
/// The driver must have started.
bool isDevice(int ordinal);
/// Keeps a failure for `cudaGetLastError`.
CUresult recordResult(CUresult result);

/// What this release says of a launch that the driver finds invalid.
CUresult explainInvalidLaunch(dim3 grid, dim3 block);

/// `entry` is a kernel's host function, whose `CUkernel` this gives, or is a
/// `CUkernel` or a `CUfunction` already. `isDropped` is for `noteRefusal`.
CUresult findKernel(const void *entry, CUfunction &kernel,
                    bool isDropped = false);
/// The reverse.
const void *findEntry(CUkernel kernel);
/// `symbol` is the host's stand-in for a device variable.
CUresult findVariable(const void *symbol, std::span<char> &variable);

template <typename Body>
CUresult withKernel(const void *entry, Body body) {
  CUfunction kernel = nullptr;
  CUresult result = findKernel(entry, kernel);
  return result ? result : body(kernel);
}

/// Passes the address of `bytes` within a variable, for a copy that goes in
/// `direction` if its other end is on the host.
template <typename Body>
CUresult withSymbol(const void *symbol, size_t offset, size_t bytes,
                    cudaMemcpyKind kind, cudaMemcpyKind direction, Body body) {
  std::span<char> variable;
  if (CUresult result = findVariable(symbol, variable))
    return result;
  if (offset > variable.size() || bytes > variable.size() - offset)
    return CUDA_ERROR_INVALID_VALUE;
  if (kind != direction && kind != cudaMemcpyDeviceToDevice &&
      kind != cudaMemcpyDefault)
    return cudaErrorInvalidMemcpyDirection;
  return body(variable.data() + offset);
}

CUresult toDriverCopy(const cudaMemcpy3DParms *given, CUDA_MEMCPY3D &copy);
cudaMemcpy3DParms fromDriverCopy(const CUDA_MEMCPY3D &copy);

struct ElementFormat {
  CUarray_format format;
  unsigned channels;
};

CUresult toDriverFormat(const cudaChannelFormatDesc *given,
                        ElementFormat &format);
cudaChannelFormatDesc fromDriverFormat(ElementFormat format);
/// 1 for no array, as positions in linear memory are in bytes.
size_t getElementBytes(CUarray array);

} // namespace ptxjit::cudart

#endif // PTXJIT_LIB_CUDA_RUNTIME_RUNTIME_H
