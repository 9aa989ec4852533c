//===- ProfileReport.cpp - Showing a profile ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProfileReport.h"

#include "Html.h"
#include "ptxjit/Frontend/DisplayName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace ptxjit::cli {

using llvm::formatv;
using runtime::ProfileCounts;

namespace {

/// A file of PTX or CUDA, with the counts of the lines that ran.
struct Listing {
  StringRef getLine(uint32_t number) const {
    return number - 1 < text.size() ? StringRef(text[number - 1]) : "";
  }

  std::string name;
  /// Empty if the file cannot be read.
  std::vector<std::string> text;
  std::map<uint32_t, ProfileCounts> lines;
};

struct Row {
  const Listing *listing;
  uint32_t line;
  ProfileCounts counts;
};

class Report {
public:
  Report(const Launch &launch, const runtime::Program &program,
         const runtime::Profile &profile);

  void printText(llvm::raw_ostream &os) const;
  void printHtml(llvm::raw_ostream &os) const;

private:
  void printListing(llvm::raw_ostream &os, const Listing &listing) const;
  std::string getAnchor(const Listing &listing, uint32_t line) const {
    return formatv("f{0}-{1}", &listing - listings.data(), line);
  }

  std::string title;
  /// The CUDA files, and then the PTX.
  std::vector<Listing> listings;
  ProfileCounts total;
  /// CUDA lines, and PTX lines that have none.
  std::vector<Row> worst;
};

} // namespace

static constexpr size_t kWorstLines = 10;
static constexpr std::array<const char *, 5> kHeadings = {
    "instructions", "active lanes", "divergent", "transactions", "conflicts"};

static uint64_t getCost(const ProfileCounts &counts) {
  return counts.instructions + counts.divergentBranches + counts.transactions +
         counts.bankConflicts;
}

static std::array<std::string, 5> getCells(const ProfileCounts &counts) {
  auto show = [](uint64_t count) {
    return count ? std::to_string(count) : "-";
  };
  return {show(counts.instructions),
          formatv("{0:f1}", static_cast<double>(counts.lanes) /
                                std::max<double>(counts.instructions, 1)),
          show(counts.divergentBranches), show(counts.transactions),
          show(counts.bankConflicts)};
}

Report::Report(const Launch &launch, const runtime::Program &program,
               const runtime::Profile &profile)
    : title(formatv("{0} on {1}", getDisplayName(launch.getKernelInfo().name),
                    launch.getDevice().getLimits().getName())) {
  Listing ptx;
  ptx.name = program.getInfo().name;
  ptx.text = splitLines(profile.text);
  std::map<StringRef, Listing> sources;
  for (const auto &[number, line] : profile.lines) {
    total += ptx.lines[number] = line.counts;
    if (line.sourceLine)
      sources[line.sourceFile].lines[line.sourceLine] += line.counts;
  }
  for (auto &[name, listing] : sources) {
    listing.name = name;
    listing.text = readSourceLines(name, ptx.name);
    listings.push_back(std::move(listing));
  }
  listings.push_back(std::move(ptx));

  for (const Listing &listing : listings)
    for (const auto &[number, counts] : listing.lines)
      if (&listing != &listings.back() || !profile.lines.at(number).sourceLine)
        worst.push_back({&listing, number, counts});
  std::ranges::sort(worst, {}, [](const Row &row) {
    return std::tuple(~getCost(row.counts), row.listing, row.line);
  });
  worst.resize(std::min(worst.size(), kWorstLines));
}

static std::string getPlace(const Row &row) {
  return formatv("{0}:{1}", llvm::sys::path::filename(row.listing->name),
                 row.line);
}

void Report::printText(llvm::raw_ostream &os) const {
  auto print = [&](const auto &cells, StringRef place, StringRef code) {
    for (const auto &cell : cells)
      os << formatv("{0,12}  ", cell);
    os << place;
    for (StringRef word : llvm::split(code, '\t'))
      if (!word.trim().empty())
        os << "  " << word.trim();
    os << '\n';
  };
  os << title << '\n';
  print(kHeadings, "line", "");
  print(getCells(total), "all", "");
  for (const Row &row : worst)
    print(getCells(row.counts), getPlace(row), row.listing->getLine(row.line));
}

static constexpr StringRef kStyle =
#include "Profile.css.inc"
    ;

static void startTable(llvm::raw_ostream &os, StringRef heading) {
  os << "<h2>" << escapeHtml(heading) << "</h2>\n<table>\n<tr>";
  for (const char *name : kHeadings)
    os << "<th>" << name;
  os << "<th>line<th>code\n";
}

/// `counts` is null for a line that did not run. `place` is HTML.
static void printRow(llvm::raw_ostream &os, StringRef id,
                     const ProfileCounts *counts, uint64_t highestCost,
                     StringRef place, StringRef code) {
  os << "<tr";
  if (!id.empty())
    os << " id=\"" << id << '"';
  if (counts && highestCost)
    os << formatv(" style=\"--heat: {0:f2}\"",
                  static_cast<double>(getCost(*counts)) / highestCost);
  os << '>';
  for (const std::string &cell :
       counts ? getCells(*counts) : std::array<std::string, 5>())
    os << "<td>" << cell << "</td>";
  os << "<td>" << place << "</td><td>" << escapeHtml(code) << "</td></tr>\n";
}

void Report::printListing(llvm::raw_ostream &os, const Listing &listing) const {
  std::map<uint32_t, const ProfileCounts *> rows;
  for (uint32_t number = 1; number <= listing.text.size(); ++number)
    rows[number] = nullptr;
  uint64_t highestCost = 0;
  for (const auto &[number, counts] : listing.lines) {
    rows[number] = &counts;
    highestCost = std::max(highestCost, getCost(counts));
  }
  startTable(os, listing.name);
  for (auto [number, counts] : rows)
    printRow(os, getAnchor(listing, number), counts, highestCost,
             std::to_string(number), listing.getLine(number));
  os << "</table>\n";
}

void Report::printHtml(llvm::raw_ostream &os) const {
  startPage(os, title, kStyle);
  os << "<h1>" << escapeHtml(title) << "</h1>\n"
     << "<p>Instructions, divergent branches, global memory transactions and "
        "shared memory bank conflicts are counted for each warp. Active lanes "
        "are the mean, of 32.</p>\n";
  startTable(os, "The worst lines");
  printRow(os, "", &total, 0, "all", "");
  for (const Row &row : worst)
    printRow(os, "", &row.counts, getCost(worst.front().counts),
             formatv("<a href=\"#{0}\">{1}</a>",
                     getAnchor(*row.listing, row.line),
                     escapeHtml(getPlace(row)))
                 .str(),
             row.listing->getLine(row.line).trim());
  os << "</table>\n";
  for (const Listing &listing : listings)
    printListing(os, listing);
}

Error reportProfile(const CommandLine &line, const Launch &launch,
                    const runtime::Program &program,
                    const runtime::Profile &profile) {
  Report report(launch, program, profile);
  if (line.has(kProfileFlag.name))
    if (Error error = writeFile(
            "-", [&](llvm::raw_ostream &os) { report.printText(os); }))
      return error;
  if (std::optional<StringRef> path = line.get(kProfileHtmlFlag.name))
    return writeFile(*path,
                     [&](llvm::raw_ostream &os) { report.printHtml(os); });
  return Error::success();
}

} // namespace ptxjit::cli
