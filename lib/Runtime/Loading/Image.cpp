//===- Image.cpp - The PTX in what compilers produce ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Loading/Image.h"

#include "DeviceRuntime.h"
#include "Fatbin.h"
#include "Runtime/Support/MakeError.h"
#include "Runtime/Support/RunCompiler.h"
#include "ptxjit/Frontend/Link.h"
#include "ptxjit/Frontend/Parse.h"
#include "ptxjit/JIT/ObjectFile.h"
#include "ptxjit/Support/Text.h"

#include "llvm/Object/Archive.h"
#include "llvm/Object/ELF.h"

namespace ptxjit::runtime {

using llvm::StringRef;
using Elf = llvm::object::ELF64LEFile;

static bool isElf(StringRef bytes) { return bytes.starts_with("\177ELF"); }
static bool isArchive(StringRef bytes) {
  return bytes.starts_with(llvm::object::ArchiveMagic);
}

static Error damaged(llvm::Error cause) {
  return {ErrorCode::InvalidImage,
          "the file is damaged: " + llvm::toString(std::move(cause))};
}

namespace {

/// Collects the units of one image.
class ImageReader {
public:
  explicit ImageReader(unsigned capability) : capability(capability) {}

  Error read(StringRef bytes);
  Error readFatbin(std::vector<FatbinEntry> &entries);

  std::vector<PtxUnit> units;
  bool keepsUnits = true;
  EmbeddedCode counts;

private:
  Error readArchive(StringRef bytes);
  Error readElf(StringRef bytes, bool mustBeCubin);
  Error readCubin(const Elf &elf);
  Error readFatbins(StringRef bytes);
  void add(std::string text);

