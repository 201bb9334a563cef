// The options that override the input file's problem.
#pragma once

#include "app/options.hpp"
#include "campaign/choices.hpp"

namespace tandem {

void add_options(const Options& options, Overrides& overrides);

/// Throws InputError for overrides that contradict each other or a dry run.
void reconcile(const Overrides& overrides, bool dry_run);

/// Stores `80%` or `host:80%`. Throws Unexpected.
void store_memory_part(Text text, Goal& goal);

}  // namespace tandem
