#include "report/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "formats/names.hpp"
#include "formats/quantities.hpp"
#include "formats/results_json.hpp"
#include "machine/text.hpp"
#include "report/equipment.hpp"
#include "report/escape.hpp"
#include "report/pieces.hpp"

namespace tandem::report {
namespace {

/// A cell. Any string is text, unless it is marked as one of the program's own.
struct Field {
  Field() = default;
  Field(std::string_view text) : encoded(csv_text(text)) {}
  Field(const std::string& text) : encoded(csv_text(text)) {}
  Field(const char* text) : encoded(csv_text(text)) {}
  Field(Measured value) {
    if (value) encoded = std::isfinite(*value) ? fmt::format("{}", *value) : grouped(std::abs(*value));
  }
  Field(double value) : Field(Measured(value)) {}
  Field(std::optional<Index> count) : encoded(count ? std::to_string(*count) : "") {}
  Field(Index count) : encoded(std::to_string(count)) {}

  static Field trusted(std::string text) {
    Field field;
    field.encoded = std::move(text);
    return field;
  }

  std::string encoded;
};

using Fields = std::vector<std::pair<std::string_view, Field>>;

class Sheet {
 public:
  Sheet(std::string_view columns, const std::string& title,
        const std::function<void(std::string_view)>& write)
      : columns_(machine::split(columns, ',')),
        lead_(title.empty() ? "" : csv_text(title) + ','),
        pending_(fmt::format("{}{}\n", title.empty() ? "" : "title,", columns)),
        write_(write) {}

  void add(const Fields& fields) {
    constexpr std::size_t kPiece = 1 << 16;
    std::vector<std::string_view> cells(columns_.size());
    for (const auto& [column, field] : fields)
      cells.at(std::ranges::find(columns_, column) - columns_.begin()) = field.encoded;
    pending_ += fmt::format("{}{}\n", lead_, fmt::join(cells, ","));
    if (pending_.size() > kPiece) flush();
  }

  void flush() { write_(std::exchange(pending_, "")); }

