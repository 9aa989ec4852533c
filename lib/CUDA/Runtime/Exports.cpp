//===- Exports.cpp - The exported names -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/Entry.h"
#include "Refusals.h"
#include "Runtime.h"

using namespace ptxjit::cudart;

namespace {
struct PlainFace : ptxjit::cuda::DirectFace {
  static constexpr CUresult kNotSupported = CUDA_ERROR_NOT_SUPPORTED;

  static const char *getName(CUresult result) {
    return cudaGetErrorName(result);
  }
};

template <CUresult (&Prepare)()>
struct RecordingFace : PlainFace {
  template <typename Function, typename... Arguments>
  static CUresult invoke(Function function, Arguments... arguments) {
    CUresult result = Prepare();
    return recordResult(result ? result : function(arguments...));
  }
};

using DriverFace = RecordingFace<ensureDriver>;
using ContextFace = RecordingFace<ensureContext>;
using ResultsFace = RecordingFace<prepareForResults>;
} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
namespace exported {
#define CUDART_FUNCTION(name, function, arity)                                 \
  PTXJIT_EXPORT(ContextFace, name, ::function, arity)
#define CUDART_RESULTS(name, function, arity)                                  \
  PTXJIT_EXPORT(ResultsFace, name, ::function, arity)
#define CUDART_NO_CONTEXT(name, function, arity)                               \
  PTXJIT_EXPORT(DriverFace, name, ::function, arity)
#define CUDART_PLAIN(name, function, arity)                                    \
  PTXJIT_EXPORT(PlainFace, name, ::function, arity)
#define CUDART_UNSUPPORTED(name) PTXJIT_EXPORT_UNSUPPORTED(DriverFace, name)
#include "Functions.def"
} // namespace exported
// NOLINTEND(readability-identifier-naming)
