// The problem that each stage solves. All of this is pure.
#pragma once

#include "campaign/choices.hpp"
#include "formats/provenance.hpp"

namespace tandem::acceptance {

/// What the user said about the whole system's problem.
struct Wanted {
  std::optional<Sweep> file;
  Overrides overrides;
  std::optional<double> seconds;  ///< for a planned solve
  int launched = 1;               ///< ranks, before any were left out

  [[nodiscard]] bool plans_order() const {
    return overrides.chooses_order() || (!file && overrides.orders.empty());
  }
  [[nodiscard]] bool needs_rates() const { return plans_order() || overrides.plans_block_size; }
};

struct Problems {
  Problem gpu;   ///< of this rank's GPU, if it has one
  Problem node;  ///< of this rank's node
  Problem system;
  double threshold = 0;
  std::vector<std::string> notices;

  /// The system's one test, for the log and the results file.
  [[nodiscard]] Sweep system_sweep() const;
};

/// Throws InputError for a check that is off or loosened, a sweep on the command line, or a grid that is not
/// all the ranks'. Needs no machine.
void require_acceptable(const Wanted& wanted);

/// For `rank` of the crew that `provenance` describes. Peers get the same problem. Throws InputError if
/// a planned one cannot fit.
Problems choose_problems(const Wanted& wanted, const Provenance& provenance, int rank);

}  // namespace tandem::acceptance
