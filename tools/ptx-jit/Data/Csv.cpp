//===- Csv.cpp - Tables of numbers, as spreadsheets save them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Titles and headers above the numbers, comments, and the margins around them
// are passed over. Whatever could be read in two ways is refused.
//
//===----------------------------------------------------------------------===//

#include "DataFile.h"

#include "ptxjit/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace ptxjit::cli {

namespace {
struct Line {
  size_t number;
  StringRef text;
};

struct Table {
  /// 0 until it is known, as it is from Excel's "sep=;" line.
  char separator = 0;
  /// The last line of text above the numbers.
  std::optional<Line> header;
  std::vector<Line> lines;
  /// Those below the header that have at most separators and quotes.
  std::vector<Line> emptyLines;
};

struct Row {
  size_t line;
  std::vector<StringRef> cells;
};
} // namespace

/// The text of a table, without what is only typography.
static Result<std::string> readText(StringRef contents) {
  llvm::Expected<std::string> decoded = decodeText(contents);
  if (!decoded)
    return fail("{0}", llvm::toString(decoded.takeError()));
  // Some tools end a file with Ctrl-Z.
  std::string text = StringRef(*decoded).rtrim(StringRef("\0\x1a", 2)).str();
  // No-break spaces, without a width and with one, and a typeset minus.
  static constexpr std::pair<StringRef, StringRef> kReplacements[] = {
      {"\ufeff", ""}, {"\u00a0", " "}, {"\u2212", "-"}};
  for (auto [from, to] : kReplacements)
    text = llvm::join(llvm::split(text, from), to);
  if (StringRef(text).contains('\0'))
    return fail("it is not text in UTF-8, or in UTF-16 with a byte-order mark");
  return text;
}

/// Whether `cell` is how a table says that a number is missing, as "#DIV/0!"
/// is.
static bool isMissingValue(StringRef cell) {
  // A spreadsheet's errors, and "#N/A" in other languages.
  static const llvm::Regex formulaError(
      "^#([^ ]*[!?]|[^ /]{1,2}/[^ /]{1,2}|NA|NV|GETTING_DATA)$");
  return (cell.starts_with("#") && formulaError.match(cell)) ||
         llvm::is_contained({"n/a", "na", "<na>", "null", "none", "nil",
                             "missing", "\\n", "?", ".", "-", "--", "\u2013",
                             "\u2014"},
                            cell.lower());
}

/// Whether a cell of `line` is a number, or was meant to be one.
static bool holdsNumbers(StringRef line) {
  // Signs of all kinds may come first, and the digit may be a full-width one.
  static const llvm::Regex startsWithDigit(
      "^([[:punct:] ]|\u20ac|\u00a3|\u00a5|\u2248|\uff0d)*"
      "([0-9]|\xef\xbc[\x90-\x99])");
  llvm::SmallVector<StringRef> cells;
  llvm::SplitString(line, cells, ",;\t|\"");
  llvm::erase_if(cells, [](StringRef cell) { return cell.trim().empty(); });
  auto isNumber = [](StringRef cell) {
    StringRef word = cell.ltrim(" +-.").split(' ').first;
    return startsWithDigit.match(cell) ||
           llvm::is_contained({"nan", "inf", "infinity"}, word.lower());
  };
  auto isMissing = [](StringRef cell) {
    cell = cell.trim();
    return isMissingValue(cell.starts_with("#") ? cell.split(' ').first : cell);
  };
  // Beside words, as in a row of units, a dash stands for no number.
  return llvm::any_of(cells, isNumber) || llvm::all_of(cells, isMissing);
}

static bool isComment(StringRef line) {
  return line.starts_with("#") &&
         !isMissingValue(line.substr(0, line.find_first_of(",;\t|\" ")));
}

/// What is written for a missing value, where nothing would be misread.
static constexpr StringRef kQuotedNothing = R"("")";

