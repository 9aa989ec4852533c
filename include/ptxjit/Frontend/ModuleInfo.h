//===- ModuleInfo.h - What a PTX module declares --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All that the runtime needs to load a module and check a launch.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_MODULEINFO_H
#define PTXJIT_FRONTEND_MODULEINFO_H

#include "ptxjit/ABI/Texture.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ptxjit {

struct ParamInfo {
  std::string name;
  /// As declared, such as ".u64" or ".b8[24]".
  std::string type;
  /// In the param window.
  uint32_t offset = 0;
  uint32_t size = 0;
};

/// What a kernel's directives say of its clusters.
struct ClusterRules {
  /// `.reqnctapercluster` and `.maxclusterrank`.
  std::optional<std::array<uint32_t, 3>> shape;
  std::optional<uint32_t> maxBlocks;
  /// `.explicitcluster` and `.blocksareclusters`.
  bool needsShape = false;
  bool gridCountsClusters = false;
};

struct KernelInfo {
  std::string name;
  std::vector<ParamInfo> params;
  uint32_t paramBytes = 0;
  /// The 32-bit words of the parameters that it multiplies or divides integers
  /// by, such as the length of a row, in order.
  std::vector<uint32_t> factorWords;
  /// Likewise, the first words of those that it takes for addresses.
  std::vector<uint32_t> pointerWords;
  /// Where in the const window it reads 32-bit integers at fixed addresses, in
  /// order.
  std::vector<uint32_t> constantOffsets;
  /// Where in the global window the references lie that it names, in order.
  std::vector<uint64_t> referenceOffsets;
  /// Whether it has an instruction that takes a texture or a surface.
  bool usesTextures = false;
  /// Of the variables that the kernel and the functions it can call use.
  uint32_t staticSharedBytes = 0;
  uint32_t localBytes = 0;
  /// In the kernel and those functions.
  uint32_t instructionCount = 0;
  /// Whether they read where a cooperative grid keeps its barrier.
  bool usesGridBarrier = false;
  /// Whether a block needs the others of its cluster beside it.
  bool usesCluster = false;
  /// Whether they have a bulk copy or a `wgmma`.
  bool usesAsyncProxy = false;
  bool callsIndirectly = false;
  /// Whether they call one of ABI/DeviceCalls.def, and so may launch kernels.
  bool callsDeviceRuntime = false;
  /// What the module's code knows it by; 0 if none takes its address.
  uint32_t address = 0;
  /// Where dynamic shared memory starts in the shared window.
  uint32_t dynamicSharedOffset = 0;
  /// `.maxntid`, `.reqntid` and `.maxnreg`.
  std::optional<std::array<uint32_t, 3>> maxThreads;
  std::optional<std::array<uint32_t, 3>> requiredThreads;
  std::optional<uint32_t> maxRegisters;
  ClusterRules cluster;
  /// If it uses valid PTX that is not implemented, the diagnostic that names
  /// it.
  std::optional<std::string> unsupported;
};

/// The window that a module's variable lives in.
enum class Segment : uint8_t { Global, Const };

struct VariableInfo {
  std::string name;
  Segment segment = Segment::Global;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// All copies of a module share it. It lies in the first one's global window,
  /// and each one's starts with the address of that.
  bool managed = false;
};

/// A texture, sampler or surface reference.
struct ReferenceInfo {
  std::string name;
  abi::TextureKind kind = abi::TextureKind::Texture;
  /// Of its descriptor, in the global window.
  uint64_t offset = 0;
};

/// An initialiser that holds a host address, which only the loader knows.
struct Relocation {
  /// Where to write it.
  uint64_t offset = 0;
  /// It is the start of this window plus `addend`.
  Segment target = Segment::Global;
  int64_t addend = 0;
  /// Which of its bytes to write.
  uint8_t firstByte = 0;
  uint8_t byteCount = 8;
  /// Whether the window is that which holds the managed variables.
  bool isManaged = false;
};

struct SegmentInfo {
  struct Data {
    uint64_t offset = 0;
    std::vector<uint8_t> bytes;
  };

  uint64_t size = 0;
  uint64_t alignment = 1;
  /// All else starts as zero.
  std::vector<Data> data;
  std::vector<Relocation> relocations;
};

struct ModuleInfo {
  const SegmentInfo &getSegment(Segment segment) const {
    return segment == Segment::Global ? globals : constants;
  }

  /// The file name that diagnostics use.
  std::string name;
  /// `.version 7.8` is 78, and `.target sm_80` is 80.
  unsigned version = 0;
  unsigned target = 0;
  std::vector<KernelInfo> kernels;
  std::vector<VariableInfo> variables;
  std::vector<ReferenceInfo> references;
  SegmentInfo globals;
  SegmentInfo constants;
};

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_MODULEINFO_H
