#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "acceptance/findings.hpp"
#include "acceptance/summary.hpp"
#include "formats/quantities.hpp"

namespace tandem::acceptance {
namespace {

// Empty for a run that did all that it set out to.
std::string shortcoming(const RunEvidence& run) {
  for (const Stage stage : run.opening.stages) {
    const auto index = static_cast<int>(stage);
    if (!run.finished.at(index)) {
      if (run.rounds.at(index) == 0)
        return fmt::format("the run was cut short with no result of the {} stage", name_of(stage));
      return fmt::format("the run was cut short in the {} stage, after {}", name_of(stage),
                         show_count(run.rounds.at(index), "round"));
    }
  }
  if (run.opening.stages.empty()) return "none of the stages could be run";
  return run.ended ? "" : "the run was cut short before its verdict";
}

/// What runs set out to do.
struct Programme {
  std::set<Stage> stages;
  double burn_in_seconds = 0;

  void add(const std::vector<Stage>& more, double seconds) {
    stages.insert(more.begin(), more.end());
    if (std::ranges::contains(more, Stage::BurnIn)) burn_in_seconds = std::max(burn_in_seconds, seconds);
  }
};

// Where a test is split into a run for each node and one across them, each node must have had all of it.
// Otherwise a system solve on some of the nodes, or a brief second test of one, would stand for the whole.
void find_gaps(const Evidence& evidence, const std::set<Stage>& begun, Inquiry& inquiry) {
  Programme whole;
  std::map<std::string_view, Programme> had;
  std::map<std::string_view, const Member*> hosts;
  for (const RunEvidence& run : evidence.runs()) {
    const Opening& opening = run.opening;
    for (const Member& member : opening.members)
      had[member.host].add(opening.stages, opening.burn_in_seconds);
    if (opening.one_of.empty() && opening.deferred.empty()) continue;
    // A burn-in that was cut short is no measure for the others, and keeps the test from passing anyway.
    whole.add(opening.stages, run.ended ? opening.burn_in_seconds : 0);
    whole.add(opening.deferred, opening.burn_in_seconds);
    for (const Member& member : opening.members) {
      if (member.left_out.empty()) hosts.try_emplace(member.host, &member);
    }
  }
  for (const auto& [host, member] : hosts) {
    const Programme& own = had.at(host);
    const auto lack = [&, &first = *member](std::string problem) {
      inquiry.lack({.host = first.host, .serial = first.host_serial, .problem = std::move(problem)});
    };
    for (const Stage stage : whole.stages) {
      const bool applies = stage != Stage::Gpu || !member->gpu.empty();
      if (applies && begun.contains(stage) && !own.stages.contains(stage))
        lack(fmt::format("it had no part in the {} stage", name_of(stage)));
    }
    if (own.stages.contains(Stage::BurnIn) && own.burn_in_seconds < whole.burn_in_seconds) {
      lack(fmt::format("its burn-in was set to {}, not {}", show_duration(own.burn_in_seconds),
                       show_duration(whole.burn_in_seconds)));
    }
  }
}

Finding completion(const Evidence& evidence, Scope scope) {
  std::set<Stage> begun;
  std::set<Stage> wanted;
  for (const RunEvidence& run : evidence.runs()) {
    begun.insert(run.opening.stages.begin(), run.opening.stages.end());
    if (scope == Scope::Machine) wanted.insert(run.opening.deferred.begin(), run.opening.deferred.end());
  }
  wanted.insert(begun.begin(), begun.end());
  Inquiry inquiry("complete", "Stages", list_stages({wanted.begin(), wanted.end()}), true);
  for (const Stage stage : wanted) {
    if (!begun.contains(stage))
      inquiry.lack({.problem = fmt::format("no file has the {} stage", name_of(stage))});
  }

  Index whole = 0;
  for (const RunEvidence& run : evidence.runs()) {
    std::string problem = shortcoming(run);
    const Member& first = run.opening.members.front();
    if (problem.empty()) {
      ++whole;
    } else if (run.opening.one_of.empty()) {
      inquiry.lack({.problem = std::move(problem)});
    } else {
      inquiry.lack({.host = first.host, .serial = first.host_serial, .problem = std::move(problem)});
    }
  }
  if (scope == Scope::Machine) find_gaps(evidence, begun, inquiry);
  const Index runs = std::ssize(evidence.runs());
  for (const std::string& loss : evidence.losses()) inquiry.lack({.problem = loss});
  if (runs == 0) return inquiry.conclude_with_nothing("no results");
  if (!evidence.losses().empty()) return inquiry.conclude("results are lost");
  if (wanted != begun) return inquiry.conclude("not all were run");
  if (whole == runs && inquiry.lacks()) return inquiry.conclude("not on every node");
  if (runs == 1) return inquiry.conclude(whole == 1 ? "complete" : "incomplete");
  return inquiry.conclude(fmt::format("{} of {} runs complete", whole, runs));
}

Index nodes_present(const Roster& roster) {
  return std::ranges::count_if(roster.nodes, [](const NodeFigures& node) { return node.absence.empty(); });
}

Finding attendance(const Roster& roster) {
  Inquiry inquiry("present", "Nodes", "all there, with their GPUs", true);
  const std::vector<std::string> missing = find_missing_gpus(roster.stocks);
  for (std::size_t i = 0; i < roster.nodes.size(); ++i) {
    const NodeFigures& node = roster.nodes[i];
    if (node.absence == kAbsent) {
      inquiry.lack(blame_node(node, node.absence));
    } else if (!node.absence.empty()) {
      inquiry.miss(blame_node(node, "left out: " + node.absence));
    } else if (!missing[i].empty()) {
      inquiry.miss(blame_node(node, missing[i]));
    }
  }
  if (roster.nodes.empty()) return inquiry.conclude_with_nothing("none");
  return inquiry.conclude(fmt::format("{} of {} took part", nodes_present(roster), roster.nodes.size()));
}

Finding count(std::string_view key, std::string_view noun, double expected, Index found,
              std::vector<Culprit> suspects) {
  Inquiry inquiry(key, fmt::format("Number of {}s", noun), fmt::format("{:.0f}", expected), true);
  if (static_cast<double>(found) != expected) {
    inquiry.miss({.problem = fmt::format("{} took part, not {:.0f}", show_count(found, noun), expected)});
    for (Culprit& suspect : suspects) inquiry.miss(std::move(suspect));
  }
  return inquiry.conclude(std::to_string(found));
}

std::vector<Culprit> nodes_with_fewer_gpus(const Roster& roster) {
  Index most = 0;
  for (const NodeFigures& node : roster.nodes) most = std::max(most, node.gpus);
  std::vector<Culprit> culprits;
  for (const NodeFigures& node : roster.nodes) {
    if (node.absence.empty() && node.gpus < most)
      culprits.push_back(blame_node(node, fmt::format("it used {}, and others {}", node.gpus, most)));
  }
  return culprits;
}

}  // namespace

void judge_presence(const Criteria& criteria, const Evidence& evidence, const Roster& roster, Scope scope,
                    Assessment& assessment) {
  std::vector<Finding>& findings = assessment.findings;
  assessment.complete = findings.emplace_back(completion(evidence, scope)).outcome == Outcome::Met &&
                        !std::ranges::contains(roster.nodes, kAbsent, &NodeFigures::absence);
  findings.push_back(attendance(roster));
  if (scope == Scope::OwnNode) return;
  if (criteria.nodes) findings.push_back(count("nodes", "node", *criteria.nodes, nodes_present(roster), {}));
  if (criteria.gpus) {
    findings.push_back(
        count("gpus", "GPU", *criteria.gpus, std::ssize(roster.gpus), nodes_with_fewer_gpus(roster)));
  }
}

}  // namespace tandem::acceptance
