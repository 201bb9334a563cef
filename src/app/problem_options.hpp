// The options that override the input file's problem.
#pragma once

#include "app/options.hpp"
#include "campaign/choices.hpp"

namespace tandem {

void add_options(const Options& options, Overrides& overrides);

}  // namespace tandem
