//===- HostFile.cpp - What a program or library holds of CUDA -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Api/HostFile.h"

#include "Runtime/Support/MakeError.h"
#include "ptxjit/Support/Hook.h"

#include "llvm/Object/ELF.h"
#include "llvm/Support/Path.h"

namespace ptxjit::runtime {

using llvm::StringRef;
using Elf = llvm::object::ELF64LEFile;

namespace {
struct NvidiaLibrary {
  /// How the name of its file starts.
  StringRef prefix;
  StringRef product;
  bool isReplaced = false;
};
} // namespace

/// The first match counts.
static constexpr NvidiaLibrary kLibraries[] = {
    {"libcublasMp", "cuBLASMp"},
    {"libcufftMp", "cuFFTMp"},
    {"libcudart", "the CUDA runtime", true},
    {"libcublas", "cuBLAS", true},
    {"libcufft.", "cuFFT", true},
    {"libcufft-", "cuFFT", true},
    {"libcurand", "cuRAND", true},
    {"libcudnn", "cuDNN"},
    {"libcudss", "cuDSS"},
    {"libcufftw", "cuFFTW"},
    {"libcufile", "cuFile"},
    {"libcupti", "CUPTI"},
    {"libcusolver", "cuSOLVER"},
    {"libcusparse", "cuSPARSE"},
    {"libcutensor", "cuTENSOR"},
    {"libnccl", "NCCL"},
    {"libnpp", "NPP"},
    {"libnvblas", "NVBLAS"},
    {"libnvinfer", "TensorRT"},
    {"libnvjpeg", "nvJPEG"},
    {"libnvshmem", "NVSHMEM"}};

/// Others name their own libraries after NVIDIA's, as in `libcudnn_helpers.so`,
/// but NVIDIA's have a version.
static bool isNamed(StringRef path, const NvidiaLibrary &library) {
  StringRef name = llvm::sys::path::filename(path);
  return name.starts_with(library.prefix) &&
         (name.contains(".so.") ||
          name.drop_front(library.prefix.size()) == ".so");
}

static const NvidiaLibrary *findLibrary(StringRef path) {
  for (const NvidiaLibrary &library : kLibraries)
    if (isNamed(path, library))
      return &library;
  return nullptr;
}

bool HostFile::isLackingLibrary(std::string_view path) {
  const NvidiaLibrary *library = findLibrary(path);
  return library && !library->isReplaced;
}

static std::optional<Elf> readElf(StringRef bytes) {
  std::optional<Elf> elf = llvm::expectedToOptional(Elf::create(bytes));
  return elf && elf->getHeader().checkMagic() &&
                 elf->getHeader().getFileClass() == llvm::ELF::ELFCLASS64
             ? elf
             : std::nullopt;
}

/// The names in the table of symbols of that `type`.
static StringRef getSymbolNames(const Elf &elf, uint32_t type) {
  if (auto sections = llvm::expectedToOptional(elf.sections()))
    for (const Elf::Elf_Shdr &section : *sections)
      if (section.sh_type == type)
        return llvm::expectedToOptional(elf.getStringTableForSymtab(section))
            .value_or("");
  return "";
}

/// Whether the loader, and so the hook, has a part in starting it.
static bool isDynamic(const Elf &elf) {
  auto entries = llvm::expectedToOptional(elf.dynamicEntries());
  return entries && llvm::any_of(*entries, [](const Elf::Elf_Dyn &entry) {
           return entry.getTag() == llvm::ELF::DT_NEEDED;
         });
}

bool HostFile::isStaticProgram(const std::string &path) {
  Result<ImageBytes> image = mapImage(path);
  std::optional<Elf> elf = image ? readElf(image->bytes) : std::nullopt;
  return elf && !isDynamic(*elf);
}

static HostFile::Dependence findStaticRuntime(const Elf &elf, StringRef bytes) {
  using enum HostFile::Dependence;
  if (StringRef names = getSymbolNames(elf, llvm::ELF::SHT_SYMTAB);
      names.contains(kStaticRuntimePrefix)) {
    auto defines = [&](StringRef name) {
      return names.contains(name.str() + '\0');
    };
    if (!isDynamic(elf))
      return StaticProgram;
    // `strip -x` takes only the functions that the file uses.
    if (!defines("__cudaRegisterFatBinary") && bytes.contains(".nv_fatbin"))
      return StrippedRuntime;
    return identifyStaticRuntime(defines).empty() ? OldRuntime : Redirected;
  }
  // It has the names of its errors, and that of the way to the private parts.
  return bytes.contains("cuGetExportTable") &&
                 bytes.contains("cudaErrorInsufficientDriver")
             ? StrippedRuntime
             : None;
}

Result<HostFile> HostFile::open(const std::string &path, std::string name) {
  Result<ImageBytes> image = mapImage(path);
  if (!image)
    return image.takeError();
  StringRef bytes = image->bytes;
  std::optional<Elf> elf = readElf(bytes);
  if (!elf)
    return makeError(ErrorCode::InvalidImage,
                     "'{0}' is not a 64-bit program or library", name);

  HostFile file(std::move(*image), std::move(name));
  file.imports = getSymbolNames(*elf, llvm::ELF::SHT_DYNSYM);
  StringRef base = llvm::sys::path::filename(file.name);
  if (const NvidiaLibrary *known = findLibrary(base)) {
    file.library = known->product;
    file.dependence = !known->isReplaced ? Dependence::LackingLibrary
                      : removeBundleHash(base.split(".so").first).empty()
                          ? Dependence::ReplacedLibrary
                          : Dependence::Redirected;
  } else if (!base.starts_with("libnvrtc") &&
             !base.starts_with("libnvJitLink")) {
    file.dependence = findStaticRuntime(*elf, bytes);
  }
  return file;
}

std::string HostFile::explainDependence(bool isHooked) const {
  auto say = [&](const char *format) {
    return name + ": error: " + llvm::formatv(false, format, library).str();
  };
  switch (dependence) {
  case Dependence::None:
    return "";
  case Dependence::StrippedRuntime:
    if (StringRef(name).contains("/cuda/bindings/"))
      return say("ptx-jit replaces the runtime of cuda.bindings only in its "
                 "release 13, and from its own Python package; install that "
                 "beside it, and activate it");
    return say("NVIDIA's runtime is linked into it statically, and it has been "
               "stripped of the symbols by which ptx-jit replaces that; use a "
               "copy that is not stripped, or link it with -cudart shared");
  case Dependence::StaticProgram:
    return say("it is fully static, so ptx-jit cannot replace NVIDIA's runtime "
               "in it; link it without -static");
  case Dependence::OldRuntime:
    return say(
        "it has a runtime from before CUDA 12; build it with CUDA 12 or 13");
  case Dependence::LackingLibrary:
    return say("ptx-jit has no {0}, and NVIDIA's works only with their driver; "
               "build or configure the program to do without it");
  case Dependence::ReplacedLibrary:
  case Dependence::Redirected:
    break;
  }
  if (!isHooked)
    return say(
        "it has code of NVIDIA's that works only with their driver; start "
        "the program with `ptx-jit exec`, which replaces that");
  if (!library.empty())
    return say(
        "ptx-jit does not replace this release of {0}; build the program "
        "with CUDA 12 or 13");
  return say("it calls code of NVIDIA's that is linked into it statically, and "
             "that ptx-jit could not replace; link it with -cudart shared and "
             "with NVIDIA's shared libraries");
}

bool HostFile::hasCompiler() const {
  StringRef bytes = file.bytes;
  return bytes.contains("NVRTC_ERROR_COMPILATION") ||
         bytes.contains("nvJitLinkCreate");
}

bool HostFile::loadsCode() const {
  return llvm::any_of(
      std::array{"cuInit", "cuModuleLoad", "LibraryLoad"},
      [&](StringRef name) { return StringRef(imports).contains(name); });
}

std::string HostFile::explainMissingPtx() const {
  return name + ": error: it has kernels without PTX; " +
         std::string(kHowToKeepPtx);
}

} // namespace ptxjit::runtime
