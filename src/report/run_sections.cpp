#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/emulation_mark.hpp"
#include "formats/quantities.hpp"
#include "report/pieces.hpp"
#include "report/sections.hpp"

namespace tandem::report {
namespace {

std::string show_tally(const Tally& tally) {
  if (tally.passed > 0 && tally.passed == tally.total())
    return counted(tally.passed, "test") + " passed the residual check.";
  std::vector<std::string> parts;
  for (const auto& [count, word] :
       {std::pair(tally.passed, "passed"), std::pair(tally.unchecked, "ran with the check off"),
        std::pair(tally.failed, "failed"), std::pair(tally.skipped, "skipped")}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", grouped(count), word));
  }
  if (parts.empty()) return "No test was run to its end.";
  return fmt::format("{}: {}.", counted(tally.total(), "test"), fmt::join(parts, ", "));
}

std::string show_shortfall(const Run& run) {
  const std::string planned = run.planned_tests
                                  ? grouped(run.tally.total()) + " of " + counted(*run.planned_tests, "test")
                                  : counted(run.trials, "trial");
  if (run.ended) return fmt::format("{} has only {}.", run.file, planned);
  return fmt::format("The run in {} was {} after {}.", run.file,
                     run.signal.empty() ? "cut short" : "stopped by " + run.signal, planned);
}

Banner banner_of(const Results& results) {
  Tally tally;
  Index failed_trials = 0;
  std::vector<const Run*> incomplete;
  for (const Run& run : results.runs) {
    for (const Test& test : run.tests) tally.add(test.verdict);
    failed_trials += run.failed_trials;
    if (!run.is_complete()) incomplete.push_back(&run);
  }
  const bool complete = incomplete.empty() && results.losses.empty();
  const bool tuning_only = std::ranges::all_of(results.runs, &Run::is_tuning);
  Banner banner{"Passed", Tone::Good};
  if (tally.unchecked > 0) banner = {"Not checked", Tone::Warning};
  if (tally.total() == 0) banner = {tuning_only ? "Estimates only" : "No result", Tone::Plain};
  if (!complete || tally.skipped > 0) banner = {"Incomplete", Tone::Warning};
  if (tally.failed + failed_trials > 0) banner = {complete ? "Failed" : "Failed, and incomplete", Tone::Bad};
  banner.sentences = {tuning_only ? "A search for the best settings gives no HPL result."
                                  : show_tally(tally)};
  if (failed_trials > 0)
    banner.sentences.push_back(counted(failed_trials, "trial") + " failed the residual check.");
  if (incomplete.empty() && !complete) banner.sentences.push_back(results.losses.front() + ".");
  if (!incomplete.empty()) banner.sentences.push_back(show_shortfall(*incomplete.front()));
  if (incomplete.size() > 1)
    banner.sentences.push_back(
        fmt::format("In all, {} runs are incomplete.", grouped(std::ssize(incomplete))));
  if (results.has_emulation()) {
    const bool partly = std::ranges::contains(results.runs, 0, &Run::moduli);
    banner.word += partly ? ", partly with emulated FP64" : ", with emulated FP64";
    banner.sentences.push_back(fmt::format("Emulated results are {}.", kNotForTop500));
  }
  return banner;
}

bool has_one_test(const Results& results) {
  return results.runs.size() == 1 && results.runs.front().tests.size() == 1;
}

// The test that the nodes' figures and the choice of watts come from.
const std::optional<CloseUp>& leading_test(const Results& results) {
  return results.best ? results.best : results.best_emulated;
}

void add_run_figures(Document& document, const Results& results, const CloseUp& view) {
  const Test& best = view.test;
  const std::string label = marked(has_one_test(results) ? "Rate" : "Fastest test", best.setting);
  document.figures.push_back(
      {label + (best.residual ? "" : ", not checked"), show_rate(best.gflops), show_problem(best.setting)});
  if (best.setting.is_emulated())
    document.figures.back().note +=
        fmt::format("; {} of the flops emulated", show_percent(best.emulated_share));
  const std::string kind = best.setting.is_emulated() ? ", emulated" : "";
  document.figures.push_back({"Time" + kind, show_number(best.seconds) + " s", "to factor and solve"});
  if (best.residual) {
    const Measured threshold = view.threshold;
    document.figures.push_back({"Residual" + kind, show_residual(best.residual),
                                threshold ? fmt::format("passes below {}", *threshold) : ""});
  }
  add_efficiency(document, best);
}

void add_failures(Document& document, const Results& results) {
  std::vector<const Test*> tests;
  for (const Verdict verdict : {Verdict::Failed, Verdict::Skipped}) {
    for (const Run& run : results.runs) {
      for (const Test& test : run.tests) {
        if (test.verdict == verdict) tests.push_back(&test);
      }
    }
  }
  if (!tests.empty())
    document.sections.push_back({"Tests that did not pass", {table_of_tests("", tests)}, true});
}

struct Node {
  std::string host;
  Index ranks = 0;
  Measured dgemm_gflops;  ///< of its slowest rank
  Measured busy;
  acceptance::Sensors sensors;
  std::vector<std::string> troubles;
};

std::vector<Node> nodes_of(const Results& results) {
  std::map<std::string, Node> hosts;
  for (const Run& run : results.runs) {
    for (const Launch& launch : run.launches) {
      std::map<std::string_view, Index> ranks_on;
      for (int rank = 0; const RankInfo& info : launch.provenance.ranks) {
        Node& node = hosts[info.host];
        node.ranks = ++ranks_on[info.host];
        if (const double rate = info.has_gpu() ? info.gpu_gflops : info.cpu_gflops; rate > 0)
          node.dgemm_gflops = std::min(rate, node.dgemm_gflops.value_or(rate));
        if (const auto read = launch.sensors.find(rank++); read != launch.sensors.end()) {
          acceptance::keep_worst(node.sensors, read->second);
          if (const std::string trouble = show_trouble(read->second); !trouble.empty()) {
            const std::string serial = info.gpu_serial.empty() ? "" : ", serial " + info.gpu_serial;
            node.troubles.push_back(fmt::format("GPU {}{}: {}", info.gpu.pci_id, serial, trouble));
          }
        }
      }
    }
  }
  const std::optional<CloseUp>& leading = leading_test(results);
  std::vector<Node> nodes;
  for (auto& [host, node] : hosts) {
    node.host = host;
    if (leading && leading->busy_seconds.contains(host) && leading->test.seconds > 0)
      node.busy = leading->busy_seconds.at(host) / *leading->test.seconds;
    nodes.push_back(std::move(node));
  }
  return nodes;
}

void add_nodes(Document& document, const Results& results) {
  std::vector<Node> nodes = nodes_of(results);
  if (nodes.empty()) return;
  std::vector<double> rates;
  for (const Node& node : nodes) {
    if (node.dgemm_gflops) rates.push_back(*node.dgemm_gflops);
  }
  const double median = rates.size() > 1 ? spread_of(rates).median : kNoValue;
  const auto ratio = [&](const Node& node) { return node.dgemm_gflops.value_or(kNoValue) / median; };
  const auto tone = [&](const Node& node) {
    if (!node.troubles.empty()) return Tone::Bad;
    return ratio(node) < 1 - acceptance::kDefaultBehindMedian ? Tone::Warning : Tone::Plain;
  };
  std::ranges::stable_sort(nodes, std::greater(), [&](const Node& node) {
    return std::tuple(tone(node), -node.dgemm_gflops.value_or(HUGE_VAL), node.busy);
  });
  const Table table = table_of(
      "",
      {{"Host"},
       figures("Ranks"),
       figures("DGEMM"),
       figures("To median"),
       figures("Busy"),
       figures("GPU W"),
       figures("°C"),
       figures("MHz"),
       {"Trouble"}},
      nodes, [&](const Node& node) {
        return Row{{node.host, grouped(node.ranks), show_rate(node.dgemm_gflops), show_change(ratio(node)),
                    show_percent(node.busy), grouped(node.sensors.watts), grouped(node.sensors.celsius),
                    grouped(node.sensors.clock_mhz), fmt::format("{}", fmt::join(node.troubles, "; "))},
                   tone(node)};
      });
  const Paragraph key{
      "Each figure is that of the node's worst rank, and the outliers come first. Busy is the part of the "
      "fastest test that it spent computing: a slow node is busier than those that wait for it."};
  document.sections.push_back({"Nodes", {table}});
  if (nodes.size() > 1) document.sections.back().blocks.emplace_back(key);
  if (const auto troubled = std::ranges::count(nodes, Tone::Bad, tone); troubled > 0)
    document.banner.sentences.push_back(
        fmt::format("GPUs of {} had uncorrected ECC errors or were slowed down.", counted(troubled, "node")));
}

void add_history(Document& document, const Results& results) {
  const Time start =
      std::ranges::min_element(results.runs, {}, [](const Run& run) { return run.provenance().start; })
          ->provenance()
          .start;
  History native{results.has_emulation() ? "native" : ""};
  History emulated{"emulated", Mark::FaintDots};
  History failed{"failed", Mark::Crosses};
  // Watts of different parts cannot share an axis.
  const std::optional<CloseUp>& leading = leading_test(results);
  const std::string metered = leading ? metered_parts(leading->test.power) : "";
  for (const Run& run : results.runs) {
    for (const Test& test : run.tests) {
      if (!test.start) continue;
      History& good = test.setting.is_emulated() ? emulated : native;
      (test.counts() ? good : failed)
          .moments.push_back({seconds_between(start, *test.start), test.gflops, test.cpu_share,
                              metered_parts(test.power) == metered ? test.power.watts : std::nullopt,
                              test.sensors.celsius});
    }
  }
  if (native.moments.size() + emulated.moments.size() + failed.moments.size() > 1)
    document.sections.push_back({"Over time", {charts_over_time({native, emulated, failed}, metered)}});
}

/// One way in which the settings of a sweep differ. P and Q are one.
struct Dimension {
  std::string title;
  std::function<std::string(const Setting&)> value;
  std::vector<std::string> values;  ///< numbers in their order
};

std::vector<Dimension> dimensions_of(const std::vector<Repeats>& ranking) {
  std::vector<Dimension> dimensions{{"N", &Setting::n}, {"NB", &Setting::nb}, {"P × Q", &Setting::grid}};
  for (std::size_t at = 4; at < kParameters.size(); ++at)
    dimensions.push_back(
        {kParameters.at(at).title, [at](const Setting& each) { return each.values.at(at); }});
  dimensions.push_back({"Moduli", [](const Setting& each) { return std::to_string(each.moduli); }});
  for (Dimension& dimension : dimensions) {
    std::set<std::pair<long long, std::string>> values;
    for (const Repeats& each : ranking) {
      const std::string value = dimension.value(each.setting());
      values.emplace(std::strtoll(value.c_str(), nullptr, 10), value);
    }
    for (const auto& [number, value] : values) dimension.values.push_back(value);
  }
  return dimensions;
}

Chart rate_against(const Dimension& dimension, const std::vector<Repeats>& ranking) {
  constexpr std::size_t kMostNames = 8;
  const RateUnit unit(ranking.front().rates.median);
  const bool by_number = parse_real(dimension.values.front()) &&
                         (dimension.title == "N" || dimension.values.size() > kMostNames);
  Chart chart{.title = fmt::format("Rate by {}, {}", dimension.title, unit.name),
              .x_title = dimension.title,
              .x_names = by_number ? std::vector<std::string>() : dimension.values,
              .whole_x = true};
  std::map<std::string, double> places;
  for (const std::string& value : dimension.values)
    places.emplace(value,
                   by_number ? parse_real(value).value_or(kNoValue) : static_cast<double>(places.size()));
  Series best{"best", parse_real(dimension.values.front()) ? Mark::Line : Mark::Dots};
  Series others{"other settings", Mark::FaintDots};
  std::set<std::string> seen;
  for (const Repeats& each : ranking) {
    const std::string value = dimension.value(each.setting());
    (seen.insert(value).second ? best : others)
        .points.push_back({places.at(value), each.rates.median / unit.gflops});
  }
  if (others.points.empty()) best.name.clear();
  chart.series = {std::move(others), std::move(best)};
  return chart;
}

void add_ranking(Document& document, const Results& results, bool emulated) {
  std::vector<Repeats> ranking = rank_settings(results);
  std::erase_if(ranking, [&](const Repeats& each) { return each.setting().is_emulated() != emulated; });
  if (ranking.empty() || (ranking.size() == 1 && ranking.front().tests.size() == 1)) return;
  std::vector<Dimension> dimensions = dimensions_of(ranking);
  // N, NB and the grid, which come first, are always worth a column. So are the moduli, last, if there are
  // any.
  const auto optional_end = dimensions.end() - (emulated ? 1 : 0);
  dimensions.erase(std::remove_if(dimensions.begin() + 3, optional_end,
                                  [](const Dimension& each) { return each.values.size() == 1; }),
                   optional_end);
  const bool repeated =
      std::ranges::any_of(ranking, [](const Repeats& each) { return each.tests.size() > 1; });
  std::vector<Column> columns{figures(repeated ? "Median rate" : "Rate"), figures("To best"),
                              figures("Tests"), figures("Spread")};
  Charts charts;
  for (const Dimension& dimension : dimensions) {
    columns.push_back(figures(dimension.title));
    if (dimension.values.size() > 1) charts.charts.push_back(rate_against(dimension, ranking));
  }
  columns.insert(columns.end(), {{"File"}, {"Note"}});

  const Table table = table_of("", columns, ranking, [&](const Repeats& each) {
    Row row{{show_rate(each.rates.median), show_change(each.rates.median / ranking.front().rates.median),
             repeated ? grouped(std::ssize(each.tests)) : "",
             each.tests.size() > 1 ? show_percent(each.rates.relative()) : ""},
            each.failed > 0 ? Tone::Bad : Tone::Plain};
    for (const Dimension& dimension : dimensions) row.cells.push_back(dimension.value(each.setting()));
    row.cells.push_back(results.files.size() > 1 ? each.run->file : "");
    row.cells.push_back(each.failed > 0 ? grouped(each.failed) + " more failed"
                        : each.tests.front()->verdict == Verdict::Passed ? ""
                                                                         : "not checked");
    return row;
  });
  document.sections.push_back(
      {emulated ? "Settings with emulated FP64, fastest first" : "Settings, fastest first",
       {table, charts},
       true});
}

void add_close_up(Document& document, const Results& results, const CloseUp& view) {
  const Setting& setting = view.test.setting;
  std::vector<std::string> parameters;
  parameters.reserve(kParameters.size());
  for (std::size_t at = 0; at < kParameters.size(); ++at)
    parameters.push_back(fmt::format("{} {}", kParameters.at(at).title, setting.values.at(at)));
  std::vector<std::string> phases;
  for (auto [name, seconds] : view.phase_seconds) {
    std::ranges::replace(name, '_', '-');
    phases.push_back(fmt::format("{} {}", name, grouped(seconds, 3)));
  }
  const Facts facts{
      {{"Test", fmt::format("{}, {}", grouped(view.test.index + 1), view.test.variant)},
       {"Parameters", fmt::format("{}", fmt::join(parameters, ", "))},
       {"Arithmetic", setting.is_emulated() ? show_emulation(setting.moduli, view.test.emulated_share) : ""},
       {"Timed from", show_time(*view.test.start)},
       {"Seconds by phase", fmt::format("{}. Phases overlap.", fmt::join(phases, ", "))},
       {"CPU share of the flops", show_percent(view.test.cpu_share)}}};
  document.sections.push_back({marked(has_one_test(results) ? "The test" : "The fastest test", setting),
                               {facts, charts_within(view)}});
}

}  // namespace

void add_runs(Document& document, const Results& results) {
  document.banner = banner_of(results);
  add_failures(document, results);
  add_nodes(document, results);
  add_history(document, results);
  for (const bool emulated : {false, true}) add_ranking(document, results, emulated);
  add_tuning(document, results);
  for (const std::optional<CloseUp>* best : {&results.best, &results.best_emulated}) {
    if (!*best) continue;
    add_run_figures(document, results, **best);
    add_close_up(document, results, **best);
  }
}

}  // namespace tandem::report
