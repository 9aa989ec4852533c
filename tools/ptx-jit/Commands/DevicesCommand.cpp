//===- DevicesCommand.cpp - ptx-jit devices -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/CommandLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatAdapters.h"

namespace ptxjit::cli {

using runtime::DeviceLimits;

namespace {
struct Cell {
  StringRef label;
  uint32_t value;
};
} // namespace

static std::vector<Cell> describe(const DeviceLimits &limits) {
  return {{"Grid x", limits.grid[0]},
          {"Grid y", limits.grid[1]},
          {"Grid z", limits.grid[2]},
          {"Block x", limits.block[0]},
          {"Block y", limits.block[1]},
          {"Block z", limits.block[2]},
          {"Threads per block", limits.threadsPerBlock},
          {"Threads per warp", abi::kWarpSize},
          {"Resident blocks per SM", limits.blocksPerMultiprocessor},
          {"Resident warps per SM", limits.getWarpsPerMultiprocessor()},
          {"Resident threads per SM", limits.threadsPerMultiprocessor},
          {"Registers per SM", limits.registersPerMultiprocessor},
          {"Registers per thread", limits.registersPerThread},
          {"Shared bytes per SM", limits.sharedBytesPerMultiprocessor},
          {"Shared bytes per block", limits.sharedBytesPerBlock},
          {"  on request", limits.sharedBytesPerBlockOptIn},
          {"Shared memory banks", limits.sharedBanks},
          {"Local bytes per thread", limits.localBytesPerThread},
          {"Constant bytes", limits.constantBytes},
          {"Parameter bytes", limits.paramBytes},
          {"Instructions per kernel", limits.instructionsPerKernel},
          {"1D texture, linear", limits.linearTexture1D},
          {"1D texture, array", limits.texture1D},
          {"2D texture width", limits.texture2D[0]},
          {"2D texture height", limits.texture2D[1]},
          {"3D texture, each side", limits.texture3D}};
}

static std::string abbreviate(uint32_t value) {
  constexpr uint32_t kKi = 1024;
  constexpr uint32_t kMillion = 1'000'000;
  if (value >= kKi * kKi && llvm::isPowerOf2_32(value))
    return "2^" + llvm::utostr(llvm::Log2_32(value));
  if (value >= kKi * kKi && llvm::isMask_32(value))
    return abbreviate(value + 1) + "-1";
  if (value % kMillion == 0)
    return llvm::utostr(value / kMillion) + "e6";
  if (value >= 8 * kKi && value % kKi == 0)
    return llvm::utostr(value / kKi) + "K";
  return llvm::utostr(value);
}

static void printTable(llvm::raw_ostream &os, const DeviceLimits &current) {
  auto printRow = [&](StringRef label, auto getText) {
    os << llvm::formatv("{0,-23}", label);
    for (const DeviceLimits &limits : runtime::getDeviceProfiles())
      os << llvm::formatv("{0,7}", getText(limits));
    os << '\n';
  };
  printRow("", [&](const DeviceLimits &limits) {
    return (&limits == &current ? "*" : "") + limits.getName();
  });
  std::vector<Cell> cells = describe(current);
  for (size_t row = 0; row < cells.size(); ++row)
    printRow(cells[row].label, [&](const DeviceLimits &limits) {
      return abbreviate(describe(limits)[row].value);
    });
  os << "\nAn SM is a multiprocessor, K is 1024, and * marks the device in "
        "use.\n";
}

static Error devices(const CommandLine &line) {
  return writeFile("-", [&](llvm::raw_ostream &os) {
    printTable(os, line.getOptions().getLimits());
  });
}

Command getDevicesCommand() {
  return {"devices",
          "devices",
          "Lists the GPUs that --device can choose, with their limits.",
          {},
          R"(  Example:
    ptx-jit devices
)",
          devices,
          Command::Operands::None};
}

} // namespace ptxjit::cli
