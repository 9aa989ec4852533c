//===- Wmma.cpp - wmma ----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The manual leaves open which lane holds which element, but programs do look.
// These are the layouts of sm_80 and later, where a fragment is the operands of
// a few `mma` instructions, one after another. They work on 16 rows of A and 8
// columns of B, so `m8n32k16` computes the transposed product.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

using namespace mlir;
using namespace ptxjit;
using ptx::kLanesPerRow;
using ptx::kTileRows;

namespace {

/// Which elements of a matrix a warp's registers hold. A *line* is what lies
/// along a row of a tile: a row of the matrix, or else a column.
struct Fragment {
  /// The first element of a register of lane 0.
  struct Origin {
    unsigned line, place;
  };

  /// `matrix` is the letter of the operand.
  Fragment(MatrixShape shape, char matrix, DataType type);

  DataType type;
  bool linesAreRows;
  /// The elements of each line, and how many lines there are.
  unsigned length, lines;
  /// How far along its line a lane starts from the lane before.
  unsigned step;
  SmallVector<Origin, 8> origins;
  /// The registers of the operand, which may repeat the fragment.
  unsigned registers;
};

/// A load or a store of a fragment.
class Access {
public:
  explicit Access(Emitter &e);

  void load();
  void store();

private:
  bool takesWholeTiles() const {
    return fragment.step * bits == 32 && (isStraight || bits == 16);
  }
  Value locate(Value line, Value place);
  Value locateTiles(ArrayRef<Fragment::Origin> origins);
  Value locateElement(Fragment::Origin origin, unsigned index);
  Value loadElements(Fragment::Origin origin);

  Emitter &e;
  Fragment fragment;
  unsigned bits;
  /// Whether the elements of a line are neighbours in memory.
  bool isStraight;
  Emitter::Address start;
  Value stride, lane;
};

} // namespace

static bool isTransposed(MatrixShape shape) { return shape.n > shape.m; }

Fragment::Fragment(MatrixShape shape, char matrix, DataType type) : type(type) {
  bool isFactor = matrix == 'a' || matrix == 'b';
  linesAreRows = isFactor ? matrix == 'a' : !isTransposed(shape);
  lines = linesAreRows ? shape.m : shape.n;
  length = isFactor ? shape.k : linesAreRows ? shape.n : shape.m;
  step = isFactor ? std::max(32 / type.bits(), 1U) : 2;

  bool isRight = isFactor && linesAreRows == isTransposed(shape);
  unsigned height = isRight ? kTileRows : std::min(lines, 2 * kTileRows);
  // Sums that take a whole register leave every other column to the next.
  unsigned shares = !isFactor && type.bits() >= 32 ? 2 : 1;
  for (unsigned top = 0; top < lines; top += height)
    for (unsigned place = 0; place < length; place += kLanesPerRow * step)
      for (unsigned line = top; line < top + height; line += kTileRows)
        for (unsigned share : llvm::seq(shares))
          origins.push_back({line, place + share});
  registers = isFactor && type == DataType::F16 ? 8 : origins.size();
}

static Fragment getAccessedFragment(const ast::Opcode &opcode) {
  // The letter follows `.load` or `.store` in every row.
  return {MatrixShape(opcode), opcode.modifiers[1].word.front(), opcode.type()};
}

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

Access::Access(Emitter &e)
    : e(e), fragment(getAccessedFragment(e.opcode())), bits(e.type().bits()),
      isStraight(e.has("row") == fragment.linesAreRows),
      start(toTileAddress(e, e.address('a'))),
      stride(e.hasOperand('s')
                 ? e.read('s')
                 : e.i32(isStraight ? fragment.length : fragment.lines)),
      lane(ptx::LaneIdOp::create(e)) {}

Value Access::locate(Value line, Value place) {
  auto widen = [&](Value value) {
    return e.resize(value, Emitter::widthOf(start.value));
  };
  auto toBytes = [&](Value elements) {
    return bits >= 8 ? e.mul(widen(elements), bits / 8)
                     : widen(e.shr(elements, llvm::Log2_32(8 / bits)));
  };
  if (!isStraight)
    std::swap(line, place);
  return e.add(e.add(start.value, e.mul(widen(line), toBytes(stride))),
               toBytes(place));
}

Value Access::locateTiles(ArrayRef<Fragment::Origin> origins) {
  Value line = e.i32(origins.front().line),
        place = e.i32(origins.front().place);
  for (auto [index, origin] : llvm::drop_begin(llvm::enumerate(origins))) {
    Value isOwn = e.eq(e.shr(lane, llvm::Log2_32(kTileRows)), index);
    line = e.select(isOwn, e.i32(origin.line), line);
    place = e.select(isOwn, e.i32(origin.place), place);
  }
  Value &across = isStraight ? line : place;
  across = e.add(across, e.bitAnd(lane, kTileRows - 1));
  return locate(line, place);
}

