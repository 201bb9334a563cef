// What `xhpl tune` found, as a table, an HPL.dat and records of the results file.
#pragma once

#include "campaign/session.hpp"
#include "tuning/slices.hpp"

namespace tandem::tuning {

struct Row {
  Setting setting;
  std::string change;  ///< against the plan
  std::string basis;   ///< "model", "slices" or "whole runs"
  Standing standing;
};

struct Outcome {
  Objective objective;
  double budget_seconds = 0;
  double seconds = 0;
  std::optional<double> noise;
  int untried = 0;
  std::vector<Row> ranking;  ///< the choice first

  /// False if no setting is known to keep to the limit on power.
  [[nodiscard]] bool has_choice() const {
    const Standing& first = ranking.front().standing;
    return !objective.max_watts || (first.watts && !first.over_limit);
  }
};

std::vector<Row> ranking_of(const Search& search, const Space& space, const SlicedTrials& trials);

/// No line of it passes for a result.
std::string outcome_table(const Outcome& outcome);
std::string outcome_dat(const Outcome& outcome);

// docs/tuning.md defines the records.
std::string opening_record(const Provenance& provenance, const Problem& plan);
std::string trial_record(const Setting& setting, const MeteredResult& metered);
std::string tuning_record(const Outcome& outcome);

}  // namespace tandem::tuning
