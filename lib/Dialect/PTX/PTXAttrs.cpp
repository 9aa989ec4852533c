//===- PTXAttrs.cpp - The attributes of the ptx dialect -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/ABI/Texture.h"
#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Dialect/PTX/Stages.h"
#include "ptxjit/Dialect/PTX/Statistics.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::ptx;
using abi::Wait;
using EmitError = function_ref<InFlightDiagnostic()>;
using WaitName = std::pair<Wait, StringLiteral>;

static constexpr WaitName kWaits[] = {{Wait::None, "none"},
                                      {Wait::Poll, "poll"},
                                      {Wait::PollInCluster, "poll_in_cluster"},
                                      {Wait::Barrier, "barrier"},
                                      {Wait::Arrive, "arrive"},
                                      {Wait::Converge, "converge"},
                                      {Wait::Direct, "direct"},
                                      {Wait::WarpSync, "warp_sync"},
                                      {Wait::Shuffle, "shuffle"},
                                      {Wait::Vote, "vote"},
                                      {Wait::Match, "match"},
                                      {Wait::ReduceAdd, "reduce_add"},
                                      {Wait::ReduceAnd, "reduce_and"},
                                      {Wait::ReduceOr, "reduce_or"},
                                      {Wait::ReduceXor, "reduce_xor"},
                                      {Wait::ReduceMinS, "reduce_mins"},
                                      {Wait::ReduceMaxS, "reduce_maxs"},
                                      {Wait::ReduceMinU, "reduce_minu"},
                                      {Wait::ReduceMaxU, "reduce_maxu"}};

static StringRef stringifyWait(Wait wait) {
  return std::ranges::find(kWaits, wait, &WaitName::first)->second;
}

static FailureOr<Wait> parseWait(AsmParser &parser) {
  AsmParser::KeywordSwitch<FailureOr<Wait>> keyword(parser);
  for (auto [wait, name] : kWaits)
    keyword.Case(name, wait);
  return keyword;
}

#include "ptxjit/Dialect/PTX/PTXAttrEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "ptxjit/Dialect/PTX/PTXAttrs.cpp.inc"

void PTXDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "ptxjit/Dialect/PTX/PTXAttrs.cpp.inc"
      >();
}

LogicalResult KnownParamsAttr::verify(EmitError emitError,
                                      DenseI32ArrayAttr multiples,
                                      DenseI32ArrayAttr values) {
  for (int32_t multiple : multiples.asArrayRef())
    if (multiple < 0 || !llvm::isPowerOf2_32(multiple))
      return emitError() << "a multiple must be a power of two, but is "
                         << multiple;
  for (int32_t value : values.asArrayRef())
    if (value < -1)
      return emitError() << "a value must be at least -1, but is " << value;
  return success();
}

LogicalResult KnownConstantsAttr::verify(EmitError emitError,
                                         DenseI32ArrayAttr offsets,
                                         DenseI32ArrayAttr values) {
  if (offsets.size() != values.size())
    return emitError() << "there are " << offsets.size() << " offsets, but "
                       << values.size() << " values";
  if (!llvm::is_sorted(offsets.asArrayRef()))
    return emitError() << "the offsets must be in increasing order";
  return success();
}

LogicalResult KnownTextureAttr::verify(EmitError emitError, bool /*reference*/,
                                       uint64_t /*offset*/,
                                       DenseI32ArrayAttr format) {
  constexpr int64_t kWords = std::tuple_size_v<abi::TextureFormat>;
  if (format.size() != kWords)
    return emitError() << "a format has " << kWords
                       << " words, but this one has " << format.size();
  return success();
}

LogicalResult BlockAttr::verify(EmitError emitError, unsigned x, unsigned y,
                                unsigned z) {
  unsigned threads = 1;
  for (unsigned extent : {x, y, z})
    threads = llvm::SaturatingMultiply(threads, std::max(extent, 1U));
  if (threads > abi::kMaxThreadsPerBlock)
    return emitError() << "a block has at most " << abi::kMaxThreadsPerBlock
                       << " threads, but this one has " << threads;
  return success();
}

LogicalResult GangAttr::verify(EmitError emitError, unsigned width,
                               unsigned chunk) {
  if (!llvm::isPowerOf2_32(width) || width > abi::kMaxGangWidth)
    return emitError() << "a gang's width must be a power of two up to "
                       << abi::kMaxGangWidth << ", but is " << width;
  // A chunk of one lane is a scalar, which only a gang of one is made of.
  unsigned least = std::min(width, 2U);
  if (!llvm::isPowerOf2_32(chunk) || chunk < least || chunk > width)
    return emitError() << "a chunk must be a power of two from " << least
                       << " to " << width << ", but is " << chunk;
  return success();
}

