// --emulate-fp64 [MODULI], which only the benchmark itself takes.
#pragma once

#include "app/options.hpp"

namespace tandem {

void add_emulation_option(const Options& options, int& moduli);

/// For a subcommand: the option is an error that gives `reason`.
void refuse_emulation_option(const Options& options, Text reason);

/// `arguments` with the default count joined to the option wherever no number follows it. The parser would
/// take any next word for the count, the input file's name too.
std::vector<std::string> with_default_moduli(std::vector<std::string> arguments);

}  // namespace tandem
