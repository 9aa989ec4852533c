//===- OutlineVectorOps.cpp - Leave a kernel only scalar code -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM's quick instruction selector knows few vector instructions, and leaves
// the rest of a basic block to one that takes ten times as long. It does know
// calls. A kernel has thousands of vector instructions, but only dozens of
// kinds, so the slow selector is left with one routine for each kind.
//
// A routine holds a copy of the instruction itself, between loads of its
// operands and a store of its result. So it computes the same by construction.
// A mask is an integer with a bit for each lane, and needs no memory.
//
//===----------------------------------------------------------------------===//

#include "OutlineVectorOps.h"
#include "ptxjit/ABI/Kernel.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

static bool hasVector(Type *type) {
  return type->isVectorTy() || any_of(type->subtypes(), hasVector);
}

static bool isMask(Type *type) {
  return type->isVectorTy() && type->isIntOrIntVectorTy(1);
}

static bool isInMemory(Type *type) { return hasVector(type) && !isMask(type); }

/// The type of what stands for a value of `type` in the kernel.
static Type *getStandInType(Type *type) {
  if (isMask(type))
    return IntegerType::get(type->getContext(), type->getPrimitiveSizeInBits());
  return isInMemory(type) ? PointerType::get(type->getContext(), 0) : type;
}

static bool usesVectors(const Instruction &op) {
  return hasVector(op.getType()) || any_of(op.operands(), [](const Use &use) {
           return hasVector(use->getType());
         });
}

/// Whether `value` is another's bytes under a different type.
static bool isView(const Value *value) {
  const auto *cast = dyn_cast<BitCastInst>(value);
  return cast && isInMemory(cast->getSrcTy()) && isInMemory(cast->getDestTy());
}

static Value *stripViews(Value *value) {
  while (isView(value))
    value = cast<BitCastInst>(value)->getOperand(0);
  return value;
}

/// Whether `value` is computed within the routine of its only user: as the
/// start of a broadcast, or on the way to the pointers of a gather or scatter.
static bool isFused(const Value *value) {
  const auto *op = dyn_cast<Instruction>(value);
  if (!op || !op->getType()->isVectorTy() || !op->hasOneUse())
    return false;
  const auto *user = cast<Instruction>(op->user_back());
  if (user->getParent() != op->getParent() || isa<PHINode>(user))
    return false;
  if (isa<InsertElementInst>(op))
    return getSplatValue(user) == op->getOperand(1) &&
           isa<ShuffleVectorInst>(user);
  return isa<GetElementPtrInst, IntToPtrInst>(op) ||
         (isa<SExtInst>(op) && isa<GetElementPtrInst>(user));
}

/// Whether a routine must have this operand as a constant of its own, or is
/// much faster if it does.
static bool isBuiltIn(const Use &use) {
  const auto *user = cast<Instruction>(use.getUser());
  if (!isa<Constant>(use))
    return false;
  if (const auto *call = dyn_cast<CallInst>(user))
    if (call->isCallee(&use) ||
        call->paramHasAttr(use.getOperandNo(), Attribute::ImmArg))
      return true;
  return isa<UndefValue>(use) || user->isIntDivRem() ||
         (isa<InsertElementInst>(user) && isFused(user) &&
          use.getOperandNo() == 2);
}

/// Whether `load` reads the stack or the block's frame, where it cannot fault.
static bool readsOwnMemory(const LoadInst &load) {
  const Value *object = getUnderlyingObject(load.getPointerOperand());
  const auto *window = dyn_cast<LoadInst>(object);
  if (!window)
    return isa<AllocaInst>(object);
  APInt offset(64, 0);
  return isa<Argument>(
             window->getPointerOperand()->stripAndAccumulateConstantOffsets(
                 load.getDataLayout(), offset, /*AllowNonInbounds=*/true)) &&
         offset == offsetof(ptxjit::abi::BlockContext, frame);
}

namespace {

/// What one call does.
struct Step {
  Instruction *root;
  /// The operands of `root`, and of what is fused into it, that are passed.
  SmallVector<Value *, 4> inputs = {};
  /// Equal for steps that can share a routine.
  std::vector<const void *> signature = {};
};

class Outliner {
public:
  explicit Outliner(Function &kernel)
      : kernel(kernel), module(*kernel.getParent()), b(kernel.getContext()) {}

