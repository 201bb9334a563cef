// What an acceptance run is asked to do.
#pragma once

#include "acceptance/records.hpp"

namespace tandem::acceptance {

struct Settings {
  static constexpr int kUsualRepeats = 3;  ///< the fewest whose median shrugs off one disturbance

  Criteria criteria;
  std::optional<std::vector<Stage>> stages;
  double soak_seconds = 300;
  double burn_in_seconds = 0;
  std::optional<double> solve_seconds;  ///< what a planned solve may take
  std::optional<int> repeats;

  std::string one_of;         ///< as in Opening
  bool across_nodes = false;  ///< this is the run that those leave their other stages to

  /// For all stages but the network's and the burn-in.
  [[nodiscard]] int repeats_of(Stage stage) const;

  /// `solve_seconds`, or else what keeps a short burn-in from being one long solve, if no rate is at stake.
  [[nodiscard]] std::optional<double> time_for_a_solve() const;
};

struct Agenda {
  std::vector<Stage> stages;  ///< in the order in which they run
  std::vector<Stage> deferred;
  std::vector<std::string> notices;
};

/// Throws InputError for settings that contradict each other.
void require_consistent(const Settings& settings);

/// The stages that were asked for, less those that this job gives nothing to test.
Agenda agenda_of(const Settings& settings, bool on_gpu, Index nodes);

/// The first of `names` that is in the list `hosts`, whole or without its domain. Throws InputError if none
/// is.
std::string listed_name(const std::string& hosts, const std::vector<std::string>& names);

}  // namespace tandem::acceptance
