// The parts of a report. Each function adds to the document what the results have for it, if anything.
#pragma once

#include "report/document.hpp"
#include "report/equipment.hpp"

namespace tandem::report {

/// The banner, the figures and every section that an assessment gives.
void add_acceptance(Document& document, const Results& results);

/// The same for runs, sweeps and tuning.
void add_runs(Document& document, const Results& results);

void add_tuning(Document& document, const Results& results);
void add_provenance(Document& document, const Results& results, const Equipment& equipment);

Section compare(const Results& now, const Results& baseline);

/// What was measured on, and when.
std::string subtitle_of(const Results& results, const Equipment& equipment);

}  // namespace tandem::report
