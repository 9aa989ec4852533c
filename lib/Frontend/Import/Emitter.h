//===- Emitter.h - What an instruction's emit function works with ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An emit function reads all its operands, computes without control flow, and
// writes its results. What it computes must be defined for all operands.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_IMPORT_EMITTER_H
#define PTXJIT_LIB_FRONTEND_IMPORT_EMITTER_H

#include "Floats.h"
#include "Frontend/Syntax/InstructionTable.h"

#include "ptxjit/ABI/Probe.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "llvm/ADT/MapVector.h"

namespace ptxjit {

class KernelImporter;

class Emitter : public ptx::IntBuilder {
public:
  /// A place in memory, as the dialect's accesses take it.
  struct Address {
    ptx::Space space;
    Value value;
  };

  Emitter(KernelImporter &kernel, const ast::Function &function,
          mlir::func::FuncOp op);

  /// Fills in the function's body.
  void emitBody();

  mlir::Type getType(DataType type) { return getScalarType(context, type); }

  // The instruction being emitted. Modifiers are spelt without their dots.

  const ast::Module &module() const;
  const ast::Instruction &currentInstruction() const { return *instruction; }
  const ast::Opcode &opcode() const { return *instruction->opcode; }
  llvm::StringRef mnemonic() const { return opcode().mnemonic; }
  bool has(llvm::StringRef modifier) const { return opcode().has(modifier); }
  /// The modifier that matched `$set`, or nothing.
  llvm::StringRef modifier(llvm::StringRef set) const {
    return opcode().get(set);
  }
  DataType type(unsigned index = 0) const { return opcode().type(index); }
  /// The first modifier that names a case of one of the dialect's enumerations.
  /// `.shared::cta` names `shared`, and `.min` of a signed type `mins`.
  template <typename EnumT>
  std::optional<EnumT> findEnumerator() const {
    for (const ast::Opcode::Modifier &modifier : opcode().modifiers) {
      std::string name = modifier.word.split(':').first.str();
      if (name == "min" || name == "max")
        name += type().isSigned() ? 's' : 'u';
      if (std::optional<EnumT> found = ptx::symbolizeEnum<EnumT>(name))
        return found;
    }
    return std::nullopt;
  }
  /// Null if there is none, or if a branch has dealt with it.
  Value guard() const { return currentGuard; }

  // Its operands, by their letters in the row.

  bool hasOperand(char name) const { return instruction->find(name); }
  const ast::Operand &operand(char name) const {
    return *instruction->find(name);
  }
  /// The result has the type `getType` of the operand's. `!` is applied.
  Value read(char name) { return read(operand(name)); }
  Value read(const ast::Operand &operand);
  /// Null for an operand that is left out.
  Value readOptional(char name) {
    return hasOperand(name) ? read(name) : nullptr;
  }
  /// The elements of a vector, or the one value of a scalar.
  llvm::SmallVector<Value> readVector(char name);
  /// Takes any value as wide as the operand's type, and extends it by that type
  /// for a wider register. Does nothing for `_` or an operand left out.
  void write(char name, Value value);
  void write(const ast::Operand &operand, Value value);
  void writeVector(char name, mlir::ValueRange values);

  /// The state space among the modifiers, else `Generic`.
  ptx::Space space() const;
  /// An address operand, in that space unless another is given.
  Address address(char name) { return address(name, space()); }
  Address address(char name, ptx::Space space);
  /// Where a variable is, in its own space.
  Address addressOf(const ast::Variable &variable);
  /// The local address of a new variable of this function.
  Value createVariable(uint64_t size, uint32_t alignment);
  /// The same place as a generic address.
  Value toGeneric(Address address);

  /// A program's shared addresses count from the start of its cluster's memory,
  /// as on a GPU, and the dialect's from that of the block's. These convert.
  Value toProgramAddress(Address address);
  Value toOffset(ptx::Space space, Value address);
  /// Whether a generic address lies in the shared memory of any block of the
  /// cluster.
  Value isInCluster(Value address);
  Value countClusterBlocks();

  /// The hidden register of the carry-chain instructions.
  Value readCarry();
  void writeCarry(Value carry);

  /// Tells the race check, if there is one, of what leaves no op.
  void noteForRaces(abi::Probe kind, mlir::ValueRange rows = {});
  void noteForRaces(abi::Probe kind, Address address);

  // For the instructions that transfer control.

  KernelImporter &kernel() const { return importer; }
  const ast::Function &function() const { return syntax; }
  mlir::Block *blockOf(unsigned label) const;
  bool isBranchTarget(unsigned index) const { return blocks.contains(index); }
  /// Goes on emitting at the end of `block`.
  void continueIn(mlir::Block *block);
  void emitReturn();

private:
  void bindParameters();
  void emitInstruction(const ast::Instruction &next);
  void emitProbes(unsigned index);
  void findAccumulators();
  void trackAccumulators();
  void emitDebugStep();
  void emitDebugWrite(unsigned index, mlir::Value value);
  /// Returns `value`.
  Value nameRegister(const ast::Operand &operand, Value value);
  void nameBlocks();
  void createBlocks();
  void fallInto(mlir::Block *block);
  bool isTerminated() const;
  Value readRegister(unsigned index, DataType declaredType);
  /// Returns what the register then holds.
  Value writeRegister(unsigned index, DataType declaredType, Value value);
  Address addressOfSymbol(const ast::Operand &operand);
  /// Null where the program's addresses in `space` are the dialect's.
  Value getBlockStart(ptx::Space space);

  KernelImporter &importer;
  const ast::Function &syntax;
  mlir::Block *entryBlock;
  const ast::Instruction *instruction = nullptr;
  Value currentGuard;
  /// The blocks that labels start, by their first instructions.
  llvm::DenseMap<unsigned, mlir::Block *> blocks;
  /// What each register last held, and the block in which that is known.
  std::vector<std::pair<Value, mlir::Block *>> registers;
  /// For each register that may hold a sum of `wgmma`, the hidden one that says
  /// of which; see EmitAccumulators.cpp.
  llvm::MapVector<unsigned, unsigned> sumTags;
  llvm::DenseSet<unsigned> accumulators;
  llvm::DenseMap<const ast::Variable *, Value> localAddresses;
  /// Registers of module scope are kept in local memory.
  llvm::DenseMap<unsigned, Value> registerAddresses;
};

/// For a hint that means nothing on a CPU.
inline void emitNothing(Emitter & /*e*/) {}

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_IMPORT_EMITTER_H
