// Results as one table for spreadsheets, with nothing left out. docs/report.md lists the columns.
#pragma once

#include <functional>

#include "report/results.hpp"

namespace tandem::report {

/// Gives `write` the table in pieces. A `title` is the first column, unless it is empty.
void write_csv(const Results& results, const std::string& title,
               const std::function<void(std::string_view)>& write);

}  // namespace tandem::report
