#include "campaign/dry_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "campaign/header.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"

namespace tandem {

void write_dry_run(const OutputFile& output, const Provenance& provenance, const Sweep& sweep, bool on_gpu) {
  output.write(run_header(provenance, sweep) + parameter_echo(sweep));
  output.write("Memory needed on rank 0, which holds the largest part of the matrix:\n");
  const Sharing sharing{provenance.limits.caps, provenance.limits.cpu_share};
  for (Index index = 0; index < sweep.size(); index += sweep.variants()) {
    Problem problem = sweep.test(index);
    problem.algorithm.lookahead = std::ranges::max(sweep.lookaheads);
    const Memory memory = memory_needed(problem, 0, on_gpu, sharing);
    output.write(fmt::format("  N = {}, NB = {}, {} x {}: {} on the host{}\n", problem.n, problem.nb,
                             problem.grid.p, problem.grid.q, show_bytes(memory.host),
                             on_gpu ? fmt::format(", {} on the GPU", show_bytes(memory.gpu)) : ""));
  }
}

}  // namespace tandem
