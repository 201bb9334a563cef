// Chooses a problem for a machine with the performance model. Everything here is pure, so ranks that hold
// the same target come to the same plan.
#pragma once

#include "campaign/choices.hpp"
#include "tuning/target.hpp"

namespace tandem::tuning {

/// What the user has settled. The planner chooses the rest.
struct Wishes {
  Goal goal;  ///< sizes N, unless that is given
  std::optional<Index> n;
  std::optional<Index> nb;
  std::optional<int> p;
  std::optional<int> q;
};

/// What keeps N from being larger.
enum class Bound { Given, Time, Memory };

struct Plan {
  Problem problem;
  Bound bound = Bound::Given;
  double seconds = 0;  ///< expected, of the timed part
  Memory memory;       ///< of the fullest rank, without the room that the cores' share takes if it is free

  [[nodiscard]] double gflops() const {
    return problem.n == 0 ? 0 : 1e-9 * credited_flops(problem.n) / seconds;
  }
};

/// Throws InputError if the wishes need more ranks or memory than there are.
Plan make_plan(const Target& target, const Wishes& wishes);

/// What is expected of `problem` as it stands.
Plan appraise(const Target& target, const Problem& problem);

/// Whether every rank can hold its part, if need be by streaming.
bool fits(const Target& target, const Problem& problem);

/// `shape` with the largest N that meets the goal; 0 if there is none. An NB of 0 stands for the solver's
/// default at that N.
Plan largest_within(const Target& target, Problem shape, const Goal& goal);

/// Throws InputError, which tells of the memory, if largest_within found no N.
void require_room(const Target& target, Index largest_order);

/// `problem` with the NB that is expected to be fastest.
Problem with_best_block_size(const Target& target, Problem problem);

/// The grids that are worth a thought, the squarest first.
std::vector<Grid> candidate_grids(const Target& target, const Wishes& wishes);

/// The NBs that are worth a thought and would not run just as the problem's own does.
std::vector<Index> candidate_block_sizes(const Target& target, const Problem& problem);

}  // namespace tandem::tuning
