#include "campaign/dry_run.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <thread>

#include "campaign/header.hpp"
#include "engine/host_engine.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "lu/layout.hpp"

namespace tandem {
namespace {

// The program, its libraries and MPI take as much in a run as they do here.
Index own_bytes() {
  rusage usage{};
  if (getrusage(RUSAGE_SELF, &usage) != 0)
    throw std::system_error(errno, std::generic_category(), "getrusage");
  return Index{usage.ru_maxrss} * 1024;
}

// Each thread that calls OpenBLAS, the driver too, gets a buffer. It is touched as far as the largest tile of
// an update packs: all of the tile's rows of L, and a block of U.
Index blas_bytes(const Problem& problem, Index threads) {
  constexpr Index kPackedColumns = 512;
  constexpr Index kWholeBuffer = Index{32} << 20;
  const Tuning tuning = Tuning::of(false);
  const Layout layout(problem, {}, tuning, false, tuning.widest_step);
  const Index chunk = layout.chunks_of({0, layout.local_cols}).front().size();
  const Tile tile = cut_in_tiles(std::max<Index>(1, layout.local_rows), chunk, threads).front();
  const Index packed = tile.rows.size() + std::min(tile.cols.size(), kPackedColumns);
  return (threads + 1) * std::min(kWholeBuffer, packed * layout.steps.widest() * Index{sizeof(double)});
}

}  // namespace

void write_dry_run(const OutputFile& output, const Provenance& provenance, const Sweep& sweep, bool on_gpu,
                   std::optional<int> threads) {
  output.write(run_header(provenance, sweep) + parameter_echo(sweep));
  const Index own = own_bytes();
  output.write(fmt::format(
      "Memory needed on rank 0, which holds the largest part of the matrix, with {} for the program:\n",
      show_bytes(own)));
  const Sharing sharing{provenance.limits.caps, provenance.limits.cpu_share};
  for (Index index = 0; index < sweep.size(); index += sweep.variants()) {
    Problem problem = sweep.test(index);
    problem.algorithm.lookahead = std::ranges::max(sweep.lookaheads);
    const Memory memory = memory_needed(problem, 0, on_gpu, sharing);
    const Index assumed_threads =
        threads ? *threads
                : std::max<Index>(1, std::thread::hardware_concurrency() / grid_size(problem.grid));
    const Index packing = on_gpu ? 0 : blas_bytes(problem, assumed_threads);
    std::string skipped;
    if (memory.host > sharing.budget.host) skipped = "; over --host-memory, so it would be skipped";
    if (memory.gpu > sharing.budget.gpu) skipped = "; over --gpu-memory, so it would be skipped";
    output.write(fmt::format("  N = {}, NB = {}, {} x {}: {} on the host{}{}\n", problem.n, problem.nb,
                             problem.grid.p, problem.grid.q, show_bytes(memory.host + packing + own),
                             on_gpu ? fmt::format(", {} on the GPU", show_bytes(memory.gpu)) : "", skipped));
  }
}

}  // namespace tandem
