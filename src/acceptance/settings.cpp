#include "acceptance/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acceptance/host_list.hpp"
#include "campaign/choices.hpp"
#include "formats/input_error.hpp"

namespace tandem::acceptance {
namespace {

bool asks_for(const Settings& settings, Stage stage) {
  if (settings.stages) return std::ranges::contains(*settings.stages, stage);
  return stage != Stage::BurnIn || settings.burn_in_seconds > 0;
}

// Empty if the stage has something to test.
std::string_view obstacle(Stage stage, bool on_gpu, Index nodes) {
  if (stage == Stage::Gpu && !on_gpu) return "no GPUs are used";
  if (stage == Stage::Network && nodes == 1) return "there is only one node";
  return "";
}

}  // namespace

int Settings::repeats_of(Stage stage) const {
  // The whole system's solve is the long one.
  const bool needs_spread = criteria.max_spread.value_or(kAnyDistance) < kAnyDistance;
  return repeats.value_or(stage == Stage::System && !needs_spread ? 1 : kUsualRepeats);
}

std::optional<double> Settings::time_for_a_solve() const {
  const bool only_burns = asks_for(*this, Stage::BurnIn) && !asks_for(*this, Stage::System);
  const bool is_short = only_burns && !criteria.has_contract_rate() && burn_in_seconds < Goal::kUsualSeconds;
  return !solve_seconds && is_short ? burn_in_seconds : solve_seconds;
}

void require_consistent(const Settings& settings) {
  const Criteria& criteria = settings.criteria;
  if (criteria.min_rpeak_share.has_value() != criteria.rpeak_gflops.has_value())
    throw InputError("rpeak-gflops and min-rpeak-share make one criterion; give both or neither");
  if (asks_for(settings, Stage::BurnIn) && settings.burn_in_seconds == 0)
    throw InputError("the burn-in stage needs a time, as in --duration 3h");
  if (!asks_for(settings, Stage::BurnIn) && settings.burn_in_seconds > 0)
    throw InputError(
        "a duration is given, but burn-in is not among the stages; add it, or drop the duration");
}

Agenda agenda_of(const Settings& settings, bool on_gpu, Index nodes) {
  const bool alone = !settings.one_of.empty();
  if (alone && nodes > 1)
    throw InputError(fmt::format("--one-of is for a run on one node, and this one has {}", nodes));
  if (alone) nodes = std::ssize(expand_hosts(settings.one_of));

  Agenda agenda;
  for (const Stage stage : {Stage::Gpu, Stage::Node, Stage::Network, Stage::System, Stage::BurnIn}) {
    const bool spans_nodes = stage == Stage::Network || stage == Stage::System;
    const bool is_elsewhere = spans_nodes ? alone : settings.across_nodes;
    std::string_view why = obstacle(stage, on_gpu, nodes);
    if (!asks_for(settings, stage)) why = settings.stages ? "it was not chosen" : "no --duration was given";
    if (why.empty()) {
      (is_elsewhere ? agenda.deferred : agenda.stages).push_back(stage);
    } else {
      agenda.notices.push_back(fmt::format("There is no {} stage, since {}.", name_of(stage), why));
    }
  }
  return agenda;
}

std::string listed_name(const std::string& hosts, const std::vector<std::string>& names) {
  const std::vector<std::string> listed = expand_hosts(hosts);
  for (const std::string& name : names) {
    for (const std::string& form : {name, name.substr(0, name.find('.'))}) {
      if (std::ranges::contains(listed, form)) return form;
    }
  }
  throw InputError(fmt::format("this node, {}, is not among the hosts of --one-of", names.back()));
}

}  // namespace tandem::acceptance
