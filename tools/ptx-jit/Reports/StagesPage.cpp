//===- StagesPage.cpp - All stages side by side ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each row lists the PTX lines that it stands for, and Stages.js lights up the
// rows that have one in common.
//
//===----------------------------------------------------------------------===//

#include "StagesPage.h"

#include "Html.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Frontend/Parse.h"

#include "llvm/ADT/DenseSet.h"

#include <map>
#include <set>

namespace ptxjit::cli {

using llvm::formatv;

static constexpr StringRef kStyle =
#include "Stages.css.inc"
    ;
static constexpr StringRef kScript =
#include "Stages.js.inc"
    ;

namespace {

struct Row {
  uint32_t number = 0;
  std::string text;
  std::set<uint32_t> ptxLines = {};
};

/// A file, or a kernel in one stage.
struct Part {
  std::string title;
  std::vector<Row> rows = {};
};

struct Pane {
  StringRef name;
  /// Whether it shows the user's files and their remarks, and not a part for
  /// each kernel.
  bool isInput = false;
  std::vector<Part> parts = {};
};

/// By PTX line.
using Remarks = std::map<uint32_t, std::set<std::string>>;

} // namespace

/// Of a header that was only inlined, there are just the lines that were.
static Pane buildSourcePane(const runtime::Program &program) {
  struct File {
    std::map<uint32_t, std::set<uint32_t>> ptxLines;
    bool isWhole = false;
  };
  std::map<StringRef, File> files;
  for (const SourceLink &link : program.listSourceLinks()) {
    File &file = files[link.sourceFile];
    file.ptxLines[link.sourceLine].insert(link.ptxLine);
    file.isWhole |= !link.isInlined;
  }

  Pane pane{"source", /*isInput=*/true};
  for (auto &[name, file] : files) {
    std::vector<std::string> text =
        readSourceLines(name, program.getInfo().name);
    Part &part =
        *pane.parts.insert(file.isWhole ? pane.parts.begin() : pane.parts.end(),
                           {name.str() + (text.empty() ? " (not read)" : "")});
    for (uint32_t number = 1; file.isWhole && number <= text.size(); ++number)
      file.ptxLines.try_emplace(number);
    for (auto &[number, ptxLines] : file.ptxLines)
      part.rows.push_back({number,
                           number <= text.size() ? text[number - 1] : "",
                           std::move(ptxLines)});
  }
  return pane;
}

static Part buildPart(std::string title, StringRef text,
                      llvm::function_ref<uint32_t(uint32_t)> getPtxLine) {
  Part part{std::move(title)};
  for (std::string &line : splitLines(text)) {
    uint32_t number = part.rows.size() + 1;
    Row &row = part.rows.emplace_back(Row{number, std::move(line)});
    if (uint32_t ptxLine = getPtxLine(number))
      row.ptxLines.insert(ptxLine);
  }
  return part;
}

/// LLVM puts comments in a column that would lie beyond a pane's edge.
static void dropPadding(std::string &line) {
  constexpr StringRef kPadding = "     ";
  if (size_t start = line.find(kPadding); start != std::string::npos)
    line.replace(start, line.find_first_not_of(' ', start) - start, "    ");
}

static void printRow(llvm::raw_ostream &os, const Row &row,
                     const Remarks &remarks) {
  os << "<div class=\"row\" data-number=\"" << row.number << '"';
  if (!row.ptxLines.empty())
    os << formatv(" data-ptx=\"{0:$[ ]}\"", llvm::iterator_range(row.ptxLines));
  os << '>' << escapeHtml(row.text) << "</div>\n";

  // A line of source may have been unrolled to many that each have a remark.
  size_t others = 0;
  bool isFirst = true;
  for (uint32_t line : row.ptxLines) {
    auto found = remarks.find(line);
    if (found == remarks.end())
      continue;
    if (!std::exchange(isFirst, false))
      others += found->second.size();
    else
      for (StringRef remark : found->second)
        os << "<p class=\"remark\">" << escapeHtml(remark) << "</p>\n";
  }
  if (others)
    os << "<p class=\"remark\">and " << others << " more in the PTX</p>\n";
}

/// A browser lays out only the batches that are in view, and so has to be told
/// how large the others are.
static void printPart(llvm::raw_ostream &os, const Part &part,
                      const Remarks &remarks) {
  constexpr size_t kBatchRows = 200, kTabColumns = 4;
  size_t columns = 0;
  for (const Row &row : part.rows)
    columns = std::max(columns, row.text.size() + llvm::count(row.text, '\t') *
                                                      (kTabColumns - 1));
  os << formatv("<div class=\"part\" style=\"--columns: {0}\">\n"
                "<h3><span>{1}</span></h3>\n",
                columns, escapeHtml(part.title));
  for (llvm::ArrayRef<Row> rest = part.rows; !rest.empty();) {
    llvm::ArrayRef<Row> batch = rest.take_front(kBatchRows);
    rest = rest.drop_front(batch.size());
    os << "<div class=\"batch\" style=\"--rows: " << batch.size() << "\">\n";
    for (const Row &row : batch)
      printRow(os, row, remarks);
    os << "</div>\n";
  }
  os << "</div>\n";
}

static void printPane(llvm::raw_ostream &os, const Pane &pane,
                      const Remarks &remarks) {
  os << formatv("<section id=\"{0}\" class=\"{1}\">\n"
                "<h2>{0} <output></output></h2>\n"
                "<div class=\"code\" tabindex=\"0\" role=\"region\" "
                "aria-label=\"{0}\">\n",
                pane.name, pane.isInput ? "input" : "stage");
  const Remarks none;
  for (const Part &part : pane.parts)
    printPart(os, part, pane.isInput ? remarks : none);
  os << "</div>\n</section>\n";
}

static void printHeader(llvm::raw_ostream &os, StringRef title,
                        std::span<const KernelInfo> kernels,
                        llvm::ArrayRef<Pane> panes) {
  os << "<header>\n<h1>" << escapeHtml(title)
     << "</h1>\n<select id=\"kernel\" aria-label=\"Go to a kernel\">\n";
  for (const KernelInfo &kernel : kernels)
    os << "<option>" << escapeHtml(getDisplayName(kernel.name)) << '\n';
  os << "</select>\n<nav aria-label=\"Panes\">\n";
  for (const Pane &pane : panes)
    os << formatv("<label><input type=\"checkbox\" value=\"{0}\" checked>{0}"
                  "</label>\n",
                  pane.name);
  os << "</nav>\n<label><input type=\"checkbox\" id=\"remarks\" checked>remarks"
        "</label>\n</header>\n";
}

static constexpr StringRef kHelp = R"(<footer>
<span>Point at a line to follow it; click to hold it.</span>
<span><kbd>&uarr;</kbd> <kbd>&darr;</kbd> line</span>
<span><kbd>&larr;</kbd> <kbd>&rarr;</kbd> pane</span>
<span><kbd>n</kbd> <kbd>p</kbd> next and previous match</span>
<span><kbd>1</kbd>&ndash;<kbd>8</kbd> show or hide a pane</span>
<span><kbd>Esc</kbd> let go</span>
</footer>
)";

