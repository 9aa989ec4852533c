//===- Arc4Random.cpp - A function that glibc 2.35 lacks ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Debian's LLVM names its temporary files with this. Taking it from the C
// library would keep our binaries from loading on Ubuntu 22.04.
//
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <random>

extern "C" uint32_t arc4random() noexcept { return std::random_device()(); }