Value Access::locateElement(Fragment::Origin origin, unsigned index) {
  Value place = e.mul(e.bitAnd(lane, kLanesPerRow - 1), fragment.step);
  return locate(e.add(e.shr(lane, llvm::Log2_32(kLanesPerRow)), origin.line),
                e.add(place, origin.place + index));
}

Value Access::loadElements(Fragment::Origin origin) {
  Registers elements;
  for (unsigned index : llvm::seq(std::max(32 / bits, 1U)))
    elements.push_back(ptx::LoadOp::create(e, e.getIntegerType(bits),
                                           start.space, ptx::Ordering::Weak,
                                           locateElement(origin, index),
                                           e.guard())
                           .getResult(0));
  return e.pack(elements);
}

void Access::load() {
  Registers loaded;
  while (loaded.size() < fragment.origins.size()) {
    auto next = ArrayRef(fragment.origins)
                    .drop_front(loaded.size())
                    .take_front(ptx::kMaxTilesAccessed);
    if (!takesWholeTiles()) {
      loaded.push_back(loadElements(next.front()));
      continue;
    }
    SmallVector<Type> types(next.size(), e.getI32Type());
    auto tiles = ptx::LoadTilesOp::create(e, types, locateTiles(next),
                                          !isStraight, e.guard());
    // A GPU reads only such factors by whole rows, and all else by registers.
    if (start.space != ptx::Space::Shared || bits != 16 || e.has("c"))
      ptx::setAlignment(tiles, isStraight ? 4 : bits / 8);
    llvm::append_range(loaded, tiles.getTiles());
  }
  for (size_t i = 0; loaded.size() < fragment.registers; ++i)
    loaded.push_back(loaded[i]);
  e.writeVector('d', loaded);
}

void Access::store() {
  SmallVector<Value> stored = e.readVector('b');
  if (takesWholeTiles()) {
    auto tiles = ptx::StoreTilesOp::create(e, locateTiles(fragment.origins),
                                           !isStraight, stored, e.guard());
    ptx::setAlignment(tiles, isStraight ? 4 : bits / 8);
    return;
  }
  for (auto [value, origin] : llvm::zip(stored, fragment.origins)) {
    auto store =
        ptx::StoreOp::create(e, start.space, ptx::Ordering::Weak,
                             locateElement(origin, 0), value, e.guard());
    // A GPU writes two neighbouring sums at once.
    if (isStraight && bits == 32 && origin.place % 2 == 0)
      ptx::setAlignment(store, 8);
  }
}

static void emitLoad(Emitter &e) { Access(e).load(); }
static void emitStore(Emitter &e) { Access(e).store(); }