 private:
  std::vector<std::string> columns_;
  std::string lead_;
  std::string pending_;
  const std::function<void(std::string_view)>& write_;
};

Field yes_or_no(std::optional<bool> fact) { return !fact ? "" : *fact ? "yes" : "no"; }

Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Fields health_fields(const acceptance::Sensors& sensors) {
  return {{"gpu_celsius", sensors.celsius},
          {"gpu_mhz", sensors.clock_mhz},
          {"ecc_uncorrected", sensors.ecc_errors},
          {"thermal_slowdown", yes_or_no(sensors.thermal_slowdown)},
          {"hardware_slowdown", yes_or_no(sensors.hardware_slowdown)}};
}

Fields setting_fields(const Setting& setting) {
  Fields fields;
  for (std::size_t at = 0; at < kParameters.size(); ++at) {
    const std::string& value = setting.values.at(at);
    // The likes of 1ring would else get an apostrophe.
    const bool known = parse_integer(value) || std::ranges::contains(kBroadcastNames, value);
    fields.emplace_back(kParameters.at(at).key, known ? Field::trusted(value) : value);
  }
  return fields;
}

Fields test_fields(const Test& test) {
  return Fields{{"kind", test.setting.is_emulated() ? "emulated" : "test"},
                {"index", test.index},
                {"verdict", kVerdictNames.at(static_cast<int>(test.verdict))},
                {"variant", test.variant},
                {"start", Field::trusted(test.start ? timestamp(*test.start) : "")},
                {"seconds", test.seconds},
                {"gflops", test.counts() ? test.gflops : std::nullopt},
                {"residual", test.residual},
                {"cpu_share", test.cpu_share},
                {"watts", test.power.watts},
                {"joules", test.joules},
                {"gflops_per_watt", test.gflops_per_watt},
                {"metered", metered_parts(test.power)},
                {"reason", test.reason},
                {"moduli", Index{test.setting.moduli}},
                {"emulated_share", test.start ? Field(test.emulated_share) : Field()}} +
         setting_fields(test.setting) + health_fields(test.sensors);
}

constexpr std::string_view kRunColumns =
    "file,run,run_complete,host,ranks,kind,index,verdict,variant,n,nb,p,q,pmap,pfact,nbmin,ndiv,rfact,bcast,"
    "depth,"
    "swap,swap_threshold,start,seconds,gflops,residual,cpu_share,watts,joules,gflops_per_watt,metered,"
    "gpu_celsius,gpu_mhz,ecc_uncorrected,thermal_slowdown,hardware_slowdown,estimated_gflops,estimated_watts,"
    "basis,change,reason,moduli,emulated_share";

void add_runs(Sheet& sheet, const Results& results) {
  for (Index number = 1; const Run& run : results.runs) {
    const std::vector<RankInfo>& ranks = run.provenance().ranks;
    const Fields origin{{"file", run.file},
                        {"run", number++},
                        {"run_complete", yes_or_no(run.is_complete())},
                        {"host", ranks.empty() ? "" : ranks.front().host},
                        {"ranks", std::ssize(ranks)}};
    for (const Test& test : run.tests) sheet.add(origin + test_fields(test));
    if (!run.tuning) continue;
    for (const Estimate& each : run.tuning->ranking) {
      sheet.add(origin + setting_fields(each.setting) +
                Fields{{"kind", "estimate"},
                       {"estimated_gflops", each.gflops},
                       {"estimated_watts", each.watts},
                       {"basis", each.basis},
                       {"change", each.change},
                       {"reason", each.over_limit ? "over the power limit" : ""}});
    }
  }
}

constexpr std::string_view kAcceptanceColumns =
    "kind,name,outcome,required,measured,host,peer,ranks,pci_id,serial,model,n,gflops,behind_median,spread,"
    "gb_per_s,seconds,solves,failed,gpu_watts,gpu_celsius,gpu_mhz,ecc_uncorrected,thermal_slowdown,"
    "hardware_slowdown,problem";

Fields rate_fields(const std::optional<acceptance::Figure>& rate) {
  if (!rate) return {};
  return {{"n", rate->n}, {"gflops", rate->value}, {"behind_median", rate->behind}, {"spread", rate->spread}};
}

template <class Part>
Fields part_fields(const Part& part) {
  return Fields{{"outcome", part.flagged ? "flagged" : ""}, {"gpu_watts", part.sensors.watts}} +
         rate_fields(part.rate) + health_fields(part.sensors);
}

void add_findings(Sheet& sheet, const acceptance::Assessment& assessment) {
  sheet.add({{"kind", "verdict"}, {"outcome", name_of(assessment.decision)}, {"problem", assessment.reason}});
  for (const acceptance::Finding& finding : assessment.findings) {
    const Fields common{{"name", finding.name}, {"outcome", name_of(finding.outcome)}};
    sheet.add(common +
              Fields{{"kind", "criterion"}, {"required", finding.required}, {"measured", finding.measured}});
    for (const auto& [host, ranks, pci_id, serial, problem] : finding.culprits) {
      sheet.add(common +
                Fields{{"kind", "culprit"},
                       {"host", host},
                       {"ranks", ranks.size() == 1 ? Field(Index{ranks[0]}) : machine::format_list(ranks)},
                       {"pci_id", pci_id},
                       {"serial", serial},
                       {"problem", problem}});
    }
  }
}

void add_parts(Sheet& sheet, const acceptance::Assessment& assessment) {
  if (assessment.system) sheet.add(Fields{{"kind", "system"}} + rate_fields(assessment.system));
  for (const acceptance::NodeFigures& node : assessment.nodes) {
    sheet.add(part_fields(node) + Fields{{"kind", "node"},
                                         {"host", node.host},
                                         {"serial", node.serial},
                                         {"model", node.cpu},
                                         {"gb_per_s", node.network ? Field(node.network->value) : Field()},
                                         {"problem", node.absence}});
  }
  for (const acceptance::GpuFigures& gpu : assessment.gpus) {
    sheet.add(part_fields(gpu) + Fields{{"kind", "gpu"},
                                        {"host", gpu.member.host},
                                        {"ranks", Index{gpu.rank}},
                                        {"pci_id", gpu.member.pci_id},
                                        {"serial", gpu.member.serial},
                                        {"model", gpu.member.gpu}});
  }
  for (const auto& [first, second, gb_per_s] : assessment.links)
    sheet.add({{"kind", "link"}, {"host", first}, {"peer", second}, {"gb_per_s", gb_per_s}});
  for (const acceptance::Course& course : assessment.burn_ins) {
    auto rates =
        course.points | std::views::transform(&acceptance::Point::gflops) | std::ranges::to<std::vector>();
    sheet.add({{"kind", "burn-in"},
               {"host", course.host},
               {"seconds", course.seconds},
               {"gflops", rates.empty() ? Field() : spread_of(rates).median},
               {"solves", course.solves},
               {"failed", course.failed}});
  }
}

}  // namespace

void write_csv(const Results& results, const std::string& title,
               const std::function<void(std::string_view)>& write) {
  Sheet sheet(results.assessment ? kAcceptanceColumns : kRunColumns, title, write);
  if (results.assessment) {
    add_findings(sheet, *results.assessment);
    add_parts(sheet, *results.assessment);
  } else {
    add_runs(sheet, results);
  }
  sheet.flush();
}

}  // namespace tandem::report
