#include "tuning/outcome.hpp"

#include <fmt/core.h>

#include "campaign/header.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "formats/results_json.hpp"
#include "tuning/parameters.hpp"

namespace tandem::tuning {
namespace {

Json setting_fields(const Setting& setting) {
  Json fields = parameter_fields(setting.problem);
  fields["threads"] = or_null(setting.crew.threads);
  fields["threads_per_core"] = or_null(setting.crew.threads_per_core);
  fields["cpu_share"] = or_null(setting.cpu_share);
  return fields;
}

Json row_fields(const Row& row) {
  Json fields = setting_fields(row.setting);
  fields.update(Json{{"change", row.change},
                     {"basis", row.basis},
                     {"trials", row.standing.trials},
                     {"estimated_gflops", real_json(row.standing.gflops)},
                     {"estimated_watts", or_null(row.standing.watts)},
                     {"over_limit", row.standing.over_limit}});
  return fields;
}

std::string table_line(const Outcome& outcome, std::string_view rank, std::string_view rate,
                       std::string_view watts, std::string_view per_watt, std::string_view basis,
                       std::string_view trials, std::string_view change) {
  const std::string power =
      outcome.objective.needs_power() ? fmt::format(" {:>9} {:>9}", watts, per_watt) : "";
  return added_line(
      fmt::format("{:>4} {:>13}{}  {:<10} {:>6}  {}", rank, rate, power, basis, trials, change));
}

std::string describe_choice(const Outcome& outcome) {
  const Row& first = outcome.ranking.front();
  if (!outcome.has_choice()) {
    return labelled_line("Choice", fmt::format("none, since no setting was seen to stay within {:g} W",
                                               outcome.objective.max_watts.value()));
  }
  const Problem& problem = first.setting.problem;
  const std::string options = first.setting.options();
  return labelled_line("Choice", fmt::format("{} (N = {}, NB = {}, {} x {})", first.change, problem.n,
                                             problem.nb, problem.grid.p, problem.grid.q)) +
         (options.empty() ? "" : labelled_line("Run with", options));
}

}  // namespace

std::vector<Row> ranking_of(const Search& search, const Space& space, const SlicedTrials& trials) {
  std::vector<Row> rows;
  for (const Standing& standing : search.standings()) {
    const char* timed = trials.is_whole(standing.level) ? "whole runs" : "slices";
    rows.push_back({space.setting(standing.choice), space.describe(standing.choice),
                    standing.trials == 0 ? "model" : timed, standing});
  }
  return rows;
}

std::string outcome_table(const Outcome& outcome) {
  std::string text = "\nEvery figure marked ~ is an estimate. Only a run of the file gives a result.\n";
  text += table_line(outcome, "Rank", "GFLOP/s", "watts", "per watt", "Basis", "Trials", "Setting");
  int rank = 0;
  for (const Row& row : outcome.ranking) {
    const Standing& standing = row.standing;
    const std::optional<double> watts = standing.watts;
    text += table_line(outcome, std::to_string(++rank), fmt::format("~{:.1f}", standing.gflops),
                       watts ? fmt::format("~{:.0f}", *watts) : "-",
                       watts ? fmt::format("~{:.2f}", standing.gflops / *watts) : "-", row.basis,
                       std::to_string(standing.trials),
                       row.change + (standing.over_limit ? " (over the limit)" : ""));
  }
  text += '\n';
  if (outcome.noise) {
    text += labelled_line(
        "Noise",
        fmt::format(
            "{:.1f}% from trial to trial; a setting takes rank 1 only if its gain stands out from that",
            100 * *outcome.noise));
  }
  if (outcome.ranking.front().standing.trials == 0) {
    text +=
        labelled_line("Notice", "there was no time for a trial, so this is the plan alone; raise --budget");
  } else if (outcome.untried > 0) {
    text += labelled_line("Notice", fmt::format("{} not tried; a larger --budget reaches further",
                                                show_count(outcome.untried, "nearby setting")));
  }
  return text + describe_choice(outcome) +
         labelled_line("Took", fmt::format("{} of {}", show_duration(outcome.seconds),
                                           show_duration(outcome.budget_seconds)));
}

std::string outcome_dat(const Outcome& outcome) {
  const Row& first = outcome.ranking.front();
  const std::string options = first.setting.options();
  return format_hpl_dat(
      {.sweep = sweep_of(first.setting.problem)},
      "Tuned by Tandem HPL" + (options.empty() ? "" : "; run it with " + options),
      fmt::format("Estimated {:.1f} GFLOP/s; basis: {}", first.standing.gflops, first.basis));
}

std::string opening_record(const Provenance& provenance, const Problem& plan) {
  return record_line("run", run_fields("tune", provenance, sweep_of(plan)));
}

std::string trial_record(const Setting& setting, const MeteredResult& metered) {
  const Result& result = metered.result;
  Json telemetry = test_fields(
      {.problem = setting.problem, .result = result, .telemetry = metered.telemetry})["telemetry"];
  if (telemetry.is_object()) telemetry.erase("gflops_per_watt");  // a slice has no rate
  Json fields = setting_fields(setting);
  fields.update(Json{{"whole", result.status != Status::Sliced},
                     {"columns", result.columns},
                     {"seconds", real_json(result.seconds)},
                     {"residual", result.check ? real_json(result.check->residual) : Json()},
                     {"telemetry", telemetry}});
  return record_line("trial", fields);
}

std::string tuning_record(const Outcome& outcome) {
  Json ranking = Json::array();
  for (const Row& row : outcome.ranking) ranking.push_back(row_fields(row));
  return record_line("tuning",
                     {{"objective", outcome.objective.efficiency ? "efficiency" : "speed"},
                      {"max_watts", or_null(outcome.objective.max_watts)},
                      {"budget_seconds", outcome.budget_seconds},
                      {"seconds", outcome.seconds},
                      {"noise", or_null(outcome.noise)},
                      {"untried", outcome.untried},
                      {"hpl_dat", outcome.has_choice() ? Json(outcome_dat(outcome)) : Json()},
                      {"options", outcome.has_choice() ? outcome.ranking.front().setting.options() : ""},
                      {"ranking", ranking}});
}

}  // namespace tandem::tuning