static std::string checkAccess(const ast::Instruction &instruction,
                               const ast::Module & /*module*/) {
  Fragment fragment = getAccessedFragment(*instruction.opcode);
  if (fragment.type.bits() < 8 &&
      instruction.opcode->has("row") != fragment.linesAreRows)
    return "with elements of less than a byte, A is '.row' and B is '.col'";
  return checkRegisterCounts(
      instruction, {{instruction.find('d') ? 'd' : 'b', fragment.registers}});
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// Of A and B alike. Only f16 goes unnamed.
static DataType getFactorType(const ast::Opcode &opcode) {
  return opcode.types.size() == 2 ? DataType(DataType::F16) : opcode.type(1);
}

static void emitProduct(Emitter &e) {
  MatrixShape shape(e.opcode());
  DataType type = getFactorType(e.opcode());
  SmallVector<Value> left = e.readVector('a'), right = e.readVector('b');
  if (isTransposed(shape)) {
    std::swap(left, right);
    std::swap(shape.m, shape.n);
  }
  size_t height = std::min(shape.m / kTileRows, 2U);
  size_t depth = countRegisters(type, kTileRows * shape.k);
  Registers c = readSums(e, e.opcode().types.back()), d;
  // A GPU takes the tiles of tf32 one by one, and rounds in between.
  size_t stride = type == DataType::TF32 && addsExactly(e, type) ? 1 : depth;
  for (size_t row : llvm::seq(shape.m / kTileRows / height)) {
    for (size_t column : llvm::seq(shape.n / kTileRows)) {
      ValueRange sums = ArrayRef(c).slice(d.size(), 2 * height);
      for (size_t step = 0; step < depth; step += stride) {
        ArrayRef<Value> a = ArrayRef(left).slice((row * depth + step) * height,
                                                 stride * height);
        ArrayRef<Value> b =
            ArrayRef(right).slice(column * depth + step, stride);
        sums = multiplyTiles(e, {type, a}, {type, b}, sums).getD();
      }
      llvm::append_range(d, sums);
    }
  }
  writeSums(e, e.type(), d);
}

static std::string checkProduct(const ast::Instruction &instruction,
                                const ast::Module & /*module*/) {
  const ast::Opcode &opcode = *instruction.opcode;
  if (opcode.type(1) != opcode.type(2) && opcode.types.size() > 2)
    return "A and B must have the same type";
  auto count = [&](char matrix, DataType type) {
    return std::pair(matrix,
                     Fragment(MatrixShape(opcode), matrix, type).registers);
  };
  DataType factor = getFactorType(opcode);
  return checkRegisterCounts(
      instruction, {count('d', opcode.type()), count('a', factor),
                    count('b', factor), count('c', opcode.types.back())});
}

static constexpr ModifierSet kSets[] = {
    {"layout", "row|col"},
    {"k16", "m16n16k16|m8n32k16|m32n8k16"},
    {"space", "global|shared|shared::cta"},
    {"sum", "f16|f32"},
};

#define LOAD(MATRICES, FORM, TYPE, SINCE)                                      \
  {"wmma.load." MATRICES ".sync{.aligned}.$layout{.$space}." FORM " d:" TYPE   \
   "*, [a]{, s:u32} " SINCE,                                                   \
   emitLoad, Guarding::Blend, checkAccess}
#define SUMS(FORM, TYPE, SINCE)                                                \
  LOAD("c", FORM, TYPE, SINCE), {                                              \
    "wmma.store.d.sync{.aligned}.$layout{.$space}." FORM " [a], b:" TYPE       \
    "*{, s:u32} " SINCE,                                                       \
        emitStore, Guarding::Blend, checkAccess                                \
  }
#define PRODUCT(FORM, TYPE, SINCE)                                             \
  {"wmma.mma.sync{.aligned}." FORM " d:" TYPE "*, a:" TYPE "*, b:" TYPE        \
   "*, c:" TYPE "* " SINCE,                                                    \
   emitProduct, Guarding::Blend, checkProduct}

static constexpr Row kRows[] = {
    LOAD("a|b", "$k16.f16|bf16|s8|u8", "b32", "@sm_70 @6.0"),
    LOAD("a|b", "m16n16k8.tf32", "b32", "@sm_80 @7.0"),
    LOAD("a|b", "m8n8k4.f64", "f64", "@sm_80 @7.0"),
    LOAD("a|b", "m8n8k32.s4|u4", "b32", "@sm_75 @6.3"),
    LOAD("a|b", "m8n8k128.b1", "b32", "@sm_75 @6.3"),
    SUMS("$k16.$sum|s32", "b32", "@sm_70 @6.0"),
    SUMS("m16n16k8.f32", "b32", "@sm_80 @7.0"),
    SUMS("m8n8k4.f64", "f64", "@sm_80 @7.0"),
    SUMS("m8n8k32|m8n8k128.s32", "b32", "@sm_75 @6.3"),
    PRODUCT("$layout.$layout.$k16.$sum.$sum", "b32", "@sm_70 @6.0"),
    PRODUCT("$layout.$layout.$k16.f32.bf16.bf16.f32", "b32", "@sm_80 @7.0"),
    PRODUCT("$layout.$layout.m16n16k8.f32.tf32.tf32.f32", "b32", "@sm_80 @7.0"),
    PRODUCT("$layout.$layout.m8n8k4{.rn|rz|rm|rp}.f64.f64.f64.f64", "f64",
            "@sm_80 @7.0"),
    PRODUCT("$layout.$layout.$k16.s32.s8|u8.s8|u8.s32{.satfinite}", "b32",
            "@sm_72 @6.3"),
    PRODUCT("row.col.m8n8k32.s32.s4|u4.s4|u4.s32{.satfinite}", "b32",
            "@sm_75 @6.3"),
    PRODUCT("and|xor.popc.row.col.m8n8k128.s32.b1.b1.s32", "b32",
            "@sm_75 @6.3"),
};

static constexpr Rule kRules[] = {
    {".m8n32k16|m32n8k16 @6.1"},
    {".s8|u8|s32 @sm_72 @6.3"},
    {".and @sm_80 @7.1"},
    {".aligned @6.3"},
    {".~aligned", "from PTX 6.3 on, it needs '.aligned'", isFromVersion<63>},
    kFragmentRule,
};

constexpr Family ptxjit::kWmmaFamily = {"Matrix fragments", kRows, kSets,
                                        kRules};
