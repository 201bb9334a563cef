// How the columns are cut into steps, each one panel and one update. NB fixes ownership only: a step
// may be part of a block, or several blocks.
#pragma once

#include <vector>

#include "grid/axis.hpp"
#include "lu/tuning.hpp"
#include "tandem/problem.hpp"

namespace tandem {

class Steps {
 public:
  /// `depth` is the width to aim at while much is left. Algorithm::update_depth overrides it.
  Steps(const Problem& problem, const Tuning& tuning, Index depth);

  /// The step that starts at global column `begin`: empty at the end. No step is wider than the first.
  [[nodiscard]] Range starting_at(Index begin) const;
  [[nodiscard]] Index widest() const { return starting_at(0).size(); }
  /// How many steps there are, or `limit` if that is less.
  [[nodiscard]] Index count_up_to(Index limit) const;
  /// The end of the last step that begins before `column`.
  [[nodiscard]] Index end_of_step_before(Index column) const;

 private:
  Problem problem_;
  Index ratio_;
  Index deep_while_;  // this many columns are left
  Index narrowest_;
  Index depth_;
  bool ignores_blocks_;
};

/// With the usual tuning, where the matrix is neither streamed nor emulated.
Index widest_step(const Problem& problem, bool on_gpu);

/// How many blocks `step` touches.
constexpr Index blocks_in(Range step, Index nb) { return (step.end - 1) / nb - step.begin / nb + 1; }

/// Deals out the panels. Every rank takes all steps through it in order, and so gets the same owners.
class PanelTurns {
 public:
  explicit PanelTurns(const Axis& cols) : cols_(cols), turns_(cols.processes) {}

  /// The process column that factors the next step, which is not empty: of those that own some of its
  /// columns, the first with the fewest turns so far. It is sent the other columns.
  int take(Range step);

 private:
  Axis cols_;
  std::vector<Index> turns_;
};

/// Cuts local columns at the multiples of the largest power of two up to `at_most`. From step to step the
/// cuts stay or multiply, so that a chunk waits for one chunk of the step before, not for two.
std::vector<Range> cut_in_chunks(Range cols, Index at_most);

}  // namespace tandem
