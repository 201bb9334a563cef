#include "campaign/quick_order.hpp"

#include <algorithm>
#include <cmath>

namespace tandem {
namespace {

constexpr double kSecondsAtDgemmRate = 10;
// The rest is for the solver's buffers, and on the host also for whatever else the user has running.
constexpr double kGpuMemoryPart = 0.75;
constexpr double kHostMemoryPart = 0.5;
constexpr Index kRoundTo = 256;

}  // namespace

Index quick_order(const Sweep& sweep, const std::vector<RankInfo>& ranks, const MemoryBudget& budget) {
  // Every rank gets an equal part of the matrix, so the weakest one sets the size.
  double gflops = HUGE_VAL;
  double bytes = HUGE_VAL;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    const Memory share = budget.fair_share(rank);
    gflops = std::min(gflops, ranks[rank].gpu_gflops + ranks[rank].cpu_gflops);
    bytes = std::min(bytes, ranks[rank].has_gpu() ? kGpuMemoryPart * static_cast<double>(share.gpu)
                                                  : kHostMemoryPart * static_cast<double>(share.host));
  }
  const auto fewest_ranks = static_cast<double>(grid_size(std::ranges::min(sweep.grids, {}, &grid_size)));
  const double flops = kSecondsAtDgemmRate * 1e9 * gflops * fewest_ranks / static_cast<double>(sweep.size());
  auto n =
      static_cast<Index>(std::min(std::cbrt(1.5 * flops), std::sqrt(bytes * fewest_ranks / sizeof(double))));

  for (Index index = 0; index < sweep.size(); index += sweep.variants()) {
    Problem problem = sweep.test(index);
    problem.n = n;
    problem.algorithm.lookahead = std::ranges::max(sweep.lookaheads);
    // If nothing fits, the test will be skipped with the reason.
    n = budget.largest_order(problem).value_or(n);
  }
  return n < kRoundTo ? n : n - n % kRoundTo;
}

}  // namespace tandem