  void run();

private:
  const Instruction *getKind(const Instruction &op);
  void describe(Instruction &op, Step &step);
  Function *createRoutine(const Step &step, FunctionType *type);

  Value *createSlot(Type *type);
  Value *takeSlot(Value *value);
  void releaseSlot(Value *value);
  Value *getStandIn(Value *value);
  void copy(Value *to, Value *from, Type *type);

  void declarePhi(PHINode &phi, const DominatorTree &dominance);
  void feedPhi(PHINode &phi);
  Value *lowerInPlace(Instruction &op);
  void call(const Step &step, ArrayRef<Value *> dying);
  void rewrite(BasicBlock &block);

  Function &kernel;
  Module &module;
  IRBuilder<> b;

  /// One instruction of each kind, by opcode and type.
  DenseMap<std::pair<unsigned, Type *>, SmallVector<const Instruction *>> kinds;
  std::map<std::vector<const void *>, Function *> routines;
  DenseMap<uint64_t, Function *> copiers;

  /// For a vector, where it is; for a mask, its bits.
  DenseMap<Value *, Value *> standIns;
  /// Where the edges to a phi put its next value.
  DenseMap<PHINode *, Value *> inboxes;
  /// The vectors that a later block needs, and that keep their slots.
  DenseSet<Value *> lasting;
  DenseMap<uint64_t, SmallVector<Value *>> freeSlots;
  DenseSet<Value *> borrowers;
};

} // namespace

//===----------------------------------------------------------------------===//
// Routines
//===----------------------------------------------------------------------===//

const Instruction *Outliner::getKind(const Instruction &op) {
  auto &known = kinds[{op.getOpcode(), op.getType()}];
  for (const Instruction *kind : known)
    if (kind->isSameOperationAs(&op) && kind->hasSameSubclassOptionalData(&op))
      return kind;
  return known.emplace_back(&op);
}

void Outliner::describe(Instruction &op, Step &step) {
  step.signature.push_back(getKind(op));
  for (Use &use : op.operands()) {
    if (isFused(use)) {
      describe(*cast<Instruction>(use), step);
    } else if (isBuiltIn(use)) {
      step.signature.push_back(use.get());
    } else {
      step.signature.push_back(nullptr);
      step.inputs.push_back(stripViews(use));
    }
  }
}

/// Copies `op` into a routine, whose parameters from `next` on are its inputs.
static Value *copyInto(IRBuilder<> &b, const Instruction &op, Argument *&next) {
  auto operands = map_to_vector(op.operands(), [&](const Use &use) -> Value * {
    if (isFused(use))
      return copyInto(b, *cast<Instruction>(use), next);
    if (isBuiltIn(use))
      return use;
    Type *type = use->getType();
    return isInMemory(type) ? b.CreateAlignedLoad(type, next++, Align(1))
                            : b.CreateBitCast(next++, type);
  });
  Instruction *copy = op.clone();
  llvm::copy(operands, copy->op_begin());
  copy->setDebugLoc({});
  return b.Insert(copy);
}

/// Gives the empty body of a new routine.
static BasicBlock *startRoutine(Module &module, FunctionType *type,
                                const Twine &name) {
  // No name in a PTX module has a dot.
  auto *routine =
      Function::Create(type, Function::InternalLinkage, "op." + name, module);
  return BasicBlock::Create(module.getContext(), "", routine);
}

Function *Outliner::createRoutine(const Step &step, FunctionType *type) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(step.root);
  IRBuilder<> inner(startRoutine(module, type,
                                 intrinsic
                                     ? intrinsic->getCalledFunction()->getName()
                                     : step.root->getOpcodeName()));
  Function *routine = inner.GetInsertBlock()->getParent();
  Argument *next = routine->arg_begin();
  Value *result = copyInto(inner, *step.root, next);
  if (isInMemory(result->getType()))
    inner.CreateAlignedStore(result, next, Align(1));
  if (type->getReturnType()->isVoidTy())
    inner.CreateRetVoid();
  else
    inner.CreateRet(inner.CreateBitCast(result, type->getReturnType()));
  return routine;
}