/// A space as `separator` stands for any run of them. Only `kQuotedNothing`
/// keeps its quotes.
static std::vector<StringRef> splitCells(StringRef line, char separator) {
  std::vector<StringRef> cells;
  bool quoted = false;
  size_t start = 0;
  for (size_t end = 0; end <= line.size(); ++end) {
    if (end < line.size() && (quoted || line[end] != separator)) {
      quoted ^= line[end] == '"';
      continue;
    }
    StringRef cell = line.slice(start, end).trim(" \t\"");
    if (cell.empty() && line.slice(start, end).contains('"'))
      cell = kQuotedNothing;
    if (separator != ' ' || !cell.empty())
      cells.push_back(cell);
    start = end + 1;
  }
  return cells;
}

static char findSeparator(llvm::ArrayRef<Line> lines) {
  for (char separator : {';', '\t', '|', ','})
    for (const Line &line : lines)
      if (splitCells(line.text.trim(), separator).size() > 1)
        return separator;
  // With one value on each line, a tab still tells which column it is in.
  auto hasSeveral = [](const Line &line) {
    return line.text.trim().contains(' ');
  };
  auto hasTab = [](const Line &line) { return line.text.contains('\t'); };
  return llvm::none_of(lines, hasSeveral) && llvm::any_of(lines, hasTab) ? '\t'
                                                                         : ' ';
}

static Table findTable(StringRef text) {
  Table table;
  size_t number = 0;
  for (StringRef line : llvm::split(text, '\n')) {
    ++number;
    StringRef content = line.ltrim(" \t,;|\"");
    if (isComment(content))
      continue;
    if (content.empty()) {
      table.emptyLines.push_back({number, line});
    } else if (table.lines.empty() && content.consume_front("sep=") &&
               !content.empty()) {
      table.separator = content.front();
    } else if (table.lines.empty() && !holdsNumbers(line)) {
      table.header = {number, line};
      table.emptyLines.clear();
    } else {
      table.lines.push_back({number, line});
    }
  }
  return table;
}

/// Tells for each column whether any row has something in it.
static std::vector<bool> findUsedColumns(llvm::ArrayRef<Row> rows) {
  std::vector<bool> used;
  for (const Row &row : rows) {
    used.resize(std::max(used.size(), row.cells.size()));
    for (auto [column, cell] : llvm::enumerate(row.cells))
      used[column] = used[column] || !cell.empty();
  }
  return used;
}

/// Refuses the gaps that can only be missing values.
static Error checkGaps(const Table &table, llvm::ArrayRef<Row> rows,
                       const std::vector<bool> &used) {
  for (const Line &line : table.emptyLines)
    if (line.text.contains('"'))
      return fail("line {0} has no value", line.number);
  for (const Row &row : rows)
    for (size_t column = 0; column < used.size(); ++column)
      if (used[column] &&
          (column >= row.cells.size() || row.cells[column].empty() ||
           row.cells[column] == kQuotedNothing))
        return fail("line {0} has no value in column {1}", row.line,
                    column + 1);
  return Error::success();
}

/// Refuses the empty rows and columns that may be either layout or missing
/// values.
static Error checkEmptyRowsAndColumns(const Table &table,
                                      llvm::ArrayRef<Row> rows,
                                      const std::vector<bool> &used) {
  auto refuse = [](const char *what, size_t number) {
    return fail("{0} {1} is empty, so a value may be missing; if none is, "
                "remove it or give the count between the brackets",
                what, number);
  };
  bool isOneColumn = llvm::count(used, true) == 1;
  size_t top = table.header ? table.header->number : rows.front().line;
  for (auto [number, text] : table.emptyLines) {
    // A row of several missing values still has its separators.
    bool hasCells = !text.trim().empty() || text.contains('\t');
    if (hasCells || (isOneColumn && number > top && number < rows.back().line))
      return refuse("line", number);
  }

  std::vector<StringRef> names;
  if (table.header)
    names = splitCells(table.header->text, table.separator);
  for (size_t column = 0; column < used.size(); ++column) {
    auto here = used.begin() + ptrdiff_t(column);
    bool isBetween = std::find(used.begin(), here, true) != here &&
                     std::find(here, used.end(), true) != used.end();
    bool isNamed = column < names.size() && !names[column].empty();
    if (!*here && (isBetween || isNamed || rows.size() == 1))
      return refuse("column", column + 1);
  }
  return Error::success();
}

