#include "acceptance/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "acceptance/findings.hpp"

namespace tandem::acceptance {
namespace {

void flag_culprits(Roster& roster, const std::vector<Finding>& findings) {
  std::set<std::pair<std::string_view, std::string_view>> gpus;
  for (const Finding& finding : findings) {
    for (const Culprit& culprit : finding.culprits) {
      if (!culprit.host.empty()) roster.node(culprit.host).flagged = true;
      gpus.emplace(culprit.host, culprit.pci_id);
    }
  }
  for (GpuFigures& gpu : roster.gpus) gpu.flagged = gpus.contains({gpu.member.host, gpu.member.pci_id});
}

std::string count_criteria(const Assessment& assessment, Outcome outcome) {
  const auto count = std::ranges::count(assessment.findings, outcome, &Finding::outcome);
  return fmt::format("{} {} {}", count, count == 1 ? "criterion is" : "criteria are", name_of(outcome));
}

std::pair<Decision, std::string> decide(const Assessment& assessment, const Criteria& criteria, Scope scope) {
  const Outcome worst = std::ranges::max_element(assessment.findings, {}, &Finding::outcome)->outcome;
  if (worst == Outcome::Missed) {
    return {Decision::Rejected, count_criteria(assessment, worst) +
                                    (assessment.complete ? "." : ", and the test is incomplete.")};
  }
  if (!assessment.complete) return {Decision::Incomplete, "The test was not run to its end on every node."};
  if (worst == Outcome::NotMeasured) return {Decision::Incomplete, count_criteria(assessment, worst) + "."};
  if (scope == Scope::OwnNode)
    return {Decision::Healthy, "This is one node alone; xhpl report judges all nodes' files together."};
  if (criteria.has_contract_rate()) return {Decision::Accepted, "Every criterion is met."};
  return {Decision::Healthy, "Every criterion is met, but none of them is a contract rate."};
}

}  // namespace

Inquiry::Inquiry(std::string_view key, std::string name, std::string required, bool demanded)
    : finding_{.key = std::string(key), .name = std::move(name), .required = std::move(required)},
      demanded_(demanded) {}

Finding Inquiry::conclude(std::string measured) {
  finding_.measured = std::move(measured);
  finding_.outcome = lacking_.empty() ? Outcome::Met : Outcome::NotMeasured;
  if (misses() > 0) finding_.outcome = Outcome::Missed;
  std::ranges::move(lacking_, std::back_inserter(finding_.culprits));
  return std::move(finding_);
}

Finding Inquiry::conclude_with_nothing(std::string why) {
  Finding finding = conclude(std::move(why));
  if (finding.outcome == Outcome::Met)
    finding.outcome = demanded_ ? Outcome::NotMeasured : Outcome::NotApplicable;
  return finding;
}

Standard standard_of(std::vector<double> values) {
  std::ranges::sort(values);
  return {values.at(values.size() / 2), values.back(), std::ssize(values)};
}

Assessment assess(const Criteria& criteria, const Evidence& evidence, Scope scope) {
  Roster roster(evidence, scope);
  const std::vector<Part> parts = parts_of(evidence);

  Assessment assessment;
  judge_presence(criteria, evidence, roster, scope, assessment);
  judge_integrity(criteria, parts, roster, assessment);
  judge_rates(criteria, parts, roster, scope, assessment);
  if (scope == Scope::Machine) judge_network(criteria, evidence, roster, assessment);
  std::tie(assessment.decision, assessment.reason) = decide(assessment, criteria, scope);

  flag_culprits(roster, assessment.findings);
  assessment.nodes = std::move(roster.nodes);
  assessment.gpus = std::move(roster.gpus);
  return assessment;
}

}  // namespace tandem::acceptance
