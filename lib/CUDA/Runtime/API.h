//===- API.h - The functions that the driver has no match for -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Exports.cpp wraps them. Those that are not named as in CUDA serve the code
// that the compiler generates, or CUDA 12's older forms.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_RUNTIME_API_H
#define PTXJIT_LIB_CUDA_RUNTIME_API_H

#include "Types.h"

namespace ptxjit::cudart {

struct Fatbin;

// Devices.cpp
CUresult cudaGetLastError();
CUresult cudaPeekAtLastError();
const char *cudaGetErrorName(CUresult error);
const char *cudaGetErrorString(CUresult error);
CUresult cudaGetDevice(int *device);
CUresult cudaSetDevice(int device);
CUresult cudaInitDevice(int device, unsigned deviceFlags, unsigned flags);
CUresult cudaDeviceReset();
CUresult cudaSetDeviceFlags(unsigned flags);
CUresult cudaGetDeviceFlags(unsigned *flags);
CUresult cudaChooseDevice(int *device, const cudaDeviceProp *wanted);
CUresult cudaSetValidDevices(int *devices, int count);
CUresult cudaDeviceEnablePeerAccess(int peer, unsigned flags);
CUresult cudaDeviceDisablePeerAccess(int peer);
CUresult switchProfiler();
CUresult cudaStreamCreate(CUstream *stream);
CUresult cudaEventCreate(CUevent *event);

// Release.cpp
CUresult cudaRuntimeGetVersion(int *version);
CUresult
cudaGetDriverEntryPointByVersion(const char *name, void **function,
                                 unsigned version, unsigned long long flags,
                                 CUdriverProcAddressQueryResult *status);
CUresult cudaGetDriverEntryPoint(const char *name, void **function,
                                 unsigned long long flags,
                                 CUdriverProcAddressQueryResult *status);
CUresult cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
CUresult getOldDeviceProperties(void *properties, int device);

// Registry.cpp
Fatbin *registerFatbin(const void *image);
void endRegistration(Fatbin *fatbin);
void unregisterFatbin(Fatbin *fatbin);
void registerKernel(Fatbin *fatbin, const void *entry, const void *unused,
                    const char *name);
void registerVariable(Fatbin *fatbin, const void *symbol, const void *unused,
                      const char *name);
void registerManagedVariable(Fatbin *fatbin, void **pointer, const void *unused,
                             const char *name);
char initializeManagedVariables(Fatbin *fatbin);
CUresult cudaGetSymbolAddress(void **address, const void *symbol);
CUresult cudaGetSymbolSize(size_t *bytes, const void *symbol);

// Kernels.cpp
unsigned pushConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                           CUstream stream);
CUresult popConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                          CUstream *stream);
CUresult deferKernel(const void **kernel, const void *entry);
CUresult cudaLaunchKernelExC(const cudaLaunchConfig_t *config,
                             const void *entry, void **arguments);
CUresult cudaLaunchKernel(const void *entry, dim3 grid, dim3 block,
                          void **arguments, size_t sharedBytes,
                          CUstream stream);
CUresult cudaLaunchCooperativeKernel(const void *entry, dim3 grid, dim3 block,
                                     void **arguments, size_t sharedBytes,
                                     CUstream stream);
CUresult cudaGetKernel(CUfunction *kernel, const void *entry);
CUresult cudaGetFuncBySymbol(CUfunction *function, const void *entry);
CUresult cudaFuncGetAttributes(cudaFuncAttributes *attributes,
                               const void *entry);
CUresult cudaFuncSetAttribute(const void *entry, CUfunction_attribute attribute,
                              int value);
CUresult cudaKernelSetAttributeForDevice(CUkernel kernel,
                                         CUfunction_attribute attribute,
                                         int value, int device);
CUresult cudaFuncSetCacheConfig(const void *entry, CUfunc_cache config);
CUresult cudaFuncSetSharedMemConfig(const void *entry, CUsharedconfig config);
CUresult cudaFuncGetName(const char **name, const void *entry);
CUresult cudaFuncGetParamInfo(const void *entry, size_t index, size_t *offset,
                              size_t *bytes);
CUresult cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *entry, int threads, size_t sharedBytes,
    unsigned flags);
CUresult cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                       const void *entry,
                                                       int threads,
                                                       size_t sharedBytes);
CUresult cudaOccupancyMaxActiveClusters(int *clusters, const void *entry,
                                        const cudaLaunchConfig_t *config);
CUresult cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *entry,
                                              const cudaLaunchConfig_t *config);
CUresult cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes,
                                                   const void *entry,
                                                   int blocks, int threads);

// Memory.cpp
CUresult cudaMalloc(CUdeviceptr *address, size_t bytes);
CUresult cudaMallocManaged(CUdeviceptr *address, size_t bytes, unsigned flags);
CUresult cudaMallocPitch(CUdeviceptr *address, size_t *pitch, size_t rowBytes,
                         size_t rows);
CUresult cudaMalloc3D(cudaPitchedPtr *memory, cudaExtent extent);
CUresult cudaPointerGetAttributes(cudaPointerAttributes *attributes,
                                  CUdeviceptr address);
