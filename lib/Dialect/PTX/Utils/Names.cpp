//===- Names.cpp - What people call values and blocks ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Utils/Names.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace ptxjit;

using NotedLoc = FusedLocWith<DictionaryAttr>;

static constexpr StringLiteral kWanted = "names";
static constexpr StringLiteral kValue = "value";
static constexpr StringLiteral kLabel = "label";
static constexpr StringLiteral kRegion = "region";

template <typename AttrT>
static AttrT getNote(Location loc, StringRef key) {
  auto noted = dyn_cast<NotedLoc>(loc);
  return noted ? noted.getMetadata().getAs<AttrT>(key) : AttrT();
}

/// A null `note` removes the one that is there.
static Location withNote(Location loc, StringRef key, Attribute note) {
  NamedAttrList notes;
  if (auto noted = dyn_cast<NotedLoc>(loc)) {
    notes = noted.getMetadata();
    loc = noted.getLocations().front();
  }
  if (note)
    notes.set(key, note);
  else
    notes.erase(key);
  MLIRContext *context = loc.getContext();
  return FusedLoc::get(context, loc, notes.getDictionary(context));
}

void ptx::requestNames(Operation *function) {
  function->setLoc(withNote(function->getLoc(), kWanted,
                            UnitAttr::get(function->getContext())));
}

bool ptx::wantsNames(Operation *function) {
  return bool(getNote<UnitAttr>(function->getLoc(), kWanted));
}

static bool isConstant(Operation *op) {
  return op && op->hasTrait<OpTrait::ConstantLike>();
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

namespace {
/// Passes lend an op's location to all that they build for it, so the note also
/// says what the name was given to.
struct ValueNote {
  static ArrayAttr get(Value value, const Twine &name) {
    Builder b(value.getContext());
    return b.getArrayAttr({b.getStringAttr(name),
                           TypeAttr::get(getElementTypeOrSelf(value)),
                           b.getStringAttr(getKind(value))});
  }
  static StringRef getKind(Value value) {
    Operation *op = value.getDefiningOp();
    return op ? op->getName().getStringRef() : "argument";
  }

  explicit ValueNote(Location loc) : attr(getNote<ArrayAttr>(loc, kValue)) {}

  StringRef getName() const { return cast<StringAttr>(attr[0]); }
  bool hasTypeOf(Value value) const {
    return attr &&
           cast<TypeAttr>(attr[1]).getValue() == getElementTypeOrSelf(value);
  }
  /// Whether `value` is what was named, or a copy of it.
  bool describes(Value value) const {
    return hasTypeOf(value) && cast<StringAttr>(attr[2]) == getKind(value);
  }

  ArrayAttr attr;
};
} // namespace

static bool takesName(Value value) {
  return ptx::wantsNames(value.getParentBlock()->getParentOp()) &&
         !isConstant(value.getDefiningOp());
}

static void setName(Value value, const Twine &name) {
  value.setLoc(withNote(value.getLoc(), kValue, ValueNote::get(value, name)));
}

void ptx::nameValue(Value value, const Twine &name) {
  if (takesName(value) && !ValueNote(value.getLoc()).describes(value))
    setName(value, name);
}

void ptx::forgetName(Value value) {
  if (takesName(value))
    value.setLoc(withNote(value.getLoc(), kValue, {}));
}

void ptx::nameAfter(Value value, Value original) {
  if (!takesName(value))
    return;
  if (ValueNote note(original.getLoc()); note.hasTypeOf(original))
    setName(value, note.getName());
  else
    forgetName(value);
}

StringRef ptx::getValueName(Value value) {
  ValueNote note(value.getLoc());
  if (note.describes(value))
    return note.getName();
  Operation *op = value.getDefiningOp();
  if (!note.hasTypeOf(value) || (op && !op->getNumOperands()))
    return {};
  // Of the ops that took the named one's place, it is those whose results are
  // used elsewhere that hold its value.
  auto isElsewhere = [&](Operation *user) {
    return ValueNote(user->getLoc()).attr != note.attr;
  };
  return llvm::any_of(value.getUsers(), isElsewhere) ? note.getName() : "";
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static void noteOps(Block *block, StringRef key, const Twine &text) {
  Operation *function = block->getParentOp();
  if (!ptx::wantsNames(function))
    return;
  auto note = StringAttr::get(function->getContext(), text);
  for (Operation &op : *block)
    op.setLoc(withNote(op.getLoc(), key, note));
}

void ptx::nameBlock(Block *block, const Twine &label) {
  noteOps(block, kLabel, label);
}

void ptx::nameRegion(ArrayRef<Block *> blocks, unsigned region) {
  for (Block *block : blocks)
    noteOps(block, kRegion, "region" + Twine(region));
}

static StringRef getText(Operation &op, StringRef key) {
  auto note = getNote<StringAttr>(op.getLoc(), key);
  return note ? note.getValue() : "";
}

/// The first op that has a label, or else the last. Constants have been moved.
static Operation &findLeader(Block *block) {
  for (Operation &op : *block)
    if (!getText(op, kLabel).empty() && !isConstant(&op))
      return op;
  return block->back();
}

void ptx::nameMask(Value mask, Block *target) {
  if (takesName(mask))
    nameMask(mask, &findLeader(target));
}

void ptx::nameMask(Value mask, Operation *op) {
  StringRef label = getText(*op, kLabel);
  nameValue(mask, Twine(label.empty() ? "mask" : "mask.") + label);
}

std::string ptx::getBlockName(Block *block) {
  Operation &leader = findLeader(block);
  StringRef region = getText(leader, kRegion), label = getText(leader, kLabel);
  return (region + (region.empty() || label.empty() ? "" : ".") + label).str();
}