  unsigned capability;
};

} // namespace

/// An ELF file, in a copy if it needs one to be aligned.
static llvm::Expected<Elf> openElf(StringRef bytes, std::string &copy) {
  if (!llvm::isAddrAligned(llvm::Align::Of<Elf::Elf_Ehdr>(), bytes.data()))
    bytes = copy = bytes;
  llvm::Expected<Elf> elf = Elf::create(bytes);
  if (elf && elf->getHeader().getFileClass() != llvm::ELF::ELFCLASS64)
    return llvm::createStringError("it is not a 64-bit ELF file");
  return elf;
}

/// The contents of the sections whose names start with `prefix`.
static Result<std::vector<StringRef>> findSections(const Elf &elf,
                                                   StringRef prefix) {
  auto sections = elf.sections();
  if (!sections)
    return damaged(sections.takeError());
  std::vector<StringRef> found;
  for (const Elf::Elf_Shdr &section : *sections) {
    llvm::Expected<StringRef> name = elf.getSectionName(section);
    if (!name)
      return damaged(name.takeError());
    if (!name->starts_with(prefix))
      continue;
    auto contents = elf.getSectionContentsAsArray<char>(section);
    if (!contents)
      return damaged(contents.takeError());
    found.emplace_back(contents->data(), contents->size());
  }
  return found;
}

void ImageReader::add(std::string text) {
  // Every `-rdc` program has NVIDIA's device runtime, which only passes calls
  // on to private entry points of their driver.
  if (text.find("__cuda_syscall_cnp") != std::string::npos)
    return;
  counts.withPtx += text.find(".entry") != std::string::npos;
  if (keepsUnits)
    units.push_back({"", std::move(text)});
}

Error ImageReader::readFatbin(std::vector<FatbinEntry> &entries) {
  llvm::sort(entries, [&](const FatbinEntry &a, const FatbinEntry &b) {
    auto rank = [&](const FatbinEntry &entry) {
      // A program may count on getting `sm_90a` on sm_90, and on no other.
      bool isTailored = entry.isSpecific && entry.target == capability;
      return std::tuple(!isTailored, entry.target > capability, entry.kind,
                        std::abs(int64_t{entry.target} - capability),
                        entry.isSpecific);
    };
    return rank(a) < rank(b);
  });
  for (const FatbinEntry &entry : entries) {
    bool isPtx = entry.kind == FatbinEntry::Kind::Ptx;
    if (!isPtx && entry.kind != FatbinEntry::Kind::Cubin)
      continue;
    Result<std::string> contents = entry.unpack();
    if (!contents)
      return contents.takeError();
    if (isPtx) {
      add(StringRef(*contents).rtrim('\0').str());
      return Error::success();
    }
    if (Error error = readElf(*contents, /*mustBeCubin=*/true);
        error.code != ErrorCode::NoPtx)
      return error;
  }
  counts.withoutPtx += !entries.empty();
  return Error::success();
}

Error ImageReader::readFatbins(StringRef bytes) {
  while (!bytes.empty()) {
    Result<std::vector<FatbinEntry>> entries = takeFatbin(bytes);
    if (Error error = entries ? readFatbin(*entries) : entries.takeError())
      return error;
  }
  return Error::success();
}

Error ImageReader::readCubin(const Elf &elf) {
  Result<std::vector<StringRef>> texts = findSections(elf, ".nv_debug_ptx_txt");
  if (!texts)
    return texts.takeError();
  for (StringRef section : *texts) {
    std::string text = section.str();
    llvm::replace(text, '\0', '\n');
    add(std::move(text));
  }
  // Without code or variables it lacks nothing, as nvcc's link stub does not.
  auto has = [&](StringRef prefix) {
    Result<std::vector<StringRef>> sections = findSections(elf, prefix);
    return !sections || !sections->empty();
  };
  if (texts->empty() &&
      (has(".text.") || has(".nv.global") || has(".nv.constant")))
    return {ErrorCode::NoPtx, "the cubin has no PTX; build it with -lineinfo "
                              "or under `ptx-jit exec`, or load PTX"};
  return Error::success();
}

Error ImageReader::readElf(StringRef bytes, bool mustBeCubin) {
  std::string copy;
  llvm::Expected<Elf> elf = openElf(bytes, copy);
  if (!elf)
    return damaged(elf.takeError());

  if (mustBeCubin || elf->getHeader().e_machine == llvm::ELF::EM_CUDA)
    return readCubin(*elf);

  // With `-rdc` the units are in the first, and the second has their link.
  Result<std::vector<StringRef>> parts = findSections(*elf, "__nv_relfatbin");
  Result<std::vector<StringRef>> whole = findSections(*elf, ".nv_fatbin");
  if (!parts || !whole)
    return parts ? whole.takeError() : parts.takeError();
  if (!parts->empty() && (whole->empty() || !hasLtoOnlyUnit(parts->front())))
    return readFatbins(parts->front());
  return whole->empty() ? Error::success() : readFatbins(whole->front());
}

Error ImageReader::readArchive(StringRef bytes) {
  auto archive = llvm::object::Archive::create({bytes, ""});
  if (!archive)
    return damaged(archive.takeError());
  std::vector<StringRef> members;
  llvm::Error cause = llvm::Error::success();
  for (const llvm::object::Archive::Child &child :
       (*archive)->children(cause)) {
    llvm::Expected<StringRef> member = child.getBuffer();
    if (!member)
      return damaged(llvm::joinErrors(std::move(cause), member.takeError()));
    members.push_back(*member);
  }
  if (cause)
    return damaged(std::move(cause));
  for (StringRef member : llvm::make_filter_range(members, isElf))
    if (Error error = readElf(member, /*mustBeCubin=*/false))
      return error;
  for (PtxUnit &unit : units)
    unit.isLibrary = true;
  return Error::success();
}

Error ImageReader::read(StringRef bytes) {
  if (isFatbin(bytes))
    return readFatbins(bytes);
  if (isElf(bytes))
    return readElf(bytes, /*mustBeCubin=*/false);
  if (isArchive(bytes))
    return readArchive(bytes);
  llvm::Expected<std::string> text = decodeText(bytes);
  if (!text)
    return {ErrorCode::InvalidPtx, llvm::toString(text.takeError())};
  add(std::move(*text));
  return Error::success();
}

bool isBinaryImage(std::string_view bytes) {
  return isFatbin(bytes) || isElf(bytes) || isArchive(bytes);
}

/// A cubin ends with its tables of sections and segments.
static StringRef measureElf(const char *start) {
  Elf::Elf_Ehdr header;
  std::memcpy(&header, start, sizeof(header));
  return {start, std::max<uint64_t>(
                     {sizeof(header),
                      header.e_shoff + header.e_shnum * header.e_shentsize,
                      header.e_phoff + header.e_phnum * header.e_phentsize})};
}

Result<ImageBytes> mapImage(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return makeError(ErrorCode::FileNotFound, "cannot open '{0}': {1}", path,
                     buffer.getError().message());
  return ImageBytes{(*buffer)->getBuffer(), std::move(*buffer)};
}

ImageBytes viewImage(const void *image) {
  const auto *start = static_cast<const char *>(image);
  if (std::optional<std::string> fatbins = unwrapFatbins(start)) {
    auto owner = std::make_shared<std::string>(std::move(*fatbins));
    return {*owner, owner};
  }
  StringRef magic(start, strnlen(start, 4));
  return {isFatbin(magic) ? measureFatbin(start)
          : isElf(magic)  ? measureElf(start)
                          : ObjectFile::measure(start)};
}

Result<std::vector<PtxUnit>>
readImage(std::string_view bytes, std::string_view name, unsigned capability) {
  ImageReader reader(capability);
  if (Error error = reader.read(bytes))
    return makeError(error.code, "{0}: error: {1}", name, error.message);
  if (reader.counts.withoutPtx)
    return makeError(ErrorCode::NoPtx, "{0}: error: the fatbin has no PTX; {1}",
                     name, kHowToKeepPtx);
  for (auto [index, unit] : llvm::enumerate(reader.units))
    unit.name = reader.units.size() == 1
                    ? std::string(name)
                    : llvm::formatv("{0}({1})", name, index + 1).str();
  if (llvm::any_of(reader.units, [](const PtxUnit &unit) {
        return StringRef(unit.text).contains(kDeviceRuntimePrefix);
      }))
    reader.units.push_back(
        {"cudadevrt", std::string(kDeviceRuntime), /*isLibrary=*/true});
  return std::move(reader.units);
}

Error checkUnit(const PtxUnit &unit) {
  return runCompiler([&]() -> Error {
    if (llvm::Error error = checkSyntax(unit.text, unit.name))
      return {ErrorCode::InvalidPtx, llvm::toString(std::move(error))};
    return Error::success();
  });
}

Result<std::string> linkUnits(const std::vector<PtxUnit> &units) {
  std::vector<LinkUnit> views;
  for (const PtxUnit &unit : units)
    views.push_back({unit.name, unit.text, unit.isLibrary});
  llvm::Expected<std::string> text =
      runCompiler([&] { return linkModules(views); });
  if (!text)
    return Error{ErrorCode::InvalidPtx, llvm::toString(text.takeError())};
  return std::move(*text);
}

bool lacksPtx(std::string_view fatbins) {
  auto hasText = [](const FatbinEntry &entry) {
    return entry.kind == FatbinEntry::Kind::Ptx;
  };
  for (StringRef rest = fatbins; !rest.empty();) {
    Result<std::vector<FatbinEntry>> entries = takeFatbin(rest);
    if (!entries)
      return false;
    ImageReader reader(/*capability=*/0);
    if (llvm::none_of(*entries, hasText) && !reader.readFatbin(*entries) &&
        reader.counts.withoutPtx)
      return true;
  }
  return false;
}

Result<EmbeddedCode> countEmbeddedCode(std::string_view bytes) {
  ImageReader reader(/*capability=*/0);
  reader.keepsUnits = false;
  if (Error error = reader.read(bytes))
    return error;
  return reader.counts;
}

} // namespace ptxjit::runtime