void Outliner::copy(Value *to, Value *from, Type *type) {
  uint64_t bytes = module.getDataLayout().getTypeStoreSize(type);
  Function *&copier = copiers[bytes];
  if (!copier) {
    IRBuilder<> inner(startRoutine(
        module,
        FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()}, false),
        "copy"));
    copier = inner.GetInsertBlock()->getParent();
    inner.CreateAlignedStore(
        inner.CreateAlignedLoad(type, copier->getArg(1), Align(1)),
        copier->getArg(0), Align(1));
    inner.CreateRetVoid();
  }
  b.CreateCall(copier, {to, from});
}

//===----------------------------------------------------------------------===//
// Slots
//===----------------------------------------------------------------------===//

Value *Outliner::createSlot(Type *type) {
  return new AllocaInst(type, /*AddrSpace=*/0, /*ArraySize=*/nullptr,
                        Align(ptxjit::abi::kCacheLine), "",
                        kernel.getEntryBlock().begin());
}

Value *Outliner::takeSlot(Value *value) {
  auto &free =
      freeSlots[module.getDataLayout().getTypeAllocSize(value->getType())];
  if (lasting.contains(value))
    return createSlot(value->getType());
  borrowers.insert(value);
  return free.empty() ? createSlot(value->getType()) : free.pop_back_val();
}

void Outliner::releaseSlot(Value *value) {
  if (borrowers.erase(value))
    freeSlots[module.getDataLayout().getTypeAllocSize(value->getType())]
        .push_back(standIns.at(value));
}

