#include "lu/steps.hpp"

#include <bit>

namespace tandem {
namespace {

constexpr Index kFewestSteps = 16;

Index power_of_two_up_to(Index value) {
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

}  // namespace

Steps::Steps(const Problem& problem, const Tuning& tuning, Index depth)
    : problem_(problem),
      ratio_(tuning.columns_per_step_column),
      deep_while_(ratio_ * tuning.widest_step),
      // A small problem keeps its blocks as steps, so that a sweep of its variants has something to vary.
      narrowest_(std::min({tuning.narrowest_step, depth, std::max(problem.nb, problem.n / kFewestSteps)})),
      depth_(depth),
      ignores_blocks_(tuning.ignores_blocks && problem.grid.q == 1) {}

Range Steps::starting_at(Index begin) const {
  const auto until = [&](Index end) { return Range{begin, std::min(end, problem_.n)}; };
  if (problem_.algorithm.update_depth > 0) return until(begin + problem_.algorithm.update_depth);

  const Index left = (problem_.n - begin) / problem_.grid.q;
  const Index usual = power_of_two_up_to(left / ratio_);
  const Index wanted =
      std::clamp(left >= deep_while_ ? power_of_two_up_to(2 * left / ratio_) : usual, narrowest_, depth_);
  if (ignores_blocks_) return until(begin + wanted);

  const Index nb = problem_.nb;
  const Index block_begin = round_down(begin, nb);
  if (wanted >= nb) return until(block_begin + (wanted + nb / 2) / nb * nb);
  const Index part = round_up(ceil_div(nb, nb / wanted), std::min<Index>(16, power_of_two_up_to(narrowest_)));
  return until(std::min(begin + part, block_begin + nb));
}

Index Steps::count_up_to(Index limit) const {
  Index count = 0;
  for (Range step = starting_at(0); !step.empty() && count < limit; step = starting_at(step.end)) ++count;
  return count;
}

Index Steps::end_of_step_before(Index column) const {
  Index end = 0;
  while (end < std::min(column, problem_.n)) end = starting_at(end).end;
  return end;
}

Index widest_step(const Problem& problem, bool on_gpu) {
  const Tuning tuning = Tuning::of(on_gpu);
  return Steps(problem, tuning, tuning.widest_step).widest();
}

int PanelTurns::take(Range step) {
  int owner = cols_.owner_of_global(step.begin);
  for (Index block = 1; block < std::min<Index>(blocks_in(step, cols_.nb), cols_.processes); ++block) {
    const int other = cols_.owner_of_global(step.begin + block * cols_.nb);
    if (turns_[other] < turns_[owner]) owner = other;
  }
  ++turns_[owner];
  return owner;
}

std::vector<Range> cut_in_chunks(Range cols, Index at_most) {
  const Index width = power_of_two_up_to(at_most);
  std::vector<Range> chunks;
  for (Index begin = cols.begin; begin < cols.end; begin = chunks.back().end) {
    const Index cut = round_up(begin + 1, width);
    // A sliver at the end, such as b alone, joins its neighbour.
    chunks.push_back({begin, cols.end - cut < width / 4 ? cols.end : cut});
  }
  return chunks;
}

}  // namespace tandem
