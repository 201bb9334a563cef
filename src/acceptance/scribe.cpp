#include "acceptance/scribe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acceptance/results.hpp"
#include "acceptance/roster.hpp"
#include "acceptance/summary.hpp"
#include "campaign/header.hpp"
#include "campaign/power.hpp"
#include "engine/event.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "formats/results_file.hpp"

namespace tandem::acceptance {
namespace {

constexpr Index kFailuresLogged = 10;       // in one round
constexpr double kSecondsBetweenSyncs = 1;  // so that tiny solves do not wait for the disk

std::string span_of(const std::vector<double>& values, int digits) {
  const auto [low, high] = std::ranges::minmax(values);
  if (values.size() == 1) return fmt::format("{:.{}f}", low, digits);
  return fmt::format("{0:.{2}f} to {1:.{2}f}", low, high, digits);
}

std::string describe_links(const Round& round) {
  std::vector<double> rates(round.links.size());
  std::ranges::transform(round.links, rates.begin(), &Link::gb_per_s);
  return fmt::format("{}, {} GB/s", show_count(std::ssize(rates), "pair"), span_of(rates, 3));
}

std::string describe_opening(const Opening& opening, const std::string& results) {
  std::string text;
  for (const InputFile& config : opening.configs) text += labelled_line("Config", config.path);
  text += labelled_line("Stages", list_stages(opening.stages)) + labelled_line("Results", results);
  std::string_view last;
  for (const Member& member : opening.members) {
    if (!member.left_out.empty() && std::exchange(last, member.host) != member.host)
      text += labelled_line("Left out", fmt::format("{}: {}", member.host, member.left_out));
  }
  return text;
}

}  // namespace

Scribe::Scribe(OutputFile results, const Provenance& provenance, const std::optional<Sweep>& system,
               const Opening& opening)
    : results_(std::move(results)), inventory_(provenance.ranks) {
  evidence_.add(opening);
  const bool has_tests =
      std::ranges::any_of(opening.stages, [](Stage stage) { return stage >= Stage::System; });
  results_.write(opening_lines(provenance, has_tests ? system : std::nullopt, opening));
  results_.sync();
  if (system) log_.write(run_header(provenance, *system));
  log_.write(describe_opening(opening, results_.name()));
  if (has_tests) log_.write(parameter_echo(system.value()));
}

void Scribe::begin_stage(Stage stage) { stage_ = {.stage = stage}; }

void Scribe::begin_test(const Problem& problem) {
  progress_.emplace(ProgressStyle::Lines, title(), problem.n);
}

void Scribe::advance(double fraction, double seconds) {
  fraction_ = fraction;
  log_.write(progress_.value().advance(fraction, seconds));
}

void Scribe::end_test(const TestRecord& test) {
  fraction_ = 0;
  tests_.add(test.verdict);
  results_.write(line_of(test, stage_.stage));
  if (test.result) log_.write(result_header() + result_block(test.problem, *test.result, test.verdict));
  for (const std::string& remark : describe_telemetry(test, inventory_)) log_.write(added_line(remark));
}

void Scribe::add(const Round& round) {
  results_.write(line_of(round));
  if (now() - synced_ > kSecondsBetweenSyncs) {
    results_.sync();
    synced_ = now();
  }
  evidence_.add(round);
  log_.write(round.stage == Stage::Network ? added_line(fmt::format("{}: {}", title(), describe_links(round)))
                                           : describe_solves(round));
  ++stage_.rounds;
}

void Scribe::end_stage() {
  results_.write(line_of(stage_));
  evidence_.add(stage_);
}

bool Scribe::finish() {
  evidence_.end_run();
  const Assessment assessment = judge();
  results_.write(line_of(assessment) + end_record(tests_, std::chrono::system_clock::now()));
  if (tests_.total() > 0) log_.write(tandem::summary(tests_, true));
  conclude(assessment);
  return assessment.passes();
}

void Scribe::interrupt(std::string_view signal) {
  if (evidence_.runs().front().ended) return;
  results_.write(interrupted_record(signal, tests_.total(), fraction_, std::chrono::system_clock::now()));
  log_.write(added_line(fmt::format("Stopped by {} in the {} stage", signal, name_of(stage_.stage))));
  conclude(judge());
}

std::string Scribe::title() const {
  return fmt::format("Stage {}, round {}", name_of(stage_.stage), stage_.rounds + 1);
}

std::string Scribe::describe_solves(const Round& round) const {
  std::vector<double> rates;
  std::string failures;
  Index failed = 0;
  for (const Solve& solve : round.solves) {
    if (solve.verdict == Verdict::Passed) {
      rates.push_back(solve.gflops);
    } else if (++failed <= kFailuresLogged) {
      const Opening& opening = evidence_.runs().front().opening;
      const Culprit culprit = solve.faults.empty() ? blame(opening, solve.ranks, solve.reason)
                                                   : blame(opening, round.stage, solve.faults.front());
      failures += added_line(fmt::format("  {}: {}", identify(culprit), culprit.problem));
    }
  }
  const Solve& first = round.solves.front();
  return added_line(fmt::format("{}{} at {}: N = {}, {} x {}, {} of {} passed{}", title(),
                                round.soak ? " (soak)" : "", show_duration(round.seconds), first.n, first.p,
                                first.q, rates.size(), round.solves.size(),
                                rates.empty() ? "" : ", " + span_of(rates, 1) + " GFLOP/s")) +
         failures;
}

Assessment Scribe::judge() const {
  const bool alone = !evidence_.runs().front().opening.one_of.empty();
  return assess(evidence_.criteria(), evidence_, alone ? Scope::OwnNode : Scope::Machine);
}

void Scribe::conclude(const Assessment& assessment) {
  results_.close();
  log_.write('\n' + summary(assessment) + labelled_line("Results", results_.name()));
}

}  // namespace tandem::acceptance
