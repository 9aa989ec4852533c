//===- GangBuilder.cpp - Builds vector code for a gang --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GangBuilder.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace ptxjit;

GangBuilder::GangBuilder(func::FuncOp function, ptx::Gang gang)
    : IntBuilder(function.getLoc(), function.getContext()), gang(gang),
      entry(createBlock(&function.getBody(), function.end(), pointerType(),
                        function.getLoc())) {}

Value GangBuilder::atEntry(function_ref<Value()> build) {
  InsertionGuard guard(*this);
  setInsertionPoint(entry->getTerminator());
  return build();
}

//===----------------------------------------------------------------------===//
// Vectors and masks
//===----------------------------------------------------------------------===//

Type GangBuilder::chunkType(Type element) {
  return gang.width == 1 ? element : VectorType::get(gang.chunk, element);
}

Value GangBuilder::zero(Type type) {
  return arith::ConstantOp::create(*this, getZeroAttr(type));
}

Value GangBuilder::splat(Value scalar) {
  Type type = chunkType(scalar.getType());
  if (gang.width == 1)
    return scalar;
  if (Attribute number; matchPattern(scalar, m_Constant(&number)))
    return arith::ConstantOp::create(
        *this, DenseElementsAttr::get(cast<VectorType>(type), number));
  return vector::BroadcastOp::create(*this, type, scalar);
}

Value GangBuilder::chunkConstant(Type element,
                                 function_ref<int64_t(unsigned)> value) {
  if (gang.width == 1)
    return constant(element, value(0));
  SmallVector<APInt, 16> values;
  for (unsigned lane : llvm::seq(gang.chunk))
    values.emplace_back(element.getIntOrFloatBitWidth(), value(lane),
                        /*isSigned=*/true, /*implicitTrunc=*/true);
  return arith::ConstantOp::create(
      *this,
      DenseElementsAttr::get(cast<VectorType>(chunkType(element)), values));
}

Value GangBuilder::extract(Value chunk, unsigned lane) {
  return gang.width == 1
             ? chunk
             : vector::ExtractOp::create(*this, chunk, int64_t(lane));
}

Parts GangBuilder::forEachChunk(function_ref<Value(unsigned)> build) {
  return llvm::map_to_vector<4>(llvm::seq(gang.chunks()), build);
}

Value GangBuilder::permute(ArrayRef<Value> sources, ArrayRef<int64_t> picks) {
  auto type = cast<VectorType>(sources.front().getType());
  int64_t length = type.getNumElements(), count = int64_t(picks.size());
  // Each source that is used goes into the result by one more shuffle.
  Value result;
  SmallVector<int64_t, 16> places(count, -1);
  auto shuffle = [&](Value lhs, Value rhs) {
    result = vector::ShuffleOp::create(*this, lhs, rhs, places);
    for (auto [i, place] : llvm::enumerate(places))
      place = place < 0 ? place : int64_t(i);
  };
  for (auto [index, source] : llvm::enumerate(sources)) {
    int64_t start = int64_t(index) * length;
    auto isHere = [&](int64_t pick) {
      return pick >= start && pick < start + length;
    };
    if (llvm::none_of(picks, isHere))
      continue;
    int64_t shift =
        result ? cast<VectorType>(result.getType()).getNumElements() : 0;
    for (auto [pick, place] : llvm::zip(picks, places))
      place = isHere(pick) ? pick - start + shift : place;
    if (result)
      shuffle(result, source);
    else
      result = source;
  }
  if (!result)
    return zero(VectorType::get(count, type.getElementType()));
  bool inPlace = llvm::all_of(llvm::enumerate(places), [](auto place) {
    return place.value() < 0 || place.value() == int64_t(place.index());
  });
  if (!inPlace || cast<VectorType>(result.getType()).getNumElements() != count)
    shuffle(result, result);
  return result;
}

Value GangBuilder::concatenate(ArrayRef<Value> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  Value low = concatenate(vectors.take_front(vectors.size() / 2));
  Value high = concatenate(vectors.take_back(vectors.size() / 2));
  int64_t length = 2 * cast<VectorType>(low.getType()).getNumElements();
  return vector::ShuffleOp::create(*this, low, high,
                                   llvm::to_vector<64>(llvm::seq(length)));
}

