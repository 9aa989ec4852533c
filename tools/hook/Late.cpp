//===- Late.cpp - The hook of a process that has started without one ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The loader takes auditors only as a process starts, so `ptxjit.activate()`
// opens this library instead. It learns of new objects as a debugger does: the
// loader calls the empty function `r_brk` of <link.h> once it has mapped them,
// and before their constructors run. Nothing tells it of a search, so it opens
// the stand-ins at once, which the loader then finds by their sonames.
//
//===----------------------------------------------------------------------===//

#include "Compilers.h"
#include "Copies.h"
#include "Redirect.h"
#include "StandIns.h"
#include "Wrappers.h"
#include "ptxjit/Support/Hook.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/user.h>

using namespace ptxjit::hook;

template <typename Function>
static void forEachObject(const link_map *first, Function visit) {
  for (const link_map *object = first; object; object = object->l_next) {
    if (isOurs(object->l_name))
      continue;
    ElfFile file(*object->l_name ? object->l_name : kThisProgram);
    if (file.matches(*object))
      visit(*object, file);
  }
}

[[gnu::used]] static void *originalOpen asm("originalOpen");

[[gnu::used]] static const char *chooseFile(const char *name) asm("chooseFile");
static const char *chooseFile(const char *name) {
  return name ? substitute(name) : name;
}

/// Stands for `dlopen`, to which it jumps because that searches the paths of
/// the object that it is to return to.
[[gnu::naked]] static void openStandIn() {
  asm(R"(
    push %rsi
    .cfi_adjust_cfa_offset 8
    call chooseFile
    pop %rsi
    .cfi_adjust_cfa_offset -8
    mov %rax, %rdi
    jmp *originalOpen(%rip)
  )");
}

static void *wrapOpen(string_view name, void *original) {
  if (name != "dlopen")
    return original;
  originalOpen = original;
  return reinterpret_cast<void *>(openStandIn);
}

/// Has the kernels of an object whose constructors have run registered again.
static void registerKernels(const link_map &object, const ElfFile &file) {
  // Separately compiled units count their registrations in a fixed array.
  if (file.hasSection("__nv_relfatbin"))
    return;
  SymbolTable all = file.getAllSymbols();
  for (const Elf64_Sym &symbol : all.symbols)
    if (SymbolTable::isFunction(symbol) &&
        (all.getName(symbol) == "_ZL24__sti____cudaRegisterAllv" ||
         all.getName(symbol) == "__cuda_module_ctor"))
      reinterpret_cast<void (*)()>(object.l_addr + symbol.st_value)();
}

/// The loader adds objects at the end of its list.
static size_t knownObjects = 0;

/// Gives the first of those that were added since the last call.
static const link_map *takeNewObjects() {
  const link_map *first = nullptr;
  size_t count = 0;
  for (link_map *object = _r_debug.r_map; object; object = object->l_next)
    if (count++ == knownObjects)
      first = object;
  knownObjects = count;
  return first;
}

static void adapt(const link_map *first) {
  forEachObject(first, [](const link_map &object, const ElfFile &file) {
    if (file.getSoname() == "libc.so.6") {
      setCLibrary(object);
      wrapExports(object, file, wrapOpen);
    }
    redirectCopies(object, file);
    keepPtxInLibrary(object, file);
  });
  // From glibc 2.41, even new objects have been relocated by now.
  forEachObject(first, rebindImports);
}

static void onLoaderEvent() {
  if (_r_debug.r_state == r_debug::RT_CONSISTENT)
    adapt(takeNewObjects());
}

/// Makes `r_brk` jump to `onLoaderEvent`, in the padding that aligns the next
/// function.
static bool watchLoader() {
  struct [[gnu::packed]] Jump {
    /// `movabs $target, %rax` and `jmp *%rax`.
    uint8_t load[2] = {0x48, 0xb8};
    void (*target)() = onLoaderEvent;
    uint8_t jump[2] = {0xff, 0xe0};
  };
  constexpr uintptr_t kAlignment = 16;
  // `endbr64`, but for the byte in which a debugger has its breakpoint.
  constexpr string_view kLandingPad = "\x0f\x1e\xfa";
  auto *code = reinterpret_cast<char *>(_r_debug.r_brk);
  if (string_view(code + 1, kLandingPad.size()) == kLandingPad)
    code += 1 + kLandingPad.size();
  // A debugger needs its breakpoint, and most clients do without the jump.
  if (constexpr char kBreakpoint = '\xcc'; *code == kBreakpoint)
    return true;
  auto protect = [](int access) {
    return systemCall(SYS_mprotect, _r_debug.r_brk - _r_debug.r_brk % PAGE_SIZE,
                      PAGE_SIZE, PROT_READ | PROT_EXEC | access) == 0;
  };
  if (_r_debug.r_brk % kAlignment || !protect(PROT_WRITE))
    return false;
  *reinterpret_cast<Jump *>(code) = {};
  protect(0);
  return true;
}

/// Null if all went well.
// NOLINTNEXTLINE(misc-use-internal-linkage): Python reads it.
[[gnu::visibility("default")]] const char *ptxjitHookError = nullptr;

/// As a constructor it has the loader's lock, so that no object comes or goes.
[[gnu::constructor]] static void start() {
  Dl_info self;
  dladdr(&knownObjects, &self);
  string_view path = self.dli_fname;
  listStandIns(takeFront(path, path.rfind(ptxjit::kLateHookPath)));

  // Those that have registered with one of our runtimes must not do so twice.
  bool hasOurRuntime = false;
  for (link_map *object = _r_debug.r_map; object; object = object->l_next)
    hasOurRuntime |= isOurs(object->l_name) &&
                     LibraryName(object->l_name).stem == "libcudart";

  for (string_view rest = getStandIns(); !rest.empty();
       rest = dropFront(rest, rest.find('\0') + 1))
    if (!dlopen(rest.data(), RTLD_LAZY)) {
      static Path reason;
      reason = {dlerror()};
      ptxjitHookError = reason.data();
      return;
    }
  if (!watchLoader()) {
    ptxjitHookError = "the system does not let it watch the loader";
    return;
  }
  adapt(takeNewObjects());
  forEachObject(
      _r_debug.r_map, [&](const link_map &object, const ElfFile &file) {
        if (file.hasSection(".nv_fatbin") &&
            !(hasOurRuntime &&
              file.getDynamicSymbols().imports("__cudaRegisterFatBinary")))
          registerKernels(object, file);
      });
}
