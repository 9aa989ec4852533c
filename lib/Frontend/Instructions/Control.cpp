//===- Control.cpp - Branches and calls -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Emitter.h"
#include "Frontend/Import/KernelImporter.h"
#include "Frontend/Syntax/Calls.h"
#include "Frontend/Syntax/TokenParser.h"
#include "ptxjit/ABI/DeviceCalls.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

using namespace mlir;
using namespace ptxjit;
using ast::Operand;

static void emitBranch(Emitter &e) {
  Block *target = e.blockOf(e.operand('t').index);
  if (!e.guard()) {
    cf::BranchOp::create(e, target);
    return;
  }
  Block *next = e.addBlock();
  cf::CondBranchOp::create(e, e.guard(), target, next);
  e.continueIn(next);
}

static void emitSwitch(Emitter &e, Value value, ArrayRef<APInt> cases,
                       ArrayRef<Block *> targets, Block *otherwise) {
  cf::SwitchOp::create(e, value, otherwise, ValueRange(), cases, targets,
                       SmallVector<ValueRange>(targets.size()));
}

/// An index past the list is undefined, and takes the last label.
static void emitIndexedBranch(Emitter &e) {
  ArrayRef<uint32_t> labels = e.function().labels[e.operand('t').index].targets;
  SmallVector<APInt> cases;
  SmallVector<Block *> targets;
  for (auto [index, label] : llvm::enumerate(labels.drop_back())) {
    cases.emplace_back(32, index);
    targets.push_back(e.blockOf(label));
  }
  emitSwitch(e, e.read('a'), cases, targets, e.blockOf(labels.back()));
}

static std::string checkIndexedBranch(const ast::Instruction &instruction,
                                      const ast::Module & /*module*/) {
  const Operand &list = *instruction.find('t');
  return list.is(Operand::Kind::BranchTargets)
             ? ""
             : quote(list.text) +
                   " is not a '.branchtargets' list declared above";
}

static void emitReturn(Emitter &e) { e.emitReturn(); }

static void emitExit(Emitter &e) {
  if (e.function().isKernel)
    e.emitReturn();
  else
    ptx::ExitOp::create(e);
}

static void emitTrap(Emitter &e) {
  ptx::TrapOp::create(e, ptx::Fault::Trap, e.guard());
}

/// The registers and constants of an argument or result, typed as `formal`.
static SmallVector<Operand, 1> elementsOf(const Operand &actual,
                                          const ast::Variable &formal) {
  SmallVector<Operand, 1> elements{actual};
  if (actual.is(Operand::Kind::Vector))
    elements.assign(actual.elements.begin(), actual.elements.end());
  for (Operand &element : elements) {
    element.type = formal.type;
    if (element.is(Operand::Kind::Immediate))
      element.value = static_cast<int64_t>(
          Constant{element.declaredType, static_cast<uint64_t>(element.value)}
              .convertTo(formal.type)
              .value_or(0));
  }
  return elements;
}

static ValueRange loadParam(Emitter &e, Value address,
                            const ast::Variable &formal) {
  SmallVector<Type> types(formal.vectorLength, e.getType(formal.type));
  auto load = ptx::LoadOp::create(e, types, ptx::Space::Local,
                                  ptx::Ordering::Weak, address, nullptr);
  ptx::setAlignment(load, 1);
  return load.getValues();
}

static void storeParam(Emitter &e, Value address, ValueRange values) {
  ptx::setAlignment(ptx::StoreOp::create(e, ptx::Space::Local,
                                         ptx::Ordering::Weak, address, values,
                                         nullptr),
                    1);
}

static SmallVector<Value> readArgument(Emitter &e, const Operand &actual,
                                       const ast::Variable &formal) {
  if (const ast::Variable *variable = getCallParam(actual))
    return loadParam(e, e.addressOf(*variable).value, formal);
  return llvm::map_to_vector(
      elementsOf(actual, formal),
      [&](const Operand &element) { return e.read(element); });
}

static void writeResult(Emitter &e, const Operand &actual,
                        const ast::Variable &formal, ValueRange values) {
  if (const ast::Variable *variable = getCallParam(actual)) {
    storeParam(e, e.addressOf(*variable).value, values);
    return;
  }
  for (auto [element, value] :
       llvm::zip_equal(elementsOf(actual, formal), values))
    e.write(element, value);
}

