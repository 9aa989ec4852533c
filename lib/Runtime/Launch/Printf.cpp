//===- Printf.cpp - A kernel's printf -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Printf.h"

#include "Runtime/Support/FloatMode.h"
#include "ptxjit/ABI/Kernel.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"

#include <cstdio>
#include <cstring>

namespace ptxjit::runtime {

namespace {
class Formatter {
public:
  Formatter(const char *format, const char *arguments, const char *local,
            std::string &text)
      : rest(format), arguments(arguments), local(local), text(text) {}

  unsigned run() {
    while (!rest.empty()) {
      text += takeFront(rest.find('%'));
      llvm::StringRef start = rest;
      if (rest.consume_front("%%"))
        text += '%';
      else if (rest.consume_front("%") && !convert())
        text += start.drop_back(rest.size());
    }
    return count;
  }

private:
  /// Keeps a wild width from using up the host's memory.
  static constexpr int kMaxField = 1 << 20;
  /// CUDA's limit.
  static constexpr unsigned kMaxArguments = 32;

  llvm::StringRef takeFront(size_t length) {
    llvm::StringRef front = rest.take_front(length);
    rest = rest.drop_front(front.size());
    return front;
  }

  llvm::StringRef takeAnyOf(llvm::StringRef characters) {
    return takeFront(rest.find_first_not_of(characters));
  }

  template <typename T>
  T takeArgument() {
    offset = llvm::alignTo(offset, sizeof(T));
    T value;
    std::memcpy(static_cast<void *>(&value), arguments + offset, sizeof(T));
    offset += sizeof(T);
    ++count;
    return value;
  }

  int takeField() {
    int value = 0;
    if (rest.consume_front("*"))
      value = takeArgument<int32_t>();
    else if (takeAnyOf("0123456789").getAsInteger(10, value))
      value = 0;
    return std::clamp(value, -kMaxField, kMaxField);
  }

  template <typename T>
  void print(const std::string &conversion, T value) {
    std::string format = "%" + flags.str() + "*.*" + conversion;
    int length =
        std::snprintf(nullptr, 0, format.c_str(), width, precision, value);
    if (length <= 0)
      return;
    size_t start = text.size();
    text.resize(start + length);
    std::snprintf(&text[start], length + 1, format.c_str(), width, precision,
                  value);
  }

  bool convert() {
    if (count >= kMaxArguments)
      return false;
    flags = takeAnyOf("-+ #0");
    width = takeField();
    precision = rest.consume_front(".") ? takeField() : -1;
    llvm::StringRef size = takeAnyOf("hlzjt");
    std::string type = takeFront(1).str();
    auto isOneOf = [&](llvm::StringRef types) {
      return !type.empty() && types.contains(type);
    };

    if (isOneOf("diouxX") && size.find_first_not_of('h') != size.npos)
      print("ll" + type, takeArgument<long long>());
    else if (isOneOf("diouxX"))
      print(size.take_front(2).str() + type, takeArgument<int32_t>());
    else if (isOneOf("eEfFgGaA"))
      printFloat(type, takeArgument<double>());
    else if (type == "c")
      print(type, takeArgument<int32_t>());
    else if (type == "p")
      print(type, takeArgument<const void *>());
    else if (type == "s")
      printString(takeArgument<const char *>());
    else if (type == "%")
      text += '%';
    else
      return false;
    return true;
  }

  void printFloat(const std::string &conversion, double value) {
    DefaultFloatEnvironment environment;
    print(conversion, value);
  }

  /// Copies the string first, so that a bad pointer faults here and not in the
  /// middle of the C library's work.
  void printString(const char *string) {
    if (!string)
      return print("s", string);
    if (auto address = reinterpret_cast<uintptr_t>(string);
        abi::isInLocalWindow(address))
      string = local + (address - abi::kLocalWindow);
    size_t limit = precision < 0 ? kMaxField : precision;
    print("s", std::string(string, strnlen(string, limit)).c_str());
  }

  llvm::StringRef rest;
  const char *arguments;
  const char *local;
  std::string &text;
  size_t offset = 0;
  unsigned count = 0;

  /// Of the conversion being read.
  llvm::StringRef flags;
  int width = 0;
  int precision = -1;
};
} // namespace

unsigned formatDevicePrintf(const char *format, const char *arguments,
                            const char *local, std::string &text) {
  return Formatter(format, arguments, local, text).run();
}

} // namespace ptxjit::runtime
