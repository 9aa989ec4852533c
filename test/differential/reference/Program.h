//===- Program.h - The PTX that the generator writes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TEST_DIFFERENTIAL_PROGRAM_H
#define PTXJIT_TEST_DIFFERENTIAL_PROGRAM_H

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace reference {

/// Says why a program has no one right result.
using Invalid = std::runtime_error;

/// A register. What a race or an unwritten cell gives is undefined, and may be
/// computed with, but must not reach memory, an address or a branch.
struct Value {
  uint64_t bits = 0;
  bool defined = false;
};

struct Type {
  /// As in PTX: b, u, s, f, p for a predicate, h for f16x2 or g for bf16x2.
  char kind = 0;
  unsigned bits = 0;

  /// The low bits of `value`, extended as the kind says.
  uint64_t extend(uint64_t value) const {
    value <<= 64 - bits;
    return kind == 's' ? int64_t(value) >> (64 - bits) : value >> (64 - bits);
  }
};

enum class Space : uint8_t { Generic, Global, Shared, Local, Param };

// clang-format off
enum class Op : uint8_t {
  None,
  // The result follows from the operands.
  Mov, Add, Sub, Mul, Mad, Div, Rem, Min, Max, Abs, Neg, And, Or, Xor, Not, Shl,
  Shr, Popc, Clz, Sqrt, Rcp, Selp, Setp, Cvt, Exch, Cas, Inc, Dp4a, Prmt, AbsDiff4,
  Ex2,
  // These touch memory.
  Cvta, IsSpace, Load, Store, Atom, Red, Copy, Commit, WaitGroup, WaitAll, Fence,
  Map, BulkLoad, BulkStore, BulkForward, MbarrierInit, MbarrierArrive,
  ClusterArrive,
  // These change where a thread is, or make it wait.
  Bra, Call, Ret, Exit, Barrier, CountedBarrier, MbarrierWait, ClusterWait,
  Wgmma, WarpSync, Shfl, Vote, Match, Redux,
};

enum class Mode : uint8_t {
  None, Hi, Wide, Eq, Ne, Lt, Le, Gt, Ge, Up, Down, Bfly, Idx, All, Any, Uni,
  Ballot, To, ReadOnly, Aligned, MayFuse, Approx,
};
// clang-format on

struct Instruction {
  Op op = Op::None;
  /// What an atomic or a reduction does.
  Op combine = Op::None;
  Mode mode = Mode::None;
  Space space = Space::Generic;
  /// The first type that the opcode names, and the last.
  Type type, source;
  /// As `fesetround` takes it.
  int rounding = 0;
  bool flushes = false;
  /// Whether it runs under `--exact`.
  bool isExact = false;
  /// The registers that a `wgmma` adds to.
  unsigned sums = 0;
  int guard = -1;
  bool guardWants = true;
  /// Registers, with vectors and lists flattened.
  std::vector<unsigned> operands;
  /// For each operand, the constant that an address adds to it.
  std::vector<int64_t> offsets;
  size_t target = 0;
  unsigned line = 0;
};

/// The registers that every function starts with, three to a name.
enum Special : uint8_t {
  kTid = 0,
  kNtid = 3,
  kCtaid = 6,
  kNctaid = 9,
  kClusterId = 12,
  kClusterCtaid = 15,
  kLaneId = 18,
  kRank,
  kRanks,
  kSpecials
};

struct Function {
  std::vector<Instruction> code;
  /// As they are on entry. Constants and `.param` variables are registers too.
  std::vector<Value> registers = std::vector<Value>(kSpecials);
  /// A device function's result comes first.
  std::vector<unsigned> params;
};

struct Variable {
  Space space;
  size_t bytes;
};

struct Program {
  /// The kernel is the last.
  std::vector<Function> functions;
  std::vector<Variable> variables;
  /// The number of the variable `matrices`. A descriptor has too few bits to
  /// name an object, so all point into that one.
  size_t matrices = SIZE_MAX;
};

/// The objects of a space lie this far apart, so an address names its object.
constexpr unsigned kObjectBits = 24;
/// From here up to those bits, an address that `mapa` gives has 1 + the rank.
constexpr unsigned kRankBits = 20;

/// Where the object of a given number starts. `skew` moves all objects, which
/// shows up a result that depends on an address.
inline uint64_t getObjectAddress(size_t number, uint64_t skew) {
  return ((number + 1) << kObjectBits) + skew;
}

Program parse(const std::string &ptx, uint64_t skew);

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_PROGRAM_H
