//===- Program.cpp - Reading the generator's PTX --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This leans on the generator's layout: a function's header is on one line, and
// so is each label and each statement.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include <algorithm>
#include <cfenv>
#include <map>
#include <set>

using namespace reference;
using Words = std::vector<std::string>;

template <typename T>
using Table = std::map<std::string, T>;

// clang-format off
static const Table<Op> kOps = {
    {"mov", Op::Mov}, {"add", Op::Add}, {"sub", Op::Sub}, {"mul", Op::Mul},
    {"mad", Op::Mad}, {"fma", Op::Mad}, {"div", Op::Div}, {"rem", Op::Rem},
    {"min", Op::Min}, {"max", Op::Max}, {"abs", Op::Abs}, {"neg", Op::Neg},
    {"and", Op::And}, {"or", Op::Or}, {"xor", Op::Xor}, {"not", Op::Not},
    {"shl", Op::Shl}, {"shr", Op::Shr}, {"popc", Op::Popc}, {"clz", Op::Clz},
    {"sqrt", Op::Sqrt}, {"rcp", Op::Rcp}, {"selp", Op::Selp},
    {"setp", Op::Setp}, {"cvt", Op::Cvt}, {"exch", Op::Exch}, {"cas", Op::Cas},
    {"inc", Op::Inc}, {"cvta", Op::Cvta}, {"isspacep", Op::IsSpace},
    {"ld", Op::Load}, {"st", Op::Store}, {"atom", Op::Atom}, {"red", Op::Red},
    {"cp", Op::Copy}, {"membar", Op::Fence}, {"bra", Op::Bra},
    {"call", Op::Call}, {"ret", Op::Ret}, {"exit", Op::Exit},
    {"bar", Op::Barrier}, {"barrier", Op::Barrier}, {"shfl", Op::Shfl},
    {"vote", Op::Vote}, {"match", Op::Match}, {"redux", Op::Redux},
    {"dp4a", Op::Dp4a}, {"prmt", Op::Prmt}, {"vabsdiff4", Op::AbsDiff4},
    {"ex2", Op::Ex2}};
/// Instructions that are known by how they start. The first match counts.
static const std::pair<const char *, Op> kPrefixes[] = {
    {"wgmma.mma_async", Op::Wgmma}, {"wgmma.", Op::Fence}, {"fence.", Op::Fence},
    {"barrier.cluster.arrive", Op::ClusterArrive},
    {"barrier.cluster.wait", Op::ClusterWait}, {"mapa", Op::Map},
    {"mbarrier.init", Op::MbarrierInit}, {"mbarrier.arrive", Op::MbarrierArrive},
    {"mbarrier.try_wait.parity", Op::MbarrierWait},
    {"mbarrier.test_wait.parity", Op::MbarrierWait},
    {"cp.async.bulk.shared::cluster.global", Op::BulkLoad},
    {"cp.async.bulk.shared::cluster.shared::cta", Op::BulkForward},
    {"cp.async.bulk.global", Op::BulkStore}, {"cp.async.bulk.", Op::Fence}};
/// Modifiers that make another instruction of the one that they follow.
static const Table<Op> kVariants = {
    {"warp", Op::WarpSync}, {"commit_group", Op::Commit},
    {"wait_group", Op::WaitGroup}, {"wait_all", Op::WaitAll}};
static const Table<Mode> kModes = {
    {"hi", Mode::Hi}, {"wide", Mode::Wide}, {"eq", Mode::Eq}, {"ne", Mode::Ne},
    {"lt", Mode::Lt}, {"le", Mode::Le}, {"gt", Mode::Gt}, {"ge", Mode::Ge},
    {"up", Mode::Up}, {"down", Mode::Down}, {"bfly", Mode::Bfly},
    {"idx", Mode::Idx}, {"all", Mode::All}, {"any", Mode::Any},
    {"uni", Mode::Uni}, {"ballot", Mode::Ballot}, {"to", Mode::To},
    {"nc", Mode::ReadOnly}, {"approx", Mode::Approx}};
