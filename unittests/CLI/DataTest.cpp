//===- DataTest.cpp - Arguments and data files ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Data/Argument.h"
#include "Data/DataFile.h"

#include <gtest/gtest.h>

namespace ptxjit::cli {
namespace {

using namespace std::string_literals;

ElementType getType(StringRef name) { return *ElementType::parse(name); }

/// The values with spaces between them, or the error.
std::string show(const ElementType &type, Result<Bytes> values) {
  if (!values)
    return values.takeError().message;
  std::string text;
  llvm::raw_string_ostream os(text);
  type.print(os, *values);
  std::ranges::replace(text, '\n', ' ');
  return StringRef(text).rtrim().str();
}

std::string readArgument(StringRef text) {
  Result<Argument> argument =
      Argument::parse(text, /*seed=*/0, /*maxBytes=*/1024);
  return argument ? show(argument->type, argument->values)
                  : argument.takeError().message;
}

std::string readCsv(StringRef text, std::optional<size_t> count = {}) {
  return show(getType("f32"), parseCsv(text, getType("f32"), count));
}

std::string readNpy(const std::string &header, const std::string &data,
                    StringRef type) {
  std::string file = "\x93NUMPY\1\0"s + static_cast<char>(header.size()) +
                     '\0' + header + data;
  return show(getType(type), parseNpy(file, getType(type)));
}

testing::AssertionResult mentions(const std::string &text, StringRef part) {
  return testing::AssertionResult(StringRef(text).contains(part)) << text;
}

TEST(ArgumentTest, Forms) {
  EXPECT_EQ(readArgument("u64:18446744073709551615"), "18446744073709551615");
  EXPECT_EQ(readArgument("s8:-128,0x7f"), "-128 127");
  EXPECT_EQ(readArgument("b16:-1"), "65535");
  EXPECT_EQ(readArgument("f32[3]=iota"), "0 1 2");
  EXPECT_EQ(readArgument("bf16[2]=1.5"), "1.5 1.5");
  EXPECT_EQ(readArgument("f64[]=0.1,1e300,-inf,100000"),
            "0.1 1e+300 -inf 100000");
  EXPECT_EQ(readArgument("i32[2]"), "0 0");
}

TEST(ArgumentTest, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(mentions(readArgument("u32:-1"), "from 0 to 4294967295"));
  EXPECT_TRUE(mentions(readArgument("s32:1.5"), "not a whole number"));
  EXPECT_TRUE(mentions(readArgument("f16:70000"), "too large for f16"));
  EXPECT_TRUE(
      mentions(readArgument("f32[3]=1,2"), "expected 3 values, but found 2"));
  EXPECT_TRUE(mentions(readArgument("f32[]=1,,2"), "'' is not a number"));
  EXPECT_TRUE(mentions(readArgument("f32[257]"), "out of memory"));
  EXPECT_TRUE(mentions(readArgument("float:1"), "unknown type 'float'"));
}

TEST(CsvTest, ReadsTablesAsSpreadsheetsSaveThem) {
  for (const std::string &text :
       {"1.5,2\n-3,4000\n"s, "\ufeffx,y\r\n1.5,2\r\n\r\n-3,4000"s,
        "Results\n\nx;y\n1,5;2\n-3;4000\n"s, "sep=;\n1,5;2;\n-3;4000;\n"s,
        "\"1,5\",\"2\"\n\"-3\",\"4000\"\n"s,
        "# note\n\t1.5\t2\n\t\u22123\t4E+03\n"s, " 1.5   2\r-3 4000\r"s})
    EXPECT_EQ(readCsv(text), "1.5 2 -3 4000") << text;
  EXPECT_EQ(readCsv("\xff\xfe"
                    "1\0\n\0"
                    "2\0"s),
            "1 2");
}

TEST(CsvTest, RefusesToGuess) {
  EXPECT_TRUE(mentions(readCsv("1,5\n2,5\n"), "decimal commas"));
  EXPECT_TRUE(mentions(readCsv("#DIV/0!\n1\n"), "line 1: '#DIV/0!'"));
  EXPECT_EQ(readCsv("1,5\n2,5\n", 4), "1 5 2 5");
  EXPECT_TRUE(mentions(readCsv("1,234;5\n"), "group thousands"));
  EXPECT_TRUE(
      mentions(readCsv("1;2\n3;\n"), "line 2 has no value in column 2"));
  EXPECT_TRUE(mentions(readCsv("1\n#N/A\n"), "line 2: '#N/A' is not a number"));
  for (std::string cell : {"~2", "\u20ac3", "\uff11"})
    EXPECT_TRUE(mentions(readCsv("x\n" + cell + "\n4\n"),
                         "line 2: '" + cell + "' is not a number"));
}

TEST(CsvTest, RefusesMissingValuesWhateverTheCount) {
  for (const char *text :
       {"1\n\"\"\n2\n", "x\n\"\"\n1\n2\n", "1\n2\n\"\"\n", "1;2\n\"\";\"\"\n",
        "x\n1 \"\" 2\n", "x\n1;\"\";2\n", "x\n1\t\n\t2\n", "1\n\" \"\n2\n"})
    EXPECT_TRUE(mentions(readCsv(text, 2), "has no value")) << text;
  for (std::string mark : {"-", "?", ".", "<NA>", "\\N", "#NV", "#N/D"})
    EXPECT_TRUE(mentions(readCsv(mark + "\n1\n2\n", 2), "line 1: '")) << mark;
}

TEST(CsvTest, EmptyRowsAndColumnsNeedACount) {
  for (auto [text, place] : {std::pair("1\n2\n\n3\n4\n", "line 3"),
                             {"x\n\n1\n2\n3\n4\n", "line 2"},
                             {"1;2\n;\n3;4\n", "line 2"},
                             {"1\t2\n3\t4\n\t\n", "line 3"},
                             {"1;;2\n3;;4\n", "column 2"},
                             {"x;y;z\n1;2;\n3;4;\n", "column 3"},
                             {"1,2,,3,4", "column 3"},
                             {"1,2,3,4,", "column 5"}}) {
    EXPECT_TRUE(mentions(readCsv(text), place + " is empty"s)) << text;
    EXPECT_EQ(readCsv(text, 4), "1 2 3 4") << text;
  }
}

TEST(CsvTest, MarginsAreNoValues) {
  for (const char *text :
       {"\n1\n2\n\n\n", "1\r\r\n2\r\r\n", "1,\n2,\n", "Title;\n;\n;x\n;1\n;2\n",
        "x;y\nm;-\n1;2\n", "\t1\n\t2\n"})
    EXPECT_EQ(readCsv(text), "1 2") << text;
}

TEST(NpyTest, ConvertsByteOrderAndType) {
  std::string header =
      "{'descr': '>i2', 'fortran_order': False, 'shape': (2, 1), }";
  EXPECT_EQ(readNpy(header, "\1\0\xff\xfe"s, "f32"), "256 -2");
  EXPECT_TRUE(mentions(readNpy(header, "\1\0\xff\xfe"s, "u16"), "value 1: -2"));
  EXPECT_TRUE(mentions(readNpy(header, "\1\0"s, "s16"), "promises 2 values"));
}

TEST(NpyTest, RefusesOtherLayoutsByName) {
  EXPECT_TRUE(mentions(
      readNpy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2)}",
              "abcd", "u8"),
      "Fortran order"));
  EXPECT_TRUE(mentions(
      readNpy("{'descr': '<c8', 'shape': (1,)}", "12345678", "f32"), "'<c8'"));
}

} // namespace
} // namespace ptxjit::cli
