// The options that override the input file's problem.
#pragma once

#include "app/options.hpp"
#include "campaign/choices.hpp"
#include "tuning/planner.hpp"

namespace tandem {

void add_options(const Options& options, Overrides& overrides);

/// Throws InputError for overrides that contradict each other or a dry run.
void reconcile(const Overrides& overrides, bool dry_run);

/// For plan and tune, which make one problem.
void add_options(const Options& options, tuning::Wishes& wishes);

}  // namespace tandem