/// Refuses "1,5" on every line, unless the count shows two columns.
static Error checkCommasSeparate(llvm::ArrayRef<Row> rows,
                                 std::optional<size_t> count) {
  auto mayBeDecimal = [](const Row &row) {
    StringRef first = row.cells.front().ltrim('-');
    return row.cells.size() <= 2 && llvm::all_of(first, llvm::isDigit) &&
           (row.cells.size() == 1 ||
            llvm::all_of(row.cells.back(), llvm::isDigit));
  };
  if (count == 2 * rows.size() || !llvm::all_of(rows, mayBeDecimal))
    return Error::success();
  return fail("its commas may be decimal commas or separate two columns; start "
              "the file with the line 'sep=;' for the first, or 'sep=,' for "
              "the second");
}

/// Commas left within cells are decimal commas, provided that one of them
/// cannot group thousands and that no cell has a point.
static Error checkDecimalCommas(llvm::ArrayRef<Row> rows) {
  llvm::Regex grouped("^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+$");
  std::optional<Line> comma;
  bool proven = false;
  bool hasPoint = false;
  for (const Row &row : rows) {
    for (StringRef cell : row.cells) {
      hasPoint |= cell.contains('.');
      if (!cell.contains(','))
        continue;
      comma = comma.value_or(Line{row.line, cell});
      proven = proven || !grouped.match(cell);
    }
  }
  if (!comma || (proven && !hasPoint))
    return Error::success();
  return fail("line {0}: the comma in '{1}' may be a decimal comma or group "
              "thousands; save the numbers with decimal points and no grouping",
              comma->number, comma->text);
}

Result<Bytes> parseCsv(StringRef contents, const ElementType &type,
                       std::optional<size_t> count) {
  Result<std::string> text = readText(contents);
  if (!text)
    return text;
  Table table = findTable(*text);
  if (table.lines.empty())
    return fail("it holds no numbers");
  // With no count to check against, a damaged first row could pass unseen.
  if (table.header && !count)
    report("warning", llvm::formatv("taking line {0} ('{1}') as a header",
                                    table.header->number, table.header->text)
                          .str());
  bool isDeclared = table.separator != 0;
  if (!isDeclared)
    table.separator = findSeparator(table.lines);
  std::vector<Row> rows;
  for (const Line &line : table.lines)
    rows.push_back({line.number, splitCells(line.text, table.separator)});

  bool hasSecondColumn = llvm::any_of(rows, [](const Row &row) {
    return row.cells.size() > 1 && !row.cells[1].empty();
  });
  if (type.isFloat() && !isDeclared && table.separator == ',' &&
      hasSecondColumn)
    if (Error error = checkCommasSeparate(rows, count))
      return error;
  std::vector<bool> used = findUsedColumns(rows);
  if (Error error = checkGaps(table, rows, used))
    return error;
  // A count, which the caller checks, settles what they are.
  if (!count)
    if (Error error = checkEmptyRowsAndColumns(table, rows, used))
      return error;
  for (Row &row : rows)
    std::erase(row.cells, "");
  if (Error error = checkDecimalCommas(rows))
    return error;

  Bytes values;
  for (const Row &row : rows) {
    for (StringRef cell : row.cells) {
      std::string number = cell.str();
      std::ranges::replace(number, ',', '.');
      if (Error error = type.append(values, number))
        return fail("line {0}: {1}", row.line, error.message);
    }
  }
  return values;
}

} // namespace ptxjit::cli
