#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "acceptance/findings.hpp"
#include "formats/quantities.hpp"

namespace tandem::acceptance {
namespace {

void blame_failure(const Part& part, const Solve& failure, Inquiry& inquiry) {
  if (!failure.faults.empty()) {
    for (const Fault& fault : failure.faults) inquiry.miss(blame(part.run->opening, part.stage, fault));
    return;
  }
  inquiry.miss(part.blame(fmt::format(
      "{} of {} failed: {}{}", part.series->failed, show_count(part.series->solves, "solve"), failure.reason,
      failure.ranks.size() > 1 && !failure.checksums ? "; --locate-faults can name the rank" : "")));
}

Finding residuals(const std::vector<Part>& parts) {
  Inquiry inquiry("residuals", "Residuals", "every solve passes", false);
  Index solves = 0;
  Index passed = 0;
  for (const Part& part : parts) {
    const Series& series = *part.series;
    solves += series.solves;
    passed += series.solves - series.failed - series.skipped;
    if (series.failure) blame_failure(part, *series.failure, inquiry);
    if (series.skipped > 0) inquiry.lack(part.blame("skipped: " + series.skip_reason));
  }
  if (solves == 0) return inquiry.conclude_with_nothing("nothing was solved");
  return inquiry.conclude(fmt::format("{} of {} passed", passed, solves));
}

/// The solutions of one system by the same arithmetic.
class Ballot {
 public:
  void add(const std::string& digest, Index solves) {
    Support& support = support_[digest];
    ++support.first;
    support.second += solves;
    solves_ += solves;
  }

  [[nodiscard]] Index solves() const { return solves_; }

  /// The one that most parts found or, failing that, most solves. Empty after a tie.
  [[nodiscard]] std::string winner() const {
    const auto support = [](const auto& entry) { return entry.second; };
    const auto best = std::ranges::max_element(support_, {}, support);
    return std::ranges::count(support_, best->second, support) == 1 ? best->first : "";
  }

 private:
  using Support = std::pair<Index, Index>;
  std::map<std::string, Support> support_;
  Index solves_ = 0;
};

Finding same_bits(const std::vector<Part>& parts, Demand demand) {
  Inquiry inquiry("same-bits", "Solutions of peers and repeats", "equal bit for bit",
                  demand == Demand::Required);
  std::map<std::string, Ballot> ballots;
  for (const Part& part : parts) {
    for (const auto& [key, solves] : part.series->digests) ballots[key.first].add(key.second, solves);
  }
  std::map<std::string, std::string> winners;
  Index compared = 0;
  for (const auto& [arithmetic, ballot] : ballots) {
    winners[arithmetic] = ballot.winner();
    if (ballot.solves() > 1) compared += ballot.solves();
  }

  Index odd = 0;
  for (const Part& part : parts) {
    Index own = 0;
    bool tied = false;
    for (const auto& [key, solves] : part.series->digests) {
      if (key.second != winners.at(key.first)) own += solves;
      tied = tied || winners.at(key.first).empty();
    }
    if (own == 0) continue;
    odd += own;
    inquiry.miss(
        part.blame(tied ? "solutions of one system differ, and no majority shows which is right"
                        : fmt::format("{} passed the residual check, but differed from what the others found",
                                      show_count(own, "solution"))));
  }
  if (compared == 0) return inquiry.conclude_with_nothing("no two solves had the same arithmetic");
  return inquiry.conclude(fmt::format("{} of {} equal", compared - odd, compared));
}

// Nothing if the GPU does not tell, and an empty text if all is well.
using Complaint = std::optional<std::string>;

Complaint ecc_complaint(const Sensors& sensors) {
  if (!sensors.ecc_errors) return std::nullopt;
  return *sensors.ecc_errors == 0 ? "" : show_count(*sensors.ecc_errors, "new uncorrected ECC error");
}

Complaint slowdown_complaint(const Sensors& sensors) {
  if (sensors.thermal_slowdown.value_or(false))
    return "thermal slowdown" + (sensors.celsius ? fmt::format(", at up to {:.0f} C", *sensors.celsius) : "");
  if (sensors.hardware_slowdown.value_or(false)) return "hardware slowdown or power brake";
  return sensors.thermal_slowdown || sensors.hardware_slowdown ? Complaint("") : std::nullopt;
}

Finding sensors(std::string_view key, std::string name, Demand demand, const Roster& roster,
                Complaint (*complaint_of)(const Sensors&)) {
  Inquiry inquiry(key, std::move(name), "none", demand == Demand::Required);
  std::set<std::string_view> models_that_tell;
  Index read = 0;
  for (const GpuFigures& gpu : roster.gpus) {
    const Complaint complaint = complaint_of(gpu.sensors);
    if (!complaint) continue;
    ++read;
    models_that_tell.insert(gpu.member.gpu);
    if (!complaint->empty()) inquiry.miss(blame_gpu(gpu.member, gpu.rank, *complaint));
  }
  if (read == 0) return inquiry.conclude_with_nothing(roster.gpus.empty() ? "no GPUs" : "no GPU reports it");
  for (const GpuFigures& gpu : roster.gpus) {
    if (!complaint_of(gpu.sensors) &&
        (demand == Demand::Required || models_that_tell.contains(gpu.member.gpu)))
      inquiry.lack(blame_gpu(gpu.member, gpu.rank, "it does not report this, though other GPUs do"));
  }
  return inquiry.conclude(fmt::format("on {} of {}", inquiry.misses(), show_count(read, "GPU")));
}

}  // namespace

void judge_integrity(const Criteria& criteria, const std::vector<Part>& parts, const Roster& roster,
                     Assessment& assessment) {
  std::vector<Finding>& findings = assessment.findings;
  findings.push_back(residuals(parts));
  if (criteria.same_bits != Demand::Ignored) findings.push_back(same_bits(parts, criteria.same_bits));
  if (criteria.ecc != Demand::Ignored)
    findings.push_back(sensors("ecc", "New uncorrected ECC errors", criteria.ecc, roster, ecc_complaint));
  if (criteria.slowdown != Demand::Ignored) {
    findings.push_back(
        sensors("slowdown", "Thermal or hardware slowdown", criteria.slowdown, roster, slowdown_complaint));
  }
}

}  // namespace tandem::acceptance
