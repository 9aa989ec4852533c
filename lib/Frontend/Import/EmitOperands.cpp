//===- EmitOperands.cpp - Reading and writing operands --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "Frontend/Syntax/SpecialRegisters.h"
#include "KernelImporter.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

using namespace mlir;
using namespace ptxjit;
using ast::Operand;
using Kind = Operand::Kind;

Value Emitter::readRegister(unsigned index, DataType declaredType) {
  if (Value address = registerAddresses.lookup(index))
    return load(ptx::Space::Local, address, getType(declaredType));
  auto &[value, block] = registers[index];
  if (block != getInsertionBlock()) {
    value = ptx::ReadOp::create(*this, getType(declaredType), index);
    block = getInsertionBlock();
  }
  return value;
}

Value Emitter::writeRegister(unsigned index, DataType declaredType,
                             Value value) {
  value = bitcast(value, getType(declaredType));
  if (currentGuard)
    value = createOrFold<ptx::BlendOp>(currentGuard, value,
                                       readRegister(index, declaredType));
  if (Value address = registerAddresses.lookup(index)) {
    store(ptx::Space::Local, address, value);
    return value;
  }
  ptx::WriteOp::create(*this, index, value);
  registers[index] = {value, getInsertionBlock()};
  if (importer.getOptions().debug)
    emitDebugWrite(index, value);
  return value;
}

Value Emitter::readCarry() {
  return readRegister(syntax.registerCount, DataType::Pred);
}

void Emitter::writeCarry(Value carry) {
  writeRegister(syntax.registerCount, DataType::Pred, carry);
}

Value Emitter::read(const Operand &operand) {
  Type type = getType(operand.type);
  if (operand.is(Kind::Immediate))
    return constant(type, operand.value);
  Value value;
  if (operand.is(Kind::Register))
    value = nameRegister(operand,
                         readRegister(operand.index, operand.declaredType));
  else if (operand.is(Kind::Special))
    value = getSpecialRegisters()[operand.index].emit(*this, operand.value);
  else if (const auto *function = dyn_cast<ast::Function>(operand.symbol))
    value = i32(function->resolve().address);
  else
    value = toProgramAddress(addressOfSymbol(operand));
  if (operand.addend)
    value = add(value, operand.addend);
  if (widthOf(value) != operand.type.bits())
    value = resize(bits(value), operand.type.bits());
  return operand.prefix == '!' ? bitNot(value) : bitcast(value, type);
}

static ArrayRef<Operand> elementsOf(const Operand &operand) {
  return operand.is(Kind::Vector) ? ArrayRef<Operand>(operand.elements)
                                  : ArrayRef(operand);
}

SmallVector<Value> Emitter::readVector(char name) {
  SmallVector<Value> values;
  for (const Operand &element : elementsOf(operand(name)))
    values.push_back(read(element));
  return values;
}

void Emitter::write(const Operand &operand, Value value) {
  if (operand.is(Kind::Sink))
    return;
  assert(widthOf(value) == operand.type.bits() &&
         "the result has the wrong size");
  if (unsigned width = operand.declaredType.bits(); width != widthOf(value))
    value = resize(bits(value), width, operand.type.isSigned());
  nameRegister(operand,
               writeRegister(operand.index, operand.declaredType, value));
}

void Emitter::write(char name, Value value) {
  if (const Operand *target = instruction->find(name))
    write(*target, value);
}

void Emitter::writeVector(char name, ValueRange values) {
  for (auto [element, value] :
       llvm::zip_equal(elementsOf(operand(name)), values))
    write(element, value);
}

ptx::Space Emitter::space() const {
  return findEnumerator<ptx::Space>().value_or(ptx::Space::Generic);
}

Value Emitter::createVariable(uint64_t size, uint32_t alignment) {
  InsertionGuard restore(*this);
  setInsertionPointToStart(entryBlock);
  return ptx::VariableOp::create(*this, size, alignment);
}

