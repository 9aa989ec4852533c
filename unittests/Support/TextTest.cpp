//===- TextTest.cpp - From a file's bytes to text -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Support/Text.h"

#include <gtest/gtest.h>

namespace ptxjit {

namespace {

using namespace std::string_literals;

/// The text or the error.
std::string decode(const std::string &bytes) {
  llvm::Expected<std::string> text = decodeText(bytes);
  return text ? *text : llvm::toString(text.takeError());
}

TEST(TextTest, MarksAndTerminatorsAreDropped) {
  for (const std::string &bytes :
       {"\u00e9\n"s, "\ufeff\u00e9\n\0\0"s, "\xff\xfe\xe9\0\n\0"s,
        "\xff\xfe\xe9\0\n\0\0"s, "\xfe\xff\0\xe9\0\n\0\0"s})
    EXPECT_EQ(decode(bytes), "\u00e9\n");
}

TEST(TextTest, EachLineMayEndInItsOwnWay) {
  EXPECT_EQ(decode("a\nb\r\nc\rd\r\r\ne\r\rf\r"), "a\nb\nc\nd\ne\n\nf\n");
}

TEST(TextTest, OtherBytesArePassedOn) {
  EXPECT_EQ(decode("x\xe9\0y"s), "x\xe9\0y"s);
}

TEST(TextTest, OtherWideEncodingsAreRefused) {
  // UTF-16 without a mark, and UTF-32 with one.
  for (const std::string &bytes :
       {"x\0y\0"s, "\0x\0y"s, "\xff\xfe\0\0x\0\0\0"s})
    EXPECT_TRUE(decode(bytes).starts_with("it is not text in UTF-8"));
}

TEST(TextTest, BrokenUtf16IsRefused) {
  // Half a surrogate pair, and half a code unit.
  for (const std::string &bytes : {"\xff\xfe\0\xd8x\0"s, "\xff\xfex\0y"s})
    EXPECT_TRUE(decode(bytes).ends_with("is not valid UTF-16"));
}

} // namespace

} // namespace ptxjit
