#include "report/pieces.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "formats/emulation_mark.hpp"
#include "formats/quantities.hpp"
#include "formats/results_file.hpp"

namespace tandem::report {
namespace {

struct TimeUnit {
  explicit TimeUnit(double longest_seconds)
      : seconds(longest_seconds > 2 * 3600 ? 3600
                : longest_seconds > 300    ? 60
                                           : 1),
        name(seconds == 3600 ? "Hours"
             : seconds == 60 ? "Minutes"
                             : "Seconds") {}

  double seconds;
  std::string name;
};

}  // namespace

std::string capitalised(std::string_view text) {
  std::string result(text);
  if (!result.empty()) result[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(result[0])));
  return result;
}

std::string show_time(Time time) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

double seconds_between(Time first, Time second) {
  return std::chrono::duration<double>(second - first).count();
}

std::string show_problem(const Setting& setting) {
  return fmt::format("N = {}, NB = {}, {}", setting.n(), setting.nb(), setting.grid());
}

std::string marked(const std::string& label, const Setting& setting) {
  return setting.is_emulated() ? fmt::format("{}, {}", label, show_arithmetic(setting.moduli)) : label;
}

std::string show_trouble(const acceptance::Sensors& sensors) {
  std::vector<std::string> parts;
  if (sensors.ecc_errors > 0) parts.push_back(counted(*sensors.ecc_errors, "uncorrected ECC error"));
  if (sensors.thermal_slowdown.value_or(false)) parts.emplace_back("thermal slowdown");
  if (sensors.hardware_slowdown.value_or(false)) parts.emplace_back("hardware slowdown");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string metered_parts(const Power& power) {
  std::vector<std::string_view> parts;
  if (power.gpu_watts) parts.emplace_back("GPUs");
  if (power.cpu_watts) parts.emplace_back("CPUs");
  if (power.dram_watts) parts.emplace_back("DRAM");
  return fmt::format("{}", fmt::join(parts, " and "));
}

void add_efficiency(Document& document, const Test& test) {
  if (!test.gflops_per_watt) return;
  document.figures.push_back({marked("GFLOP/s per watt", test.setting), show_number(test.gflops_per_watt),
                              fmt::format("{}, {} only", show_watts(test.power.watts.value_or(kNoValue)),
                                          metered_parts(test.power))});
}

Charts charts_over_time(const std::vector<History>& histories, std::string_view watts_of) {
  Moment most{.gflops = 0, .cpu_share = 0, .watts = 0};
  for (const History& history : histories) {
    for (const Moment& moment : history.moments) {
      most = {std::max(most.seconds, moment.seconds), std::max(most.gflops, moment.gflops),
              std::max(most.cpu_share, moment.cpu_share), std::max(most.watts, moment.watts)};
    }
  }
  const TimeUnit time(most.seconds);
  Charts group{.first_leads = true};
  const auto add = [&](std::string title, Measured Moment::* value, double unit) {
    Chart& chart = group.charts.emplace_back(Chart{std::move(title), time.name + " from the start"});
    for (const History& history : histories) {
      Series& series = chart.series.emplace_back(Series{history.name, history.mark});
      for (const Moment& moment : history.moments) {
        if (moment.*value) series.points.push_back({moment.seconds / time.seconds, *(moment.*value) / unit});
      }
    }
  };
  const RateUnit rate(*most.gflops);
  add("Rate, " + rate.name, &Moment::gflops, rate.gflops);
  if (most.cpu_share > 0) add("CPU share of the flops, %", &Moment::cpu_share, 0.01);
  const bool in_kilowatts = most.watts >= 10'000;
  add(fmt::format("Power of the {}, {}", watts_of, in_kilowatts ? "kW" : "W"), &Moment::watts,
      in_kilowatts ? 1000 : 1);
  add("Hottest GPU, °C", &Moment::celsius, 1);
  return group;
}

Table table_of_tests(std::string caption, const std::vector<const Test*>& tests) {
  return table_of(
      std::move(caption),
      {{"Outcome"},
       figures("Test"),
       {"T/V"},
       figures("N"),
       figures("NB"),
       figures("P × Q"),
       figures("Seconds"),
       figures("Rate"),
       figures("Residual"),
       {"Reason"}},
      tests, [](const Test* test) {
        const Tone tone = test->counts()                     ? Tone::Plain
                          : test->verdict == Verdict::Failed ? Tone::Bad
                                                             : Tone::Warning;
        return Row{
            {marked(capitalised(kVerdictNames.at(static_cast<int>(test->verdict))), test->setting),
             grouped(test->index + 1), test->variant, test->setting.n(), test->setting.nb(),
             test->setting.grid(), show_number(test->seconds), test->counts() ? show_rate(test->gflops) : "",
             show_residual(test->residual), test->reason},
            tone};
      });
}

Charts charts_within(const CloseUp& view) {
  const double n = parse_real(view.test.setting.n()).value_or(kNoValue);
  const std::string progress = "Columns eliminated, %";
  Chart rates{"Rank 0's updates, TFLOP/s", progress, {{"GPU", Mark::Line}, {"CPU", Mark::Line}}};
  Chart share{"Rank 0's CPU share, %", progress, {{"", Mark::Line}}};
  for (const StepBalance& step : view.balance) {
    const double x = 100 * static_cast<double>(step.column) / n;
    if (step.gpu_gflops > 0) rates.series[0].points.push_back({x, step.gpu_gflops / 1000});
    if (step.cpu_gflops > 0) rates.series[1].points.push_back({x, step.cpu_gflops / 1000});
    if (view.test.cpu_share > 0) share.series[0].points.push_back({x, 100 * step.cpu_share});
  }

  const TimeUnit time(*view.test.seconds);
  const double slice = *view.test.seconds / time.seconds / static_cast<double>(view.series.size());
  const auto line = [&](std::string name, Measured RankTelemetry::* value) {
    Series series{std::move(name), Mark::Line};
    if (view.series.size() < 2) return series;  // one reading shows no course, and the tables have it
    for (std::size_t at = 0; at < view.series.size(); ++at)
      series.points.push_back(
          {slice * (static_cast<double>(at) + 0.5), (view.series[at].*value).value_or(kNoValue)});
    return series;
  };
  return {{rates,
           share,
           {"Rank 0's power, W",
            time.name,
            {line("its GPU", &RankTelemetry::gpu_watts), line("its node's CPUs", &RankTelemetry::cpu_watts)}},
           {"Rank 0's GPU temperature, °C", time.name, {line("", &RankTelemetry::gpu_celsius)}},
           {"Rank 0's GPU clock, MHz", time.name, {line("", &RankTelemetry::gpu_mhz)}}}};
}

std::vector<Repeats> rank_settings(const Results& results) {
  std::vector<Repeats> ranking;
  for (const Run& run : results.runs) {
    std::map<std::reference_wrapper<const Setting>, Repeats, std::less<Setting>> settings;
    for (const Test& test : run.tests) {
      Repeats& repeats = settings[test.setting];
      if (test.counts()) repeats.tests.push_back(&test);
      if (test.verdict == Verdict::Failed) ++repeats.failed;
    }
    for (auto& [setting, repeats] : settings) {
      if (repeats.tests.empty()) continue;
      const auto rate_of = [](const Test* test) { return *test->gflops; };
      repeats.run = &run;
      repeats.rates =
          spread_of(repeats.tests | std::views::transform(rate_of) | std::ranges::to<std::vector>());
      ranking.push_back(std::move(repeats));
    }
  }
  std::ranges::stable_sort(ranking, std::greater(), [](const Repeats& each) { return each.rates.median; });
  return ranking;
}

}  // namespace tandem::report