Value *Outliner::getStandIn(Value *value) {
  if (!hasVector(value->getType()))
    return value;
  Value *&standIn = standIns[stripViews(value)];
  if (standIn)
    return standIn;
  auto *constant = cast<Constant>(stripViews(value));
  if (isMask(constant->getType())) {
    APInt bits(constant->getType()->getPrimitiveSizeInBits(), 0);
    for (unsigned lane : seq(bits.getBitWidth()))
      bits.setBitVal(lane, constant->getAggregateElement(lane)->isOneValue());
    return standIn = b.getInt(bits);
  }
  auto *table = new GlobalVariable(module, constant->getType(), true,
                                   GlobalValue::PrivateLinkage, constant);
  table->setAlignment(Align(ptxjit::abi::kCacheLine));
  return standIn = table;
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

void Outliner::declarePhi(PHINode &phi, const DominatorTree &dominance) {
  BasicBlock *block = phi.getParent();
  b.SetInsertPoint(&phi);
  if (isMask(phi.getType())) {
    standIns[&phi] =
        b.CreatePHI(getStandInType(phi.getType()), phi.getNumIncomingValues());
    return;
  }
  standIns[&phi] = inboxes[&phi] = createSlot(phi.getType());
  // Only in front of a back edge may the old value still be needed.
  if (none_of(phi.blocks(), [&](BasicBlock *source) {
        return dominance.dominates(block, source);
      }))
    return;
  inboxes[&phi] = createSlot(phi.getType());
  b.SetInsertPoint(block, block->getFirstNonPHIIt());
  copy(standIns[&phi], inboxes[&phi], phi.getType());
}

void Outliner::feedPhi(PHINode &phi) {
  for (auto [value, source] : zip(phi.incoming_values(), phi.blocks())) {
    b.SetInsertPoint(source->getTerminator());
    if (isMask(phi.getType())) {
      Value *bits = getStandIn(value);
      cast<PHINode>(standIns[&phi])->addIncoming(bits, source);
    } else if (!isa<UndefValue>(value)) {
      copy(inboxes[&phi], getStandIn(value), phi.getType());
    }
  }
}

/// Gives what stands for the result of `op`, if scalar code can compute that.
Value *Outliner::lowerInPlace(Instruction &op) {
  if (op.getNumOperands() == 0)
    return nullptr;
  Value *first = op.getOperand(0);
  if (isa<BitCastInst>(op) &&
      getStandInType(op.getType()) == getStandInType(first->getType()))
    return getStandIn(first);
  if (!isMask(op.getType()))
    return nullptr;
  if (op.isBitwiseLogicOp())
    return b.CreateBinOp(cast<BinaryOperator>(op).getOpcode(),
                         getStandIn(first), getStandIn(op.getOperand(1)));
  if (Value *flag = isa<ShuffleVectorInst>(op) ? getSplatValue(&op) : nullptr)
    return b.CreateSExt(flag, getStandInType(op.getType()));
  return nullptr;
}

/// A routine reads all before it writes, so its result may take the slot of an
/// input that is `dying`.
void Outliner::call(const Step &step, ArrayRef<Value *> dying) {
  Instruction *op = step.root;
  auto arguments =
      map_to_vector(step.inputs, [&](Value *in) { return getStandIn(in); });
  for (Value *value : dying)
    releaseSlot(value);
  Type *result = getStandInType(op->getType());
  if (isInMemory(op->getType())) {
    arguments.push_back(takeSlot(op));
    standIns[op] = arguments.back();
    result = b.getVoidTy();
  }

  if (auto *load = dyn_cast<LoadInst>(op);
      load && load->isSimple() && result->isVoidTy())
    return copy(arguments[1], arguments[0], op->getType());
  if (auto *store = dyn_cast<StoreInst>(op);
      store && store->isSimple() && !isFused(store->getValueOperand()) &&
      step.inputs.size() == 2 && isInMemory(step.inputs[0]->getType()))
    return copy(arguments[1], arguments[0], step.inputs[0]->getType());

  Function *&routine = routines[step.signature];
  if (!routine)
    routine = createRoutine(
        step,
        FunctionType::get(
            result, map_to_vector(arguments, std::mem_fn(&Value::getType)),
            /*isVarArg=*/false));
  Value *returned = b.CreateCall(routine, arguments);
  if (!result->isVoidTy())
    standIns[op] = returned;
}

void Outliner::rewrite(BasicBlock &block) {
  std::vector<Step> steps;
  // Each instruction has a step, so that those that write memory can be seen.
  DenseMap<Value *, size_t> lastUses;
  for (Instruction &op : make_range(block.getFirstNonPHIIt(), block.end())) {
    if (isFused(&op) || isView(&op))
      continue;
    Step &step = steps.emplace_back(&op);
    if (usesVectors(op))
      describe(op, step);
    for (Value *input : step.inputs)
      lastUses[input] = steps.size() - 1;
  }

  size_t nextWrite = 0;
  for (auto [index, step] : enumerate(steps)) {
    Instruction *op = step.root;
    if (step.signature.empty())
      continue;
    nextWrite = std::max(nextWrite, index);
    while (nextWrite < steps.size() &&
           !steps[nextWrite].root->mayWriteToMemory())
      ++nextWrite;
    b.SetInsertPoint(op);
    auto *load = dyn_cast<LoadInst>(op);
    if (load && load->isSimple() && isInMemory(op->getType()) &&
        !lasting.contains(op) && lastUses.lookup(op) <= nextWrite &&
        readsOwnMemory(*load)) {
      // It stays where it is until its last use.
      standIns[op] = load->getPointerOperand();
    } else if (Value *scalar = lowerInPlace(*op)) {
      standIns[op] = scalar;
    } else {
      call(step, filter_to_vector(step.inputs, [&](Value *input) {
             return lastUses.at(input) == index;
           }));
    }
    if (!lastUses.contains(op))
      releaseSlot(op);
  }
}

void Outliner::run() {
  ReversePostOrderTraversal<Function *> order(&kernel);
  std::vector<Instruction *> old;
  for (BasicBlock *block : order) {
    for (Instruction &op : *block) {
      if (!usesVectors(op))
        continue;
      old.push_back(&op);
      for (Value *operand : op.operand_values())
        if (auto *source = dyn_cast<Instruction>(stripViews(operand));
            source && (source->getParent() != block || isa<PHINode>(op)))
          lasting.insert(source);
    }
  }

  DominatorTree dominance(kernel);
  auto phis = filter_to_vector(old, IsaPred<PHINode>);
  for (Instruction *phi : phis)
    declarePhi(*cast<PHINode>(phi), dominance);
  for (BasicBlock *block : order)
    rewrite(*block);
  for (Instruction *phi : phis)
    feedPhi(*cast<PHINode>(phi));

  // A scalar result may stand for another, as that of a cast of a mask does.
  for (Instruction *op : reverse(old))
    if (!hasVector(op->getType()) && !op->use_empty())
      op->replaceAllUsesWith(standIns.at(op));
  for (Instruction *op : old)
    op->dropAllReferences();
  for (Instruction *op : old)
    op->eraseFromParent();
}

void ptxjit::outlineVectorOps(Function &kernel) { Outliner(kernel).run(); }