namespace {
/// What an op must be to bear an attribute, or the attribute's value.
template <typename T>
struct Kind {
  bool (*holds)(T);
  StringLiteral description;
};

struct Rule {
  StringLiteral name;
  Kind<Operation *> owner;
  Kind<Attribute> value;
  Stage since = Stage::Thread;
};
} // namespace

template <typename... Ts>
static bool is(auto subject) {
  return isa<Ts...>(subject);
}

static std::optional<int64_t> getNumber(Attribute value) {
  auto number = dyn_cast<IntegerAttr>(value);
  if (!number || !number.getType().isSignlessInteger(64))
    return std::nullopt;
  return number.getInt();
}

static bool isSize(Attribute value) { return getNumber(value) >= 0; }

static bool isAlignment(Attribute value) {
  int64_t bytes = getNumber(value).value_or(0);
  return llvm::isPowerOf2_64(bytes) && llvm::isUInt<9>(bytes);
}

static bool isCounts(Attribute value) {
  auto counts = dyn_cast<DenseI64ArrayAttr>(value);
  return counts && counts.size() == countOptimizations();
}

static constexpr Kind<Operation *> kFunction{is<func::FuncOp>, "a function"};
static constexpr Kind<Attribute> kUnit{is<UnitAttr>, "a unit attribute"};
static constexpr Kind<Attribute> kSize{isSize, "an i64 that is not negative"};

static constexpr Rule kRules[] = {
    {kKernelAttr, kFunction, kUnit},
    {StageAttr::name, kFunction, {is<StageAttr>, "a #ptx.stage"}},
    {WindowsAttr::name, kFunction, {is<WindowsAttr>, "a #ptx.windows"}},
    {KnownParamsAttr::name,
     kFunction,
     {is<KnownParamsAttr>, "a #ptx.known_params"}},
    {KnownConstantsAttr::name,
     kFunction,
     {is<KnownConstantsAttr>, "a #ptx.known_constants"}},
    {KnownTexturesAttr::name,
     kFunction,
     {is<KnownTexturesAttr>, "a #ptx.known_textures"}},
    {kNoUnrollAttr, kFunction, kUnit},
    {kRemarksAttr, kFunction, kUnit},
    {kStatisticsAttr, kFunction, {isCounts, "a count for each optimisation"}},
    {kLocalBytesAttr, kFunction, kSize},
    {BlockAttr::name, kFunction, {is<BlockAttr>, "a #ptx.block"}, Stage::Gang},
    {GangAttr::name, kFunction, {is<GangAttr>, "a #ptx.gang"}, Stage::Gang},
    {AlternativesAttr::name,
     kFunction,
     {is<AlternativesAttr>, "a #ptx.alternatives"},
     Stage::Gang},
    {kZeroesSubnormalsAttr, kFunction, kUnit, Stage::Gang},
    {kFrameBytesAttr, kFunction, kSize, Stage::Regions},
    {ResumePointsAttr::name,
     kFunction,
     {is<ResumePointsAttr>, "a #ptx.resume_points"},
     Stage::Regions},
    {TargetAttr::name,
     {is<ModuleOp>, "a module"},
     {is<TargetAttr>, "a #ptx.target"}},
    {kAlignmentAttr,
     {is<AccessOpInterface>, "an access"},
     {isAlignment, "an i64 that is a power of two up to 256"}},
    {kIncoherentAttr, {is<LoadOp>, "a load"}, kUnit},
    {kDeferredAttr, {isReduction, "a reduction of global memory"}, kUnit},
    {kNoWrapAttr, {is<arith::ExtSIOp, arith::ExtUIOp>, "an extension"}, kUnit},
    {kUniformAttr, {is<BranchOpInterface>, "a branch"}, kUnit}};

LogicalResult PTXDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  StringRef name = attribute.getName();
  auto refuse = [&] { return op->emitError() << "'" << name << "' "; };
  const Rule *rule = std::ranges::find(kRules, name, &Rule::name);
  if (rule == std::end(kRules))
    return refuse() << "is not an attribute of the ptx dialect";
  if (!rule->owner.holds(op))
    return refuse() << "belongs on " << rule->owner.description << ", not on '"
                    << op->getName() << "'";
  if (!rule->value.holds(attribute.getValue()))
    return refuse() << "must be " << rule->value.description << ", but is "
                    << attribute.getValue();
  auto function = dyn_cast<func::FuncOp>(op);
  if (!function)
    return success();
  if (Stage stage = getStage(function); stage < rule->since)
    return refuse() << "exists only from stage '" << stringifyStage(rule->since)
                    << "', but the function is at '" << stringifyStage(stage)
                    << "'";
  return name == StageAttr::name ? verifyStage(function) : success();
}