static const Table<Space> kSpaces = {
    {"global", Space::Global}, {"shared", Space::Shared},
    {"shared::cluster", Space::Shared},
    {"local", Space::Local}, {"param", Space::Param}};
static const Table<int> kRoundings = {
    {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD},
    {"rp", FE_UPWARD}, {"rni", FE_TONEAREST}, {"rzi", FE_TOWARDZERO},
    {"rmi", FE_DOWNWARD}, {"rpi", FE_UPWARD}};
/// Modifiers that change nothing in a program without races.
static const std::set<std::string> kIgnored = {
    "lo", "sync", "async", "v2", "v4", "volatile", "relaxed", "gpu", "cta",
    "gl", "ca", "cg", "red", "noftz", "const"};
// clang-format on

static Words split(const std::string &text, const char *separators) {
  Words words;
  for (size_t end = 0;;) {
    size_t start = text.find_first_not_of(separators, end);
    if (start == std::string::npos)
      return words;
    end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
  }
}

template <typename T>
static bool lookUp(const Table<T> &table, const std::string &name, T &result) {
  auto entry = table.find(name);
  if (entry != table.end())
    result = entry->second;
  return entry != table.end();
}

static void addModifier(Instruction &inst, const std::string &name) {
  if (kIgnored.contains(name) || lookUp(kVariants, name, inst.op) ||
      lookUp(kOps, name, inst.combine) || lookUp(kModes, name, inst.mode) ||
      lookUp(kSpaces, name, inst.space) ||
      lookUp(kRoundings, name, inst.rounding))
    return;
  if (name == "ftz") {
    inst.flushes = true;
    return;
  }
  if (name == "pred")
    inst.source = {'p', 1};
  else if (name.ends_with("f16x2"))
    inst.source = {name[0] == 'b' ? 'g' : 'h', 32};
  else if (name.find_first_of("busf") == 0 && std::isdigit(name[1]))
    inst.source = {name[0], unsigned(std::stoul(name.substr(1)))};
  else
    throw Invalid("unknown modifier ." + name);
  if (!inst.type.kind)
    inst.type = inst.source;
}

static void setOpcode(Instruction &inst, const std::string &opcode) {
  Words parts = split(opcode, ".");
  const auto *known = std::ranges::find_if(
      kPrefixes, [&](auto entry) { return opcode.starts_with(entry.first); });
  if (known != std::end(kPrefixes)) {
    inst.op = known->second;
    if (inst.op != Op::Wgmma)
      return;
    // As in `wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16`.
    inst.sums = std::stoul(parts.at(4).substr(4)) / 2;
    addModifier(inst, parts.at(5));
    addModifier(inst, parts.at(6));
    return;
  }
  if (!lookUp(kOps, parts[0], inst.op))
    throw Invalid("unknown instruction " + opcode);
  if (parts[0] == "bar")
    inst.mode = Mode::Aligned;
  if (opcode == "mul.f32" || opcode == "mul.f64")
    inst.mode = Mode::MayFuse;
  for (size_t i = 1; i < parts.size(); ++i)
    addModifier(inst, parts[i]);
}

namespace {

class Parser {
public:
  explicit Parser(uint64_t skew) : skew(skew) {}
  Program run(const std::string &ptx);

private:
  void startFunction(const Words &words);
  void endFunction();
  void addStatement(Words words);
  void addInstruction(Words words);
  unsigned getRegister(const std::string &name);

  uint64_t skew;
  unsigned line = 0;
  Program program;
  /// The addresses of variables, and the numbers of functions.
  Table<uint64_t> symbols;
  Table<unsigned> registers;
  Table<size_t> labels;
  std::map<size_t, std::string> branches;
};

} // namespace

unsigned Parser::getRegister(const std::string &name) {
  std::vector<Value> &values = program.functions.back().registers;
  auto [entry, isNew] = registers.try_emplace(name, values.size());
  if (!isNew)
    return entry->second;
  Value &value = values.emplace_back(0, true);
  if (name.starts_with("0f") || name.starts_with("0d"))
    value.bits = std::stoull(name.substr(2), nullptr, 16);
  else if (std::isdigit(name[0]) || name[0] == '-')
    value.bits = std::stoull(name, nullptr, 0);
  else
    value.defined = lookUp(symbols, name, value.bits);
  return entry->second;
}

