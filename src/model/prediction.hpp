// How long a solve will take. docs/model.md has the method and its assumptions.
#pragma once

#include "lu/layout.hpp"
#include "model/figures.hpp"
#include "tandem/hardware.hpp"

namespace tandem::model {

/// Seconds, which add up to the whole: what hides behind the update counts nowhere.
struct Prediction {
  double update = 0;         ///< DGEMM, row swaps and the solves for U, and any wait for the cores' share
  double panel = 0;          ///< what the panels take from the update, and the waits for them
  double communication = 0;  ///< waits for other ranks' messages
  double streaming = 0;      ///< waits for the link between GPU and host
  double back_solve = 0;

  [[nodiscard]] double seconds() const { return update + panel + communication + streaming + back_solve; }
};

/// As the solver would lay it out on such a rank, with room for the cores to take `cpu_share`.
Layout layout_of(const Problem& problem, Position position, const Sharing& sharing, const Figures& figures,
                 double cpu_share = 0);

/// For a problem that the Solver accepts, with every rank like `figures`. Pure, and linear in the number
/// of steps. Throws std::invalid_argument if the grid needs a network that the figures lack.
/// `stop_at_column` is Request's.
Prediction predict(const Problem& problem, const Sharing& sharing, const Figures& figures,
                   std::optional<Index> stop_at_column = std::nullopt);

}  // namespace tandem::model
