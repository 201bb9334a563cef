// What the sections on acceptance and on other runs have in common.
#pragma once

#include <limits>

#include "formats/spread.hpp"
#include "report/document.hpp"
#include "report/numbers.hpp"
#include "report/results.hpp"

namespace tandem::report {

inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();  ///< a chart leaves it out

/// Of the rows that call for no attention, a table of nodes, GPUs or settings has at most this many.
inline constexpr Index kOrdinaryRows = 32;

/// A table of `items` in their order, which must have those first whose rows have a tone.
template <class Item, class MakeRow>
Table table_of(std::string caption, std::vector<Column> columns, const std::vector<Item>& items,
               MakeRow make_row, Index whole_up_to = kOrdinaryRows) {
  Table table{std::move(caption), std::move(columns)};
  // A long list gets a sample only, where a short one is worth having whole.
  const Index most_ordinary = std::ssize(items) <= whole_up_to ? whole_up_to : 10;
  Index ordinary = 0;
  for (const Item& item : items) {
    Row row = make_row(item);
    if (table.rows.size() == kMostRows || (row.tone == Tone::Plain && ++ordinary > most_ordinary)) break;
    table.rows.push_back(std::move(row));
  }
  table.left_out = std::ssize(items) - std::ssize(table.rows);
  return table;
}

inline Column figures(std::string title) { return {std::move(title), Align::Right}; }

std::string capitalised(std::string_view text);
std::string show_time(Time time);  ///< "2027-01-02 17:38:12 UTC"
double seconds_between(Time first, Time second);

/// "N = 8448, NB = 256, 1 × 2"
std::string show_problem(const Setting& setting);

/// `label`, and after it the mark of an emulated setting.
std::string marked(const std::string& label, const Setting& setting);

/// "2 uncorrected ECC errors, thermal slowdown"; empty if there was none.
std::string show_trouble(const acceptance::Sensors& sensors);

/// "GPUs and CPUs": what a test's watts include.
std::string metered_parts(const Power& power);

/// The rate per watt, if that was metered.
void add_efficiency(Document& document, const Test& test);

struct Moment {
  double seconds = 0;
  Measured gflops;
  Measured cpu_share;
  Measured watts;
  Measured celsius;
};

struct History {
  std::string name;
  Mark mark = Mark::Dots;
  std::vector<Moment> moments;
};

/// Rate, CPU share, power and temperature against time. `watts_of` says what was metered.
Charts charts_over_time(const std::vector<History>& histories, std::string_view watts_of);

/// One row for each test, with its rate and residual.
Table table_of_tests(std::string caption, const std::vector<const Test*>& tests);

/// How one test went: its steps and sensors.
Charts charts_within(const CloseUp& view);

/// The tests of one run that have the same setting.
struct Repeats {
  const Run* run = nullptr;
  std::vector<const Test*> tests;  ///< those that count; there is at least one
  Index failed = 0;
  Spread rates;

  [[nodiscard]] const Setting& setting() const { return tests.front()->setting; }
};

/// The highest median first.
std::vector<Repeats> rank_settings(const Results& results);

}  // namespace tandem::report