/// The address to pass for a `.param` formal; a register needs a temporary.
static Value addressFor(Emitter &e, const Operand &actual,
                        const ast::Variable &formal) {
  const ast::Variable *variable = getCallParam(actual);
  return variable ? e.addressOf(*variable).value
                  : e.createVariable(formal.size, formal.alignment);
}

static void emitSystemCall(Emitter &e, const CallSite &site,
                           const ast::Signature &signature,
                           const SystemCall &call) {
  SmallVector<Value> inputs;
  for (auto [actual, formal] :
       llvm::zip_equal(site.arguments, signature.params))
    inputs.push_back(
        e.resize(e.bits(readArgument(e, actual, *formal).front()), 64));
  Value result = ptx::HostCallOp::create(e, call.hostName, inputs, nullptr);
  for (auto [actual, formal] : llvm::zip_equal(site.results, signature.results))
    writeResult(e, actual, *formal, e.resize(result, formal->type.bits()));
  if (call.asserts)
    ptx::TrapOp::create(e, ptx::Fault::Assert, nullptr);
}

/// Appends `bytes` of memory to the `inputs` of a host function.
static void readStructure(Emitter &e, Emitter::Address start, unsigned bytes,
                          Value guard, SmallVector<Value> &inputs) {
  for (unsigned offset = 0; offset < bytes; offset += 8) {
    Type type = e.getIntegerType(8 * std::min(bytes - offset, 8U));
    auto load = ptx::LoadOp::create(e, type, start.space, ptx::Ordering::Weak,
                                    e.add(start.value, offset), guard);
    ptx::setAlignment(load, 1);
    inputs.push_back(e.resize(load.getResult(0), 64));
  }
}

/// ABI/DeviceCalls.h has the rules.
static void emitDeviceCall(Emitter &e, const CallSite &site,
                           const ast::Signature &signature,
                           const DeviceCall &call) {
  SmallVector<Value> inputs;
  for (auto [actual, formal, letter] :
       llvm::zip_equal(site.arguments, signature.params, call.parameters)) {
    if (formal->isArray) {
      readStructure(e, e.addressOf(*getCallParam(actual)), formal->size,
                    nullptr, inputs);
      continue;
    }
    Value word = e.resize(e.bits(readArgument(e, actual, *formal).front()), 64);
    if (letter == 's' && call.perThread)
      word = e.select(e.eq(word, 0), e.i64(abi::kThreadStream), word);
    inputs.push_back(word);
    if (letter == 'C')
      readStructure(e, {ptx::Space::Generic, word}, abi::kCopyParamsBytes,
                    e.ne(word, 0), inputs);
  }

  // An output is always the first parameter.
  char output = call.parameters.empty() ? '\0' : call.parameters.front();
  Value result;
  for (unsigned word :
       llvm::seq(output == 'A' ? abi::kFuncAttributeWords : 1)) {
    SmallVector<Value> all = inputs;
    if (output == 'A')
      all.push_back(e.i64(word));
    Value answer = ptx::HostCallOp::create(
        e, (abi::kDeviceCallPrefix + call.name).str(), all, nullptr);
    result = call.result == 'l'
                 ? answer
                 : e.resize(e.shr(answer, abi::kDeviceStatusBit), 32);
    if (StringRef("ILA").contains(output))
      ptx::StoreOp::create(e, ptx::Space::Generic, ptx::Ordering::Weak,
                           e.add(inputs.front(), 4 * word),
                           e.resize(answer, output == 'L' ? 64 : 32),
                           e.eq(result, 0));
  }
  writeResult(e, site.results.front(), *signature.results.front(), result);
}

