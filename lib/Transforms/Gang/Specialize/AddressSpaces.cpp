//===- AddressSpaces.cpp - Place the state spaces -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Specialize.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using ptx::Space;

namespace {

class SpaceLowering {
public:
  SpaceLowering(func::FuncOp function, Value lane);
  void rewrite(Operation *op);

private:
  Value threadStart();
  Value placeLocal(Value offset);
  Value window(Space space);
  Value contains(Space space, Value address);
  Value ownLocalMemory();
  void moveToOwnMemory(OpOperand &address);
  void interleave(ptx::LoadOp load);
  void interleave(ptx::StoreOp store);

  ptx::Kernel kernel;
  IntBuilder b;
  Value slot, lane;
  bool interleaved;
  /// The bytes of the unit in which lanes' local memory is interleaved.
  unsigned word;
  /// The values that may be generic addresses of local memory.
  DenseSet<Value> localPointers;
};

} // namespace

static bool isLocalUpdate(Operation &op) {
  return llvm::any_of(ptx::getAccesses(&op), [](const ptx::Access &access) {
    return access.space == Space::Local && access.reads && access.writes;
  });
}

/// Whether the access that has `use` may put it in memory.
static bool mayBeStored(OpOperand &use) {
  auto access = dyn_cast<ptx::SpaceOpInterface>(use.getOwner());
  return !access || &access.getAddressMutable() != &use;
}

/// Follows generic addresses of local memory forwards. Once one is in memory,
/// any load may give it.
static DenseSet<Value> findLocalPointers(func::FuncOp function) {
  SetVector<Value> found;
  for (auto conversion : function.getOps<ptx::ToGenericOp>())
    if (conversion.getSpace() == Space::Local)
      found.insert(conversion);
  bool escaped = false;
  auto escape = [&] {
    for (Operation &op : function.getOps())
      if (isa<ptx::AccessOpInterface>(op) && !ptx::isParameterLoad(&op))
        found.insert_range(op.getResults());
  };
  for (size_t next = 0; next < found.size(); ++next) {
    for (OpOperand &use : Value(found[next]).getUses()) {
      Operation *user = use.getOwner();
      if (auto branch = dyn_cast<BranchOpInterface>(user)) {
        if (auto argument =
                branch.getSuccessorBlockArgument(use.getOperandNumber()))
          found.insert(*argument);
      } else if (isa<ptx::AccessOpInterface>(user)) {
        if (mayBeStored(use) && !std::exchange(escaped, true))
          escape();
      } else if (!isa<arith::CmpIOp, ptx::InSpaceOp>(user)) {
        found.insert_range(user->getResults());
      }
    }
  }
  return {found.begin(), found.end()};
}

/// The bytes in a word: 8 if most accesses are that long, so that they need not
/// be split.
static unsigned chooseWord(func::FuncOp function) {
  int64_t lead = 0;
  auto vote = [&](auto access) {
    if (access.getSpace() == Space::Local)
      lead += ptx::getStoredBytes(access.getValues().front().getType()) >= 8
                  ? 1
                  : -1;
  };
  llvm::for_each(function.getOps<ptx::LoadOp>(), vote);
  llvm::for_each(function.getOps<ptx::StoreOp>(), vote);
  return ptx::Kernel(function).getLocalBytes() % 8 == 0 && lead > 0 ? 8 : 4;
}

SpaceLowering::SpaceLowering(func::FuncOp function, Value lane)
    : kernel(function), b(function.getLoc(), &function.front().front()),
      slot(kernel.getMaxGangs() == 1 ? b.i32(0)
                                     : Value(ptx::SlotOp::create(b))),
      lane(lane), word(chooseWord(function)),
      localPointers(findLocalPointers(function)) {
  interleaved = kernel.getGang().width > 1 && localPointers.empty() &&
                llvm::none_of(function.getOps(), isLocalUpdate);
  if (interleaved && kernel.getLocalBytes())
    ptx::count(function, ptx::Optimization::InterleavedLocals);
}

Value SpaceLowering::threadStart() {
  int64_t bytes = kernel.getLocalBytes();
  return b.add(b.mul(lane, interleaved ? word : bytes),
               b.mul(slot, bytes * kernel.getGang().width));
}

/// Where an offset into a thread's local memory lies in the block's.
Value SpaceLowering::placeLocal(Value offset) {
  if (!interleaved)
    return b.add(threadStart(), offset);
  // Whole words move by a constant, so the fields of a frame share the rest.
  uint32_t words = 0;
  while (auto sum = offset.getDefiningOp<arith::AddIOp>()) {
    std::optional<uint64_t> term = IntBuilder::asConstant(sum.getRhs());
    if (!term || *term % word)
      break;
    words += *term;
    offset = sum.getLhs();
  }
  unsigned width = kernel.getGang().width;
  offset = b.add(b.mul(b.bitAnd(offset, -int64_t(word)), width),
                 b.bitAnd(offset, word - 1));
  return b.add(b.add(threadStart(), offset), int32_t(words * width));
}

