// The lines that open a log, before the parameter echo.
#pragma once

#include <string>
#include <vector>

#include "formats/provenance.hpp"
#include "formats/sweep.hpp"

namespace tandem {

/// A line of the header or of a dry run, under a label that lines up with the others.
std::string labelled_line(std::string_view label, std::string_view text);

/// A few lines for each kind of node, however many there are of it.
std::string describe_nodes(const std::vector<RankInfo>& ranks);

/// The banner, the build, the input, any emulation and the notices. Unless there are no ranks, as in a dry
/// run, also the machine and the inputs that have no effect on it.
std::string run_header(const Provenance& provenance, const Sweep& sweep);

}  // namespace tandem