static void emitDirectCall(Emitter &e, const CallSite &site,
                           const ast::Function &callee) {
  const ast::Signature &signature = callee.signature;
  if (const SystemCall *call = findSystemCall(callee)) {
    emitSystemCall(e, site, signature, *call);
    return;
  }
  if (std::optional<DeviceCall> call = findDeviceCall(callee)) {
    emitDeviceCall(e, site, signature, *call);
    return;
  }
  SmallVector<Value> inputs;
  for (auto [actual, formal] : llvm::zip_equal(site.results, signature.results))
    if (formal->space != ast::Space::Reg)
      inputs.push_back(addressFor(e, actual, *formal));
  for (auto [actual, formal] : llvm::zip(site.arguments, signature.params)) {
    if (formal->space == ast::Space::Reg) {
      llvm::append_range(inputs, readArgument(e, actual, *formal));
      continue;
    }
    inputs.push_back(addressFor(e, actual, *formal));
    if (!getCallParam(actual))
      storeParam(e, inputs.back(), readArgument(e, actual, *formal));
  }
  // There are no variable arguments to point to.
  if (site.arguments.size() < signature.params.size())
    inputs.push_back(e.i32(0));
  for (const ast::Variable *variable : e.kernel().scope().threadVariables)
    inputs.push_back(e.addressOf(*variable).value);

  ValueRange values =
      func::CallOp::create(e, e.kernel().getFunction(callee), inputs)
          .getResults();
  ArrayRef<Value> addresses = inputs;
  for (auto [actual, formal] :
       llvm::zip_equal(site.results, signature.results)) {
    if (formal->space == ast::Space::Reg) {
      writeResult(e, actual, *formal, values.take_front(formal->vectorLength));
      values = values.drop_front(formal->vectorLength);
    } else if (Value address = addresses.consume_front();
               !getCallParam(actual)) {
      writeResult(e, actual, *formal, loadParam(e, address, *formal));
    }
  }
}

static void emitIndirectCall(Emitter &e, const CallSite &site) {
  Value pointer = e.read(*site.callee);
  SmallVector<const ast::Function *> callees =
      site.getPossibleTargets(e.module());
  Block *after = e.addBlock();
  Block *invalid = e.addBlock();
  SmallVector<APInt> cases;
  SmallVector<Block *> targets;
  for (const ast::Function *callee : callees) {
    cases.emplace_back(Emitter::widthOf(pointer), callee->address);
    targets.push_back(e.addBlock());
  }
  emitSwitch(e, pointer, cases, targets, invalid);
  for (auto [callee, target] : llvm::zip_equal(callees, targets)) {
    e.continueIn(target);
    emitDirectCall(e, site, *callee);
    cf::BranchOp::create(e, after);
  }
  e.continueIn(invalid);
  ptx::TrapOp::create(e, ptx::Fault::InvalidCall, nullptr);
  ptx::ExitOp::create(e);
  e.continueIn(after);
}

static void emitCall(Emitter &e) {
  CallSite site = CallSite::get(e.currentInstruction()).value_or(CallSite());
  if (const ast::Function *callee = site.getFunction())
    emitDirectCall(e, site, callee->resolve());
  else
    emitIndirectCall(e, site);
}

static std::string checkCall(const ast::Instruction &instruction,
                             const ast::Module & /*module*/) {
  std::optional<CallSite> site = CallSite::get(instruction);
  if (!site)
    return "expected 'call (results), function, (arguments)', or a pointer in "
           "place of the function and its prototype at the end";
  const ast::Function *callee = site->getFunction();
  if (callee && callee->isKernel)
    return quote(callee->name) + " is a kernel, and cannot be called";
  return callee ? site->findMismatch(*callee) : "";
}

static constexpr Row kRows[] = {
    {"bra{.uni} t:label", emitBranch},
    {"brx.idx{.uni} a:u32, t:any @sm_30 @6.0", emitIndexedBranch,
     Guarding::Branch, checkIndexedBranch},
    {"call{.uni} r:any{, f:any}{, a:any}{, t:any}", emitCall, Guarding::Branch,
     checkCall},
    {"ret{.uni}", emitReturn, Guarding::Branch},
    {"exit", emitExit, Guarding::Branch},
    {"trap|brkpt", emitTrap},
    {"nanosleep.u32 t @sm_70 @6.2", emitNothing},
    {"pmevent{.mask} a:imm", emitNothing},
    {"trace.mark... @sm_107f @9.5", emitNothing},
    // Kernels of one stream never overlap, and registers are not rationed.
    {"griddepcontrol.launch_dependents|wait @sm_90 @7.8", emitNothing},
    {"setmaxnreg.inc|dec.sync.aligned.$word a:imm @sm_90a @8.0", emitNothing},
};

static constexpr Rule kRules[] = {
    {"brkpt @sm_11"},
    {"pmevent.mask @sm_20 @3.0"},
    {"pmevent.~mask", "events are numbered from 0 to 15",
     isConstantOutside<'a', 0, 15>},
    {"pmevent.mask", "the mask has 16 bits",
     isConstantOutside<'a', 0, UINT16_MAX>},
    {"setmaxnreg", "the count is a multiple of 8 from 24 to 256",
     isConstantOutside<'a', 24, 256, 8>},
};

constexpr Family ptxjit::kControlFamily = {"Control flow", kRows, {}, kRules};
