// The rows of the table of criteria, for assess().
#pragma once

#include "acceptance/roster.hpp"

namespace tandem::acceptance {

/// Collects what speaks against one criterion.
class Inquiry {
 public:
  /// `demanded` says that the user asked for it, so that it must be measured.
  Inquiry(std::string_view key, std::string name, std::string required, bool demanded);

  void miss(Culprit culprit) { finding_.culprits.push_back(std::move(culprit)); }
  /// This part should have been measured, and was not.
  void lack(Culprit culprit) { lacking_.push_back(std::move(culprit)); }

  [[nodiscard]] Index misses() const { return std::ssize(finding_.culprits); }
  [[nodiscard]] bool lacks() const { return !lacking_.empty(); }

  Finding conclude(std::string measured);
  Finding conclude_with_nothing(std::string why);

 private:
  Finding finding_;
  std::vector<Culprit> lacking_;
  bool demanded_;
};

/// Whether all was run, on all that should be there.
void judge_presence(const Criteria& criteria, const Evidence& evidence, const Roster& roster, Scope scope,
                    Assessment& assessment);

/// Whether the solutions were right, and the GPUs without error or slowdown.
void judge_integrity(const Criteria& criteria, const std::vector<Part>& parts, const Roster& roster,
                     Assessment& assessment);

/// Whether it was fast enough. Also fills in the figures.
void judge_rates(const Criteria& criteria, const std::vector<Part>& parts, Roster& roster, Scope scope,
                 Assessment& assessment);
void judge_network(const Criteria& criteria, const Evidence& evidence, Roster& roster,
                   Assessment& assessment);

/// What a group of peers is measured against.
struct Standard {
  double median = 0;  ///< the higher one of two, so that of two peers the slower is behind by the whole gap
  double best = 0;
  Index peers = 0;
};

Standard standard_of(std::vector<double> values);

}  // namespace tandem::acceptance
