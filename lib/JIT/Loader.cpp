//===- Loader.cpp - Links kernels into the process ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/JIT/Compiler.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Debugging/ELFDebugObjectPlugin.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Object/SymbolSize.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>
#include <unistd.h>

using namespace llvm;
using namespace llvm::orc;
using namespace ptxjit;

namespace {

/// Supplies the runtime's host functions, and what LLVM calls in the C library.
class ImportGenerator : public DefinitionGenerator {
public:
  explicit ImportGenerator(HostFunctionLookup lookup) : lookup(lookup) {}

  Error tryToGenerate(LookupState &, LookupKind, JITDylib &library,
                      JITDylibLookupFlags,
                      const SymbolLookupSet &wanted) override {
    SymbolMap found;
    for (const SymbolStringPtr &symbol : make_first_range(wanted)) {
      StringRef name = *symbol;
      ExecutorAddr address =
          name.consume_front(abi::kHostFunctionPrefix)
              ? ExecutorAddr::fromPtr(lookup(name))
              : ExecutorAddr::fromPtr(dlsym(RTLD_DEFAULT, name.str().c_str()));
      if (address)
        found[symbol] = {address, JITSymbolFlags::Exported};
    }
    return found.empty() ? Error::success()
                         : library.define(absoluteSymbols(std::move(found)));
  }

private:
  HostFunctionLookup lookup;
};

/// An ORC session for one kernel, so that dropping it frees everything and
/// kernels need no lock between them.
struct Session {
  explicit Session(std::unique_ptr<ExecutorProcessControl> process)
      : orc(std::move(process)), linker(orc) {
    orc.setErrorReporter(
        [this](Error error) { cause = toString(std::move(error)); });
  }
  ~Session() { consumeError(orc.endSession()); }

  ExecutionSession orc;
  ObjectLinkingLayer linker;
  std::string cause;
};

} // namespace

void ptxjit::announceToPerf(const KernelObject &object,
                            const LoadedKernel &kernel) {
  // The name that perf looks for.
  std::error_code error;
  raw_fd_ostream map("/tmp/perf-" + std::to_string(getpid()) + ".map", error,
                     sys::fs::OF_Append);
  for (auto [bytes, text] :
       {std::pair(StringRef(object.bytes), kernel.text.kernel),
        {object.regions, kernel.text.regions},
        {object.routines, kernel.text.routines}}) {
    auto file = expectedToOptional(
        object::ObjectFile::createObjectFile({bytes, object.symbol}));
    if (!file || error)
      continue;
    // All functions of a file are in one section.
    uint64_t section = ExecutorAddr::fromPtr(text.data()).getValue();
    for (auto [symbol, size] : object::computeSymbolSizes(**file))
      if (cantFail(symbol.getType()) == object::SymbolRef::ST_Function)
        map << formatv("{0:x-} {1:x-} {2}\n",
                       section + cantFail(symbol.getValue()), size,
                       cantFail(symbol.getName()));
  }
}

/// The section around the function `name`, which lies at `entry`.
static StringRef findText(const object::ObjectFile &file, StringRef name,
                          ExecutorAddr entry) {
  for (object::SymbolRef symbol : file.symbols())
    if (cantFail(symbol.getName()) == name)
      return {entry.toPtr<const char *>() - cantFail(symbol.getValue()),
              cantFail(symbol.getSection())->getSize()};
  return {};
}

/// Has the linker announce objects through GDB's interface for JITs.
static Error attachDebugger(Session &session) {
  Error error = Error::success();
  auto plugin = std::make_shared<ELFDebugObjectPlugin>(
      session.orc, /*RequireDebugSections=*/true, /*AutoRegisterCode=*/true,
      error);
  if (!error)
    session.linker.addPlugin(std::move(plugin));
  return error;
}

/// Links one of a kernel's further object files, and gives its code.
static Expected<StringRef> loadSideObject(Session &session, JITDylib &library,
                                          MemoryBufferRef bytes) {
  if (bytes.getBuffer().empty())
    return StringRef();
  auto file = object::ObjectFile::createObjectFile(bytes);
  if (!file)
    return file.takeError();
  auto symbols = (*file)->symbols();
  auto function = find_if(symbols, [](object::SymbolRef symbol) {
    return cantFail(symbol.getType()) == object::SymbolRef::ST_Function;
  });
  StringRef name = cantFail(function->getName());
  if (Error error = session.linker.add(
          library, MemoryBuffer::getMemBufferCopy(bytes.getBuffer())))
    return error;
  auto entry = session.orc.lookup(
      makeJITDylibSearchOrder(&library, JITDylibLookupFlags::MatchAllSymbols),
      session.orc.intern(name));
  if (!entry)
    return entry.takeError();
  return findText(**file, name, entry->getAddress());
}

Expected<LoadedKernel> ptxjit::loadKernel(const KernelObject &object,
                                          HostFunctionLookup lookup) {
  auto process = SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<InPlaceTaskDispatcher>());
  if (!process)
    return process.takeError();
  auto session = std::make_shared<Session>(std::move(*process));
  auto file =
      object::ObjectFile::createObjectFile({object.bytes, object.symbol});
  if (!file)
    return file.takeError();
  if ((*file)->hasDebugInfo())
    if (Error error = attachDebugger(*session))
      return error;
  JITDylib &library = session->orc.createBareJITDylib(object.symbol);
  library.addGenerator(std::make_unique<ImportGenerator>(lookup));
  MachineCode text;
  // In this order, each finds what it calls.
  for (auto [bytes, section] : {std::pair(&object.routines, &text.routines),
                                {&object.regions, &text.regions}})
    if (Error error = loadSideObject(*session, library, {*bytes, object.symbol})
                          .moveInto(*section))
      return error;
  if (Error error = session->linker.add(
          library, MemoryBuffer::getMemBufferCopy(object.bytes, object.symbol)))
    return error;
  auto entry = session->orc.lookup({&library}, object.symbol);
  if (!entry)
    return createStringError(toString(entry.takeError()) + ": " +
                             session->cause);
  text.kernel = findText(**file, object.symbol, entry->getAddress());
  return LoadedKernel{entry->toPtr<abi::KernelEntry>(), object.layout,
                      std::move(session), text};
}
