#include <fmt/format.h>

#include "formats/quantities.hpp"
#include "report/pieces.hpp"
#include "report/sections.hpp"

namespace tandem::report {
namespace {

// With the word beside every number, none can be copied out as a result.
std::string show_estimate(const std::string& figure) { return figure.empty() ? "" : "est. " + figure; }

Table table_of_estimates(const Tuning& tuning) {
  return table_of(
      "Settings, best first",
      {{"Change from the plan"},
       figures("Estimated rate"),
       figures("Estimated W"),
       figures("N"),
       figures("NB"),
       figures("P × Q"),
       figures("Trials"),
       {"From"},
       {"Note"}},
      tuning.ranking, [](const Estimate& each) {
        return Row{{each.change, show_estimate(show_rate(each.gflops)), show_estimate(grouped(each.watts)),
                    each.setting.n(), each.setting.nb(), each.setting.grid(), grouped(each.trials),
                    each.basis, each.over_limit ? "over the power limit" : ""}};
      });
}

Chart chart_of_estimates(const Tuning& tuning) {
  if (tuning.ranking.size() < 2) return {};
  const RateUnit unit(tuning.ranking.front().gflops.value_or(0));
  Chart chart{.title = "Estimated rate, " + unit.name,
              .x_title = "Place in the ranking",
              .series = {{"estimated from trials"}, {"estimated by the model alone", Mark::FaintDots}}};
  for (const Estimate& each : tuning.ranking) {
    chart.series[each.trials > 0 ? 0 : 1].points.push_back(
        {static_cast<double>(chart.x_names.size()), each.gflops.value_or(kNoValue) / unit.gflops});
    chart.x_names.push_back(std::to_string(chart.x_names.size() + 1));
  }
  return chart;
}

void describe_search(Section& section, const Run& run) {
  const std::string trials = counted(run.trials, "trial");
  if (!run.tuning) {
    section.blocks.emplace_back(Paragraph{
        fmt::format("The search in {} ended after {}, without a ranking.", run.file, trials), Tone::Warning});
    return;
  }
  const Tuning& tuning = *run.tuning;
  section.blocks.insert(
      section.blocks.end(),
      {Facts{{{"File", run.file},
              {"Objective",
               tuning.objective + (tuning.max_watts ? ", within " + grouped(tuning.max_watts) + " W" : "")},
              {"Search", fmt::format("{} in {}, of a budget of {}", trials, show_duration(tuning.seconds),
                                     show_duration(tuning.budget_seconds))},
              {"Noise of a trial", show_percent(tuning.noise)},
              {"Not tried", tuning.untried > 0 ? counted(tuning.untried, "setting") : ""},
              {"Options to run with", tuning.options}}},
       table_of_estimates(tuning), Charts{{chart_of_estimates(tuning)}},
       Listing{"The best HPL.dat", tuning.hpl_dat}});
  if (tuning.hpl_dat.empty())
    section.blocks.emplace_back(Paragraph{"No setting kept within the power limit.", Tone::Warning});
}

}  // namespace

void add_tuning(Document& document, const Results& results) {
  constexpr Index kMostSearches = 4;
  Section section{
      "Tuning",
      {Paragraph{"These rates are estimates, and not HPL results. Run the best HPL.dat to get one.",
                 Tone::Warning}},
      true};
  Index searches = 0;
  for (const Run& run : results.runs) {
    if (run.is_tuning() && ++searches <= kMostSearches) describe_search(section, run);
  }
  if (searches > kMostSearches)
    section.blocks.emplace_back(
        Paragraph{counted(searches - kMostSearches, "more tuning run") + " not shown."});
  if (searches > 0) document.sections.push_back(std::move(section));
}

}  // namespace tandem::report