CUresult cudaMemPoolExportToShareableHandle(void *descriptor, CUmemoryPool pool,
                                            CUmemAllocationHandleType type,
                                            unsigned flags);
CUresult cudaMemPoolImportFromShareableHandle(CUmemoryPool *pool,
                                              void *descriptor,
                                              CUmemAllocationHandleType type,
                                              unsigned flags);
CUresult cudaMemset(CUdeviceptr to, int value, size_t bytes);
CUresult cudaMemsetAsync(CUdeviceptr to, int value, size_t bytes,
                         CUstream stream);
CUresult cudaMemset2D(CUdeviceptr to, size_t pitch, int value, size_t rowBytes,
                      size_t rows);
CUresult cudaMemset2DAsync(CUdeviceptr to, size_t pitch, int value,
                           size_t rowBytes, size_t rows, CUstream stream);
CUresult cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                           CUstream stream);
CUresult cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent);

// Copies.cpp
CUresult cudaMemcpy(void *to, const void *from, size_t bytes,
                    cudaMemcpyKind kind);
CUresult cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                         cudaMemcpyKind kind, CUstream stream);
CUresult cudaMemcpyPeer(void *to, int toDevice, const void *from,
                        int fromDevice, size_t bytes);
CUresult cudaMemcpyPeerAsync(void *to, int toDevice, const void *from,
                             int fromDevice, size_t bytes, CUstream stream);
CUresult cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes,
                            size_t offset, cudaMemcpyKind kind);
CUresult cudaMemcpyToSymbolAsync(const void *symbol, const void *from,
                                 size_t bytes, size_t offset,
                                 cudaMemcpyKind kind, CUstream stream);
CUresult cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes,
                              size_t offset, cudaMemcpyKind kind);
CUresult cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes,
                                   size_t offset, cudaMemcpyKind kind,
                                   CUstream stream);
CUresult cudaMemcpy3D(const cudaMemcpy3DParms *box);
CUresult cudaMemcpy3DAsync(const cudaMemcpy3DParms *box, CUstream stream);
CUresult cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *box);
CUresult cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *box,
                               CUstream stream);
CUresult cudaMemcpy2D(void *to, size_t toPitch, const void *from,
                      size_t fromPitch, size_t rowBytes, size_t rows,
                      cudaMemcpyKind kind);
CUresult cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from,
                           size_t fromPitch, size_t rowBytes, size_t rows,
                           cudaMemcpyKind kind, CUstream stream);
CUresult cudaMemcpy2DToArray(CUarray to, size_t x, size_t y, const void *from,
                             size_t pitch, size_t rowBytes, size_t rows,
                             cudaMemcpyKind kind);
CUresult cudaMemcpy2DToArrayAsync(CUarray to, size_t x, size_t y,
                                  const void *from, size_t pitch,
                                  size_t rowBytes, size_t rows,
                                  cudaMemcpyKind kind, CUstream stream);
CUresult cudaMemcpy2DFromArray(void *to, size_t pitch, CUarray from, size_t x,
                               size_t y, size_t rowBytes, size_t rows,
                               cudaMemcpyKind kind);
CUresult cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, CUarray from,
                                    size_t x, size_t y, size_t rowBytes,
                                    size_t rows, cudaMemcpyKind kind,
                                    CUstream stream);
CUresult cudaMemcpy2DArrayToArray(CUarray to, size_t toX, size_t toY,
                                  CUarray from, size_t fromX, size_t fromY,
                                  size_t rowBytes, size_t rows,
                                  cudaMemcpyKind kind);
CUresult cudaMemcpyToArray(CUarray to, size_t x, size_t y, const void *from,
                           size_t bytes, cudaMemcpyKind kind);
CUresult cudaMemcpyToArrayAsync(CUarray to, size_t x, size_t y,
                                const void *from, size_t bytes,
                                cudaMemcpyKind kind, CUstream stream);
CUresult cudaMemcpyFromArray(void *to, CUarray from, size_t x, size_t y,
                             size_t bytes, cudaMemcpyKind kind);
CUresult cudaMemcpyFromArrayAsync(void *to, CUarray from, size_t x, size_t y,
                                  size_t bytes, cudaMemcpyKind kind,
                                  CUstream stream);

// Textures.cpp
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind);
CUresult cudaMalloc3DArray(CUarray *array, const cudaChannelFormatDesc *format,
                           cudaExtent extent, unsigned flags);
CUresult cudaMallocArray(CUarray *array, const cudaChannelFormatDesc *format,
                         size_t width, size_t height, unsigned flags);
CUresult cudaMallocMipmappedArray(CUmipmappedArray *mipmap,
                                  const cudaChannelFormatDesc *format,
                                  cudaExtent extent, unsigned levels,
                                  unsigned flags);
CUresult cudaFreeArray(CUarray array);
CUresult cudaFreeMipmappedArray(CUmipmappedArray mipmap);
CUresult cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent,
                          unsigned *flags, CUarray array);