/// The generic address at which `space` starts.
Value SpaceLowering::window(Space space) {
  return space == Space::Local ? b.i64(abi::kLocalWindow)
                               : Value(ptx::WindowOp::create(b, space));
}

Value SpaceLowering::ownLocalMemory() {
  return b.add(ptx::WindowOp::create(b, Space::Local),
               b.resize(threadStart(), 64));
}

void SpaceLowering::moveToOwnMemory(OpOperand &address) {
  Value generic = address.get();
  if (!localPointers.contains(generic))
    return;
  Value distance = b.sub(ownLocalMemory(), window(Space::Local));
  address.set(b.add(
      generic, b.select(contains(Space::Local, generic), distance, b.i64(0))));
  ptx::count(address.getOwner(), ptx::Optimization::MovedGenericAccesses);
}

Value SpaceLowering::contains(Space space, Value address) {
  auto within = [&](int64_t bytes) {
    return b.compare(IntBuilder::Predicate::ult, b.sub(address, window(space)),
                     bytes);
  };
  switch (space) {
  case Space::Shared:
    return within(abi::kSharedWindowBytes);
  case Space::Local:
    return within(abi::kLocalWindowBytes);
  case Space::Const:
    return within(kernel.getWindowBytes(Space::Const));
  case Space::Param:
    return within(kernel.getWindowBytes(Space::Param));
  case Space::Global:
    // On a GPU, the parameters lie within global memory too.
    return b.bitNot(b.bitOr(b.bitOr(contains(Space::Shared, address),
                                    contains(Space::Local, address)),
                            contains(Space::Const, address)));
  default:
    return b.i1(space == Space::Generic);
  }
}

void SpaceLowering::interleave(ptx::LoadOp load) {
  int64_t offset = 0;
  for (Value result : load.getValues()) {
    unsigned bytes = ptx::getStoredBytes(result.getType());
    unsigned step = std::min(bytes, word);
    Value value = b.constant(b.getIntegerType(8 * bytes), 0);
    for (unsigned at = 0; at < bytes; at += step, offset += step) {
      auto part = ptx::LoadOp::create(
          b, b.getIntegerType(8 * step), Space::Local, ptx::Ordering::Weak,
          placeLocal(b.add(load.getAddress(), offset)), load.getGuard());
      value =
          b.bitOr(b.shl(b.resize(part.getResult(0), 8 * bytes), 8 * at), value);
    }
    result.replaceAllUsesWith(b.bitcast(value, result.getType()));
  }
  load.erase();
}

void SpaceLowering::interleave(ptx::StoreOp store) {
  int64_t offset = 0;
  for (Value value : store.getValues()) {
    unsigned bytes = ptx::getStoredBytes(value.getType());
    unsigned step = std::min(bytes, word);
    for (unsigned at = 0; at < bytes; at += step, offset += step)
      ptx::StoreOp::create(b, Space::Local, ptx::Ordering::Weak,
                           placeLocal(b.add(store.getAddress(), offset)),
                           b.resize(b.shr(b.bits(value), 8 * at), 8 * step),
                           store.getGuard());
  }
  store.erase();
}

void SpaceLowering::rewrite(Operation *op) {
  b.setInsertionPoint(op);
  b.setLoc(op->getLoc());
  auto replace = [&](Value value) {
    if (localPointers.erase(op->getResult(0)))
      localPointers.insert(value);
    op->getResult(0).replaceAllUsesWith(value);
    op->erase();
  };
  auto place = [&](ptx::SpaceOpInterface access) {
    if (access.getSpace() == Space::Local)
      access.getAddressMutable().set(placeLocal(access.getAddress()));
    else if (access.getSpace() == Space::Generic)
      moveToOwnMemory(access.getAddressMutable());
  };
  TypeSwitch<Operation *>(op)
      .Case([&](ptx::ToGenericOp to) {
        replace(b.add(window(to.getSpace()),
                      b.resize(to.getOffset(), 64, /*isSigned=*/true)));
      })
      .Case([&](ptx::FromGenericOp from) {
        replace(
            b.resize(b.sub(from.getAddress(), window(from.getSpace())), 32));
      })
      .Case([&](ptx::InSpaceOp test) {
        replace(contains(test.getSpace(), test.getAddress()));
      })
      .Case<ptx::LoadOp, ptx::StoreOp>([&](auto access) {
        if (interleaved && access.getSpace() == Space::Local)
          return interleave(access);
        place(access);
      })
      .Case(place)
      .Case([&](ptx::HostCallOp call) {
        bool prints = call.getCallee() == "vprintf";
        if (prints || call.getCallee() == "assertfail")
          for (OpOperand &input : call.getInputsMutable())
            moveToOwnMemory(input);
        if (prints)
          call.getInputsMutable().append(ownLocalMemory());
      });
}

void ptxjit::lowerAddressSpaces(func::FuncOp kernel, Value lane) {
  SpaceLowering lowering(kernel, lane);
  for (Operation &op : llvm::make_early_inc_range(kernel.getOps()))
    lowering.rewrite(&op);
}