void Parser::startFunction(const Words &words) {
  Function &function = program.functions.emplace_back();
  registers = {{"%laneid", kLaneId},
               {"%cluster_ctarank", kRank},
               {"%cluster_nctarank", kRanks}};
  unsigned next = 0;
  for (std::string name :
       {"%tid", "%ntid", "%ctaid", "%nctaid", "%clusterid", "%cluster_ctaid"})
    for (const char *axis : {".x", ".y", ".z"})
      registers[name + axis] = next++;
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i] == ".param")
      function.params.push_back(getRegister(words.at(i += 2)));
    else if (words[i][0] != '.')
      symbols[words[i]] = program.functions.size() - 1;
  }
}

void Parser::endFunction() {
  std::vector<Instruction> &code = program.functions.back().code;
  for (const auto &[index, label] : branches)
    if (!lookUp(labels, label, code[index].target))
      throw Invalid("no label " + label);
  code.emplace_back().op = Op::Ret;
  branches.clear();
  labels.clear();
}

void Parser::addInstruction(Words words) {
  Instruction inst;
  inst.line = line;
  if (words[0][0] == '@') {
    inst.guardWants = words[0][1] != '!';
    inst.guard = int(getRegister(words[0].substr(inst.guardWants ? 1 : 2)));
    words.erase(words.begin());
  }
  setOpcode(inst, words.at(0));
  if (inst.op == Op::Barrier && inst.combine == Op::None && words.size() == 3)
    inst.op = Op::CountedBarrier;

  std::vector<Instruction> &code = program.functions.back().code;
  if (inst.op == Op::Bra)
    branches[code.size()] = words.at(1);
  // Each word of constant memory is a symbol, such as `table+4`.
  bool readsConstant = words[0].starts_with("ld.const");
  for (size_t i = 1; i < words.size() && inst.op != Op::Bra; ++i) {
    Words terms = split(words[i], readsConstant ? "" : "+");
    inst.operands.push_back(getRegister(terms[0]));
    inst.offsets.push_back(terms.size() > 1 ? std::stoll(terms[1]) : 0);
  }
  if (inst.space == Space::Param || readsConstant)
    inst.op = Op::Mov;
  code.push_back(std::move(inst));
}

void Parser::addStatement(Words words) {
  const std::string &first = words[0];
  if (first == ".visible" || first == ".func")
    return startFunction(words);
  if (first == ".shared" || first == ".local") {
    // As in `.shared .align 16 .b8 name[bytes]`.
    symbols[words.at(4)] = getObjectAddress(program.variables.size(), skew);
    if (words[4] == "matrices")
      program.matrices = program.variables.size();
    program.variables.push_back(
        {kSpaces.at(first.substr(1)), std::stoul(words.at(5))});
  } else if (first == ".const") {
    // As in `.const .s32 name[count] = {values}`.
    for (size_t i = 5; i < words.size(); ++i)
      symbols[words[2] + "+" + std::to_string(4 * (i - 5))] =
          uint32_t(std::stoll(words[i]));
  } else if (first.ends_with(':')) {
    labels[first.substr(0, first.size() - 1)] =
        program.functions.back().code.size();
  } else if (first[0] != '.') {
    addInstruction(std::move(words));
  }
}

Program Parser::run(const std::string &ptx) {
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = ptx.find('\n', start);
    std::string text = ptx.substr(start, end - start);
    ++line;
    if (text == "}")
      endFunction();
    for (const std::string &part : split(text.substr(0, text.find("//")), ";"))
      if (Words words = split(part, " \t,|()[]{}"); !words.empty())
        addStatement(std::move(words));
  }
  return std::move(program);
}

Program reference::parse(const std::string &ptx, uint64_t skew) {
  return Parser(skew).run(ptx);
}
