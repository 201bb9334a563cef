#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "acceptance/findings.hpp"
#include "formats/quantities.hpp"
#include "formats/spread.hpp"

namespace tandem::acceptance {
namespace {

/// A part that has a rate.
struct Entrant {
  Part part;
  Figure figure;
  std::string hardware;
  Standard standard;  ///< of the parts with its stage, hardware and problem
};
using Entrants = std::vector<Entrant>;

std::string show_rate(double gflops) {
  return gflops < 100 ? fmt::format("{:.4g} GFLOP/s", gflops) : fmt::format("{:.1f} GFLOP/s", gflops);
}

Figure figure_of(const Series& series) {
  auto rates = series.points | std::views::transform(&Point::gflops) | std::ranges::to<std::vector>();
  const Spread spread{spread_of(std::move(rates)).median, series.slowest, series.fastest};
  return {.value = spread.median,
          .spread = series.rated > 1 ? std::optional(spread.relative()) : std::nullopt,
          .n = series.first.n};
}

// Threads and libraries are left out, since a node that has the wrong ones is among those to be found.
std::string hardware_of(const Part& part) {
  const Member& leader = part.leader();
  return fmt::format("{}\n{}\n{}\n{}", name_of(part.stage), leader.gpu,
                     part.stage == Stage::Gpu ? "" : leader.cpu, part.series->first.ranks.size());
}

std::string peer_group_of(const Entrant& entrant) {
  const Solve& solve = entrant.part.series->first;
  return fmt::format("{}\n{} {} {} {}", entrant.hardware, solve.n, solve.nb, solve.p, solve.q);
}

Entrants enter(const std::vector<Part>& parts) {
  Entrants entrants;
  std::map<std::string, std::vector<std::size_t>> groups;
  for (const Part& part : parts) {
    if (part.series->rated == 0) continue;
    const Entrant& entrant = entrants.emplace_back(Entrant{part, figure_of(*part.series), hardware_of(part)});
    if (part.role() != Role::System) groups[peer_group_of(entrant)].push_back(entrants.size() - 1);
  }
  for (const auto& [key, group] : groups) {
    std::vector<double> rates;
    for (const std::size_t i : group) rates.push_back(entrants[i].figure.value);
    const Standard standard = standard_of(std::move(rates));
    for (const std::size_t i : group) {
      entrants[i].standard = standard;
      if (standard.peers > 1) entrants[i].figure.behind = 1 - entrants[i].figure.value / standard.median;
    }
  }
  // Culprits are then listed from the worst.
  std::ranges::stable_sort(entrants, std::greater(),
                           [](const Entrant& entrant) { return entrant.figure.behind.value_or(0); });
  return entrants;
}

void publish(const Entrants& entrants, Roster& roster, Assessment& assessment) {
  const auto slot = [&](const Part& part) -> std::optional<Figure>& {
    if (part.role() == Role::Gpu) return roster.gpu(part.leader()).rate;
    return part.role() == Role::Node ? roster.node(part.leader().host).rate : assessment.system;
  };
  for (const auto& [part, figure, hardware, standard] : entrants) {
    std::optional<Figure>& known = slot(part);
    if (part.stage != Stage::BurnIn && (!known || figure.value < known->value)) known = figure;
  }
  for (const auto& [part, figure, hardware, standard] : entrants) {
    if (!slot(part)) slot(part) = figure;  // a burn-in stands in for a stage that was not run
  }
}

// Returns the lowest rate of those parts, if there are any.
std::optional<double> hold_to(double least, Role role, const Entrants& entrants, Inquiry& inquiry) {
  std::optional<double> lowest;
  for (const Entrant& entrant : entrants) {
    if (entrant.part.role() != role) continue;
    const double rate = entrant.figure.value;
    lowest = std::min(lowest.value_or(rate), rate);
    if (rate < least)
      inquiry.miss(entrant.part.blame(fmt::format("{}, below {}", show_rate(rate), show_rate(least))));
  }
  return lowest;
}

Finding least_rate(std::string_view key, std::string name, double least, Role role, const Entrants& entrants,
                   const Roster& roster) {
  Inquiry inquiry(key, std::move(name), "at least " + show_rate(least), true);
  const std::optional<double> lowest = hold_to(least, role, entrants, inquiry);
  if (!lowest) return inquiry.conclude_with_nothing("no rate");
  for (const GpuFigures& gpu : roster.gpus) {
    if (role == Role::Gpu && !gpu.rate) inquiry.lack(blame_gpu(gpu.member, gpu.rank, "it has no rate"));
  }
  for (const NodeFigures& node : roster.nodes) {
    if (role == Role::Node && !node.rate) inquiry.lack(blame_node(node, "it has no rate"));
  }
  return inquiry.conclude((role == Role::System ? "" : "lowest ") + show_rate(*lowest));
}

Finding share_of_peak(double least, std::optional<double> peak, const Entrants& entrants) {
  Inquiry inquiry("min-rpeak-share", "Share of Rpeak",
                  fmt::format("at least {} of {}", show_percent(least), show_rate(peak.value_or(0))), true);
  if (!peak) return inquiry.conclude_with_nothing("no Rpeak was stated");
  const std::optional<double> lowest = hold_to(least * *peak, Role::System, entrants, inquiry);
  return lowest ? inquiry.conclude(show_percent(*lowest / *peak)) : inquiry.conclude_with_nothing("no rate");
}

Finding distance(std::string_view key, std::string_view noun, double Standard::* reference, double most,
                 bool demanded, const Entrants& entrants) {
  Inquiry inquiry(key, fmt::format("GPUs and nodes behind the {}", noun), "at most " + show_percent(most),
                  demanded);
  std::map<std::string_view, Index> with_hardware;
  std::map<Stage, Index> in_stage;
  for (const Entrant& entrant : entrants) {
    if (entrant.part.role() == Role::System) continue;
    ++with_hardware[entrant.hardware];
    ++in_stage[entrant.part.stage];
  }
  std::optional<double> furthest;
  for (const auto& [part, figure, hardware, standard] : entrants) {
    if (standard.peers > 1) {
      const double behind = 1 - figure.value / standard.*reference;
      furthest = std::max(furthest.value_or(0), behind);
      if (behind <= most) continue;
      inquiry.miss(part.blame(fmt::format("{}, {} behind the {} of {}", show_rate(figure.value),
                                          show_percent(behind), noun, show_rate(standard.*reference))));
    } else if (standard.peers == 1 && with_hardware[hardware] > 1) {
      inquiry.lack(part.blame("none of its peers solved the same problem"));
    } else if (standard.peers == 1 && demanded && in_stage[part.stage] > 1) {
      inquiry.lack(part.blame("no other has the same hardware"));
    }
  }
  return furthest ? inquiry.conclude("up to " + show_percent(furthest))
                  : inquiry.conclude_with_nothing("no peers");
}

Finding spread(double most, const Entrants& entrants) {
  Inquiry inquiry("max-spread", "Spread of repeats", "at most " + show_percent(most), true);
  std::optional<double> widest;
  for (const auto& [part, figure, hardware, standard] : entrants) {
    widest = std::max(widest, figure.spread);
    if (!figure.spread) {
      inquiry.lack(part.blame("it has only one rate"));
    } else if (*figure.spread > most) {
      inquiry.miss(part.blame(fmt::format("from {} to {}, a spread of {}", show_rate(part.series->slowest),
                                          show_rate(part.series->fastest), show_percent(figure.spread))));
    }
  }
  return widest ? inquiry.conclude("up to " + show_percent(widest))
                : inquiry.conclude_with_nothing("no repeats");
}

}  // namespace

void judge_rates(const Criteria& criteria, const std::vector<Part>& parts, Roster& roster, Scope scope,
                 Assessment& assessment) {
  const Entrants entrants = enter(parts);
  publish(entrants, roster, assessment);
  for (const Part& part : parts) {
    const Series& series = *part.series;
    if (part.stage != Stage::BurnIn) continue;
    assessment.burn_ins.push_back({part.blame("").host, series.seconds, series.solves, series.failed,
                                   series.failure_seconds, series.points});
  }

  std::vector<Finding>& findings = assessment.findings;
  const auto require = [&](std::string_view key, const char* name, std::optional<double> least, Role role) {
    if (least) findings.push_back(least_rate(key, name, *least, role, entrants, roster));
  };
  require("min-gpu-gflops", "Each GPU alone", criteria.min_gpu_gflops, Role::Gpu);
  require("min-node-gflops", "Each node alone", criteria.min_node_gflops, Role::Node);
  if (scope == Scope::Machine) {
    require("min-system-gflops", "The whole system", criteria.min_system_gflops, Role::System);
    if (criteria.min_rpeak_share)
      findings.push_back(share_of_peak(*criteria.min_rpeak_share, criteria.rpeak_gflops, entrants));
  }

  const auto compare = [&](std::string_view key, std::string_view noun, double Standard::* reference,
                           std::optional<double> asked, double usual) {
    const double most = asked.value_or(usual);
    if (most < kAnyDistance)
      findings.push_back(distance(key, noun, reference, most, asked && scope == Scope::Machine, entrants));
  };
  compare("max-behind-median", "median", &Standard::median, criteria.max_behind_median, kDefaultBehindMedian);
  compare("max-behind-best", "best", &Standard::best, criteria.max_behind_best, kAnyDistance);
  if (const double most = criteria.max_spread.value_or(kAnyDistance); most < kAnyDistance)
    findings.push_back(spread(most, entrants));
}

}  // namespace tandem::acceptance