Emitter::Address Emitter::addressOf(const ast::Variable &variable) {
  auto offset = static_cast<int64_t>(variable.offset);
  switch (variable.space) {
  case ast::Space::Global: {
    Value window = ptx::WindowOp::create(*this, ptx::Space::Global);
    if (variable.managed) {
      window = IntBuilder::load(ptx::Space::Global, window, getI64Type());
      ptx::setIncoherent(window.getDefiningOp<ptx::LoadOp>());
    }
    return {ptx::Space::Global, add(window, offset)};
  }
  case ast::Space::Const:
    return {ptx::Space::Const, i32(offset)};
  case ast::Space::Param:
    return {ptx::Space::Param, i32(offset)};
  case ast::Space::Shared:
    return {ptx::Space::Shared,
            i32(static_cast<int64_t>(
                importer.scope().sharedOffsets.at(&variable)))};
  default:
    Value &address = localAddresses[&variable];
    if (!address)
      address =
          createVariable(variable.type == DataType::Pred ? 1 : variable.size,
                         variable.alignment);
    return {ptx::Space::Local, address};
  }
}

Emitter::Address Emitter::addressOfSymbol(const Operand &operand) {
  const auto *variable = cast<ast::Variable>(operand.symbol);
  auto [space, value] = addressOf(*variable);
  for (const Operand &index : operand.elements) {
    Value count = resize(read(index), widthOf(value), index.type.isSigned());
    value = add(value, mul(count, variable->elementSize()));
  }
  return {space, add(value, operand.value)};
}

Value Emitter::getBlockStart(ptx::Space space) {
  if (space != ptx::Space::Shared || !importer.scope().usesCluster)
    return nullptr;
  return shl(special(ptx::SpecialRegister::ClusterRank), abi::kRankShift);
}

Value Emitter::toProgramAddress(Address address) {
  Value start = getBlockStart(address.space);
  return start ? add(start, address.value) : address.value;
}

Value Emitter::toOffset(ptx::Space space, Value address) {
  address = resize(address, ptx::isWindowed(space) ? 32 : 64);
  Value start = getBlockStart(space);
  return start ? sub(address, start) : address;
}

Value Emitter::countClusterBlocks() {
  using Register = ptx::SpecialRegister;
  Value row = special(Register::ClusterX);
  Value plane = mul(row, special(Register::ClusterY));
  return mul(plane, special(Register::ClusterZ));
}

Value Emitter::isInCluster(Value address) {
  if (!importer.scope().usesCluster)
    return ptx::InSpaceOp::create(*this, ptx::Space::Shared, address);
  Value first =
      toGeneric({ptx::Space::Shared, toOffset(ptx::Space::Shared, i32(0))});
  Value last = shl(sub(countClusterBlocks(), 1), abi::kRankShift);
  return less(sub(address, first),
              resize(add(last, abi::kSharedWindowBytes), 64),
              /*isSigned=*/false);
}

Value Emitter::toGeneric(Address address) {
  if (!ptx::isWindowed(address.space))
    return address.value;
  return ptx::ToGenericOp::create(*this, address.space, address.value);
}

Emitter::Address Emitter::address(char name, ptx::Space space) {
  const Operand &whole = operand(name);
  Operand base = whole.elements.front();
  if (base.is(Kind::Symbol)) {
    Address place = addressOfSymbol(base);
    place.value = add(place.value, whole.value);
    // The dialect has no store to `const`, which a generic one may ask for.
    if (place.space == ptx::Space::Const && space == ptx::Space::Generic)
      return {space, toGeneric(place)};
    return place;
  }
  // Outside a kernel's own parameters, `.param` is part of local memory.
  if (space == ptx::Space::Param && !has("param::entry") &&
      (!syntax.isKernel || has("param::func") || mnemonic() == "st"))
    space = ptx::Space::Local;
  base.type = base.declaredType;
  return {space, add(toOffset(space, read(base)), whole.value)};
}