Value GangBuilder::laneBits(ArrayRef<Value> masks) {
  if (gang.width == 1)
    return masks.front();
  unsigned width = gang.chunk * masks.size();
  Value all = constant(getIntegerType(width), 0);
  for (auto [index, mask] : llvm::enumerate(masks)) {
    Value own =
        LLVM::BitcastOp::create(*this, getIntegerType(gang.chunk), mask);
    all = bitOr(shl(resize(own, width), int64_t(index * gang.chunk)), all);
  }
  return all;
}

Value GangBuilder::anyLane(ArrayRef<Value> masks) {
  Value merged = masks.front();
  for (auto [index, mask] : llvm::enumerate(masks))
    if (!llvm::is_contained(masks.take_front(index), mask))
      merged = bitOr(merged, mask);
  return compare(Predicate::ne, laneBits(merged), 0);
}

Value GangBuilder::allLanes(ArrayRef<Value> masks) {
  Value merged = masks.front();
  for (Value mask : masks.drop_front())
    merged = bitAnd(merged, mask);
  return compare(Predicate::eq, laneBits(merged), -1);
}

Value GangBuilder::firstLane(Value bits) {
  Value count = math::CountTrailingZerosOp::create(*this, bits);
  return bitAnd(resize(count, 64), bits.getType().getIntOrFloatBitWidth() - 1);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value GangBuilder::contextField(size_t offset, Type type) {
  Value &field = fields[offset];
  if (!field)
    field = atEntry([&] {
      return read(advance(getContextPointer(), int64_t(offset)), type);
    });
  return field;
}

static size_t getWindowOffset(ptx::Space space) {
  switch (space) {
  case ptx::Space::Global:
    return offsetof(abi::BlockContext, globals);
  case ptx::Space::Shared:
    return offsetof(abi::BlockContext, shared);
  case ptx::Space::Local:
    return offsetof(abi::BlockContext, local);
  case ptx::Space::Const:
    return offsetof(abi::BlockContext, constants);
  case ptx::Space::Param:
    return offsetof(abi::BlockContext, params);
  case ptx::Space::Frame:
    return offsetof(abi::BlockContext, frame);
  case ptx::Space::Generic:
    break;
  }
  llvm_unreachable("the generic space has no window");
}

Value GangBuilder::windowPointer(ptx::Space space) {
  return contextField(getWindowOffset(space), pointerType());
}

Value GangBuilder::pointerTo(ptx::Space space, Value address) {
  // Fast code would rather widen an address again than keep it in a register.
  bool isShared = isCompact && address.getParentBlock() != entry;
  Value &pointer = pointers[{isShared ? nullptr : getBlock(), space, address}];
  if (pointer)
    return pointer;
  InsertionGuard guard(*this);
  if (isShared)
    setInsertionPointAfterValue(address);
  return pointer =
             ptx::isWindowed(space)
                 ? advance(windowPointer(space), address, 1)
                 : LLVM::IntToPtrOp::create(*this, pointerType(), address);
}

Value GangBuilder::advance(Value pointer, int64_t bytes) {
  if (!bytes)
    return pointer;
  if (!llvm::isInt<LLVM::kGEPConstantBitWidth>(bytes))
    return advance(pointer, i64(bytes), 1);
  return LLVM::GEPOp::create(*this, pointerType(), getI8Type(), pointer,
                             LLVM::GEPArg(int32_t(bytes)));
}

Value GangBuilder::advance(Value pointer, Value index, int64_t stride) {
  Type type = pointerType();
  if (auto vector = dyn_cast<VectorType>(index.getType()))
    type = VectorType::get(vector.getShape(), type);
  Type element = getI8Type();
  if (stride != 1)
    element = LLVM::LLVMArrayType::get(element, stride);
  return LLVM::GEPOp::create(*this, type, element, pointer,
                             resize(index, 64, /*isSigned=*/true));
}

// Lanes' elements are aligned, but the vectors that they make up need not be.
Value GangBuilder::read(Value pointer, Type type) {
  return LLVM::LoadOp::create(*this, type, pointer, /*alignment=*/1);
}

void GangBuilder::write(Value pointer, Value value) {
  LLVM::StoreOp::create(*this, value, pointer, /*alignment=*/1);
}

void GangBuilder::prefetch(Value pointer) {
  LLVM::Prefetch::create(*this, pointer, /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

Value GangBuilder::allocateStack(uint64_t bytes) {
  constexpr unsigned kAlignment = 64;
  return atEntry([&] {
    return LLVM::AllocaOp::create(*this, pointerType(), getI8Type(),
                                  i64(int64_t(bytes)), kAlignment);
  });
}

Value GangBuilder::scratch(uint64_t bytes) {
  auto *free = scratchPool.begin() + scratchInUse++;
  auto *fitting = std::find_if(free, scratchPool.end(), [&](auto &slot) {
    return slot.second >= bytes;
  });
  if (fitting != scratchPool.end()) {
    std::iter_swap(free, fitting);
    return free->first;
  }
  Value memory = allocateStack(bytes);
  scratchPool.insert(free, {memory, bytes});
  return memory;
}

GangBuilder::LaneArray GangBuilder::makeArray(Type element) {
  return {scratch(uint64_t(gang.width) * ptx::getStoredBytes(element)),
          element};
}

GangBuilder::LaneArray GangBuilder::spill(ArrayRef<Value> parts) {
  LaneArray array = makeArray(getElementTypeOrSelf(parts.front()));
  int64_t bytes = ptx::getStoredBytes(array.element);
  for (auto [index, part] : llvm::enumerate(parts))
    write(advance(array.pointer, int64_t(index) * gang.chunk * bytes),
          array.element.isInteger() ? resize(part, 8 * bytes) : part);
  return array;
}

Parts GangBuilder::reload(LaneArray array) {
  int64_t bytes = ptx::getStoredBytes(array.element);
  return forEachChunk([&](int64_t index) {
    return read(advance(array.pointer, index * gang.chunk * bytes),
                chunkType(array.element));
  });
}

Value GangBuilder::read(LaneArray array, Value lane) {
  unsigned bytes = ptx::getStoredBytes(array.element);
  Value pointer = advance(array.pointer, lane, bytes);
  if (!array.element.isInteger(1))
    return read(pointer, array.element);
  return resize(read(pointer, getI8Type()), 1);
}

void GangBuilder::write(LaneArray array, Value lane, Value value) {
  write(advance(array.pointer, lane, ptx::getStoredBytes(array.element)),
        value);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

GangBuilder::Values GangBuilder::choosePath(Value condition,
                                            function_ref<Values()> usual,
                                            function_ref<Values()> rare) {
  Block *head = getBlock();
  Values results = branch(condition, usual, rare);
  if (!asConstant(condition))
    markUnlikely(cast<cf::CondBranchOp>(head->back()));
  return results;
}

GangBuilder::Values
GangBuilder::forEachLane(Value bits, ValueRange initial,
                         function_ref<Values(Value, ValueRange)> body) {
  Values carried(initial);
  carried.push_back(bits);
  Block *exit = addBlock(initial), *loop = addBlock(ValueRange(carried));
  auto repeatIfAnyLeft = [&] {
    cf::CondBranchOp::create(*this, compare(Predicate::ne, carried.back(), 0),
                             loop, carried, exit,
                             ArrayRef(carried).drop_back());
  };
  repeatIfAnyLeft();
  setInsertionPointToEnd(loop);
  Value left = loop->getArguments().back();
  Value lane = LLVM::CountTrailingZerosOp::create(*this, left.getType(), left,
                                                  /*is_zero_poison=*/true);
  carried = body(resize(lane, 64), loop->getArguments().drop_back());
  carried.push_back(bitAnd(left, sub(left, 1)));
  repeatIfAnyLeft();
  setInsertionPointToEnd(exit);
  return Values(exit->getArguments());
}

void GangBuilder::forEachLane(Value bits, function_ref<void(Value)> body) {
  // Counting is cheaper than finding bits, and leaves room to unroll.
  constexpr unsigned kUnroll = 4;
  if (APInt lanes; matchPattern(bits, m_ConstantInt(&lanes)) &&
                   lanes.isAllOnes() && lanes.getBitWidth() == gang.width &&
                   gang.width >= kUnroll && !isCompact) {
    Block *exit = addBlock(), *loop = addBlock(getI64Type());
    cf::BranchOp::create(*this, loop, i64(0));
    setInsertionPointToEnd(loop);
    Value first = loop->getArgument(0), next = add(first, kUnroll);
    for (int64_t offset : llvm::seq(kUnroll))
      body(add(first, offset));
    cf::CondBranchOp::create(*this, compare(Predicate::ne, next, gang.width),
                             loop, next, exit, ValueRange());
    setInsertionPointToEnd(exit);
    return;
  }
  forEachLane(bits, {}, [&](Value lane, ValueRange) {
    body(lane);
    return Values();
  });
}