CUresult cudaDeviceGetTexture1DLinearMaxWidth(
    size_t *elements, const cudaChannelFormatDesc *format, int device);
CUresult cudaGetChannelDesc(cudaChannelFormatDesc *format, CUarray array);
CUresult cudaCreateTextureObject(CUtexObject *object,
                                 const cudaResourceDesc *resource,
                                 const cudaTextureDesc *sampling,
                                 const CUDA_RESOURCE_VIEW_DESC *view);
CUresult cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource,
                                          CUtexObject object);
CUresult cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampling,
                                         CUtexObject object);
CUresult cudaCreateSurfaceObject(CUsurfObject *object,
                                 const cudaResourceDesc *resource);
CUresult cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource,
                                          CUsurfObject object);

// Graphs.cpp
CUresult cudaGraphConditionalHandleCreate(CUgraphConditionalHandle *handle,
                                          CUgraph graph, unsigned initial,
                                          unsigned flags);
CUresult cudaGraphAddNode(CUgraphNode *node, CUgraph graph,
                          const CUgraphNode *dependencies,
                          const CUgraphEdgeData *edges, size_t count,
                          CUgraphNodeParams *params);
CUresult addNodeWithoutEdges(CUgraphNode *node, CUgraph graph,
                             const CUgraphNode *dependencies, size_t count,
                             CUgraphNodeParams *params);
CUresult cudaGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *params);
CUresult cudaGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                    CUgraphNodeParams *params);
CUresult cudaGraphAddKernelNode(CUgraphNode *node, CUgraph graph,
                                const CUgraphNode *dependencies, size_t count,
                                const cudaKernelNodeParams *params);
CUresult cudaGraphKernelNodeSetParams(CUgraphNode node,
                                      const cudaKernelNodeParams *params);
CUresult cudaGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                          const cudaKernelNodeParams *params);
CUresult cudaGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph,
                                const CUgraphNode *dependencies, size_t count,
                                const cudaMemcpy3DParms *params);
CUresult cudaGraphMemcpyNodeSetParams(CUgraphNode node,
                                      const cudaMemcpy3DParms *params);
CUresult cudaGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                          const cudaMemcpy3DParms *params);
CUresult cudaGraphAddMemcpyNode1D(CUgraphNode *node, CUgraph graph,
                                  const CUgraphNode *dependencies, size_t count,
                                  void *to, const void *from, size_t bytes,
                                  cudaMemcpyKind kind);
CUresult cudaGraphMemcpyNodeSetParams1D(CUgraphNode node, void *to,
                                        const void *from, size_t bytes,
                                        cudaMemcpyKind kind);
CUresult cudaGraphExecMemcpyNodeSetParams1D(CUgraphExec exec, CUgraphNode node,
                                            void *to, const void *from,
                                            size_t bytes, cudaMemcpyKind kind);
CUresult cudaGraphAddMemcpyNodeToSymbol(CUgraphNode *node, CUgraph graph,
                                        const CUgraphNode *dependencies,
                                        size_t count, const void *symbol,
                                        const void *from, size_t bytes,
                                        size_t offset, cudaMemcpyKind kind);
CUresult cudaGraphMemcpyNodeSetParamsToSymbol(CUgraphNode node,
                                              const void *symbol,
                                              const void *from, size_t bytes,
                                              size_t offset,
                                              cudaMemcpyKind kind);
CUresult cudaGraphExecMemcpyNodeSetParamsToSymbol(
    CUgraphExec exec, CUgraphNode node, const void *symbol, const void *from,
    size_t bytes, size_t offset, cudaMemcpyKind kind);
CUresult cudaGraphAddMemcpyNodeFromSymbol(CUgraphNode *node, CUgraph graph,
                                          const CUgraphNode *dependencies,
                                          size_t count, void *to,
                                          const void *symbol, size_t bytes,
                                          size_t offset, cudaMemcpyKind kind);
CUresult cudaGraphMemcpyNodeSetParamsFromSymbol(CUgraphNode node, void *to,
                                                const void *symbol,
                                                size_t bytes, size_t offset,
                                                cudaMemcpyKind kind);
CUresult cudaGraphExecMemcpyNodeSetParamsFromSymbol(CUgraphExec exec,
                                                    CUgraphNode node, void *to,
                                                    const void *symbol,
                                                    size_t bytes, size_t offset,
                                                    cudaMemcpyKind kind);
CUresult cudaGraphAddMemsetNode(CUgraphNode *node, CUgraph graph,
                                const CUgraphNode *dependencies, size_t count,
                                const CUDA_MEMSET_NODE_PARAMS *params);
CUresult
cudaGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                 const CUDA_MEMSET_NODE_PARAMS *params);
CUresult cudaGraphKernelNodeGetParams(CUgraphNode node,
                                      cudaKernelNodeParams *params);
CUresult cudaGraphMemcpyNodeGetParams(CUgraphNode node,
                                      cudaMemcpy3DParms *params);

} // namespace ptxjit::cudart

#endif // PTXJIT_LIB_CUDA_RUNTIME_API_H