/// The lines that no other pane has are left without a link.
static Pane buildPtxPane(const runtime::Program &program,
                         llvm::ArrayRef<Pane> others, const Remarks &remarks) {
  llvm::DenseSet<uint32_t> linked(llvm::from_range,
                                  llvm::make_first_range(remarks));
  for (const Pane &pane : others)
    for (const Part &part : pane.parts)
      for (const Row &row : part.rows)
        linked.insert_range(row.ptxLines);
  return {"ptx",
          /*isInput=*/true,
          {buildPart(program.getInfo().name, program.getParsed().source,
                     [&](uint32_t number) {
                       return linked.contains(number) ? number : 0;
                     })}};
}

Result<std::string> buildStagesPage(const runtime::Program &program,
                                    std::span<const KernelInfo> kernels,
                                    BlockShape block,
                                    const CompileOptions &options) {
  std::vector<Pane> panes;
  if (Pane source = buildSourcePane(program); !source.parts.empty())
    panes.push_back(std::move(source));
  size_t sourcePanes = panes.size();

  for (auto [name, stage] : runtime::kStageNames) {
    Pane &pane = panes.emplace_back(Pane{name});
    for (const KernelInfo &kernel : kernels) {
      // What the options print should appear once.
      Result<StageText> code = program.emit(
          {&kernel, 1}, block,
          stage == EmitStage::Assembly ? options : options.withoutReports(),
          stage, LineMarks::Hidden);
      if (!code)
        return code.takeError();
      Part &part = pane.parts.emplace_back(buildPart(
          getDisplayName(kernel.name), code->text,
          [&](uint32_t number) { return code->origins[number - 1]; }));
      for (Row &row : part.rows)
        dropPadding(row.text);
    }
  }

  Remarks remarks;
  for (const KernelInfo &kernel : kernels) {
    Result<std::vector<Remark>> found =
        program.collectRemarks(kernel, block, options);
    if (!found)
      return found.takeError();
    for (const Remark &remark : *found)
      remarks[remark.line].insert(remark.text);
  }

  panes.insert(panes.begin() + sourcePanes,
               buildPtxPane(program, panes, remarks));

  const std::string &title = program.getInfo().name;
  std::string page;
  llvm::raw_string_ostream os(page);
  startPage(os, title, kStyle);
  printHeader(os, title, kernels, panes);
  os << "<main>\n";
  for (const Pane &pane : panes)
    printPane(os, pane, remarks);
  os << "</main>\n" << kHelp << "<script>\n" << kScript << "</script>\n";
  return page;
}

} // namespace ptxjit::cli
