#pragma once

#include "formats/output_file.hpp"
#include "formats/provenance.hpp"
#include "formats/sweep.hpp"

namespace tandem {

/// Writes the parameter echo, and the memory that each grid, N and NB needs on its fullest rank. Without
/// `threads`, the ranks are taken to share this machine's CPUs.
void write_dry_run(const OutputFile& output, const Provenance& provenance, const Sweep& sweep, bool on_gpu,
                   std::optional<int> threads);

}  // namespace tandem
