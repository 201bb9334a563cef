#include "report/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <set>

#include "acceptance/results.hpp"
#include "formats/input_error.hpp"
#include "formats/results_reader.hpp"

namespace tandem::report {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// Null if it is missing, so that a file from a release with fewer keys still opens.
const json& part(const json& object, const char* key) {
  static const json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

template <class Value>
std::optional<Value> optional_at(const json& object, const char* key) {
  const json& value = part(object, key);
  return value.is_null() ? std::nullopt : std::optional(value.get<Value>());
}

std::string text_at(const json& object, const char* key) {
  return optional_at<std::string>(object, key).value_or("");
}

Time time_at(const json& object, const char* key) {
  const auto text = object.at(key).get<std::string>();
  std::tm fields{};
  const char* const fraction = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  // The clock's nanoseconds overflow in 2262.
  if (fraction == nullptr || fields.tm_year < 69 || fields.tm_year > 360)
    throw BadRecord(fmt::format("{:.40?} is not a time", text));
  const double seconds = *fraction == '.' ? std::min(1.0, std::strtod(fraction, nullptr)) : 0;
  return std::chrono::system_clock::from_time_t(timegm(&fields)) +
         std::chrono::milliseconds(std::llround(1000 * seconds));
}

RankInfo rank_of(const json& fields) {
  const json& gpu = part(fields, "gpu");
  return {.host = fields.at("host").get<std::string>(),
          .cpu_model = text_at(fields, "cpu"),
          .threads = optional_at<int>(fields, "threads").value_or(0),
          .blas = {text_at(fields, "blas"), text_at(fields, "blas_kernel")},
          .cpu_gflops = real_at(fields, "dgemm_gflops").value_or(0),
          .gpu = {.name = text_at(gpu, "name"),
                  .pci_id = text_at(gpu, "pci_id"),
                  .uuid = text_at(gpu, "uuid"),
                  .memory_bytes = optional_at<Index>(gpu, "memory_bytes").value_or(0)},
          .gpu_gflops = real_at(gpu, "dgemm_gflops").value_or(0),
          .cuda_driver = text_at(gpu, "driver"),
          .cuda_runtime = text_at(gpu, "runtime"),
          .cublas = text_at(gpu, "cublas"),
          .gpu_serial = text_at(gpu, "serial")};
}

Launch launch_of(const json& fields) {
  Launch launch{.transport = text_at(fields, "transport")};
  Provenance& provenance = launch.provenance;
  provenance.start = time_at(fields, "start");
  provenance.build = {text_at(fields, "version"), text_at(fields, "commit"), text_at(fields, "compiler"),
                      text_at(fields, "mpi")};
  fields.at("command").get_to(provenance.command);
  fields.at("environment").get_to(provenance.environment);
  fields.at("notices").get_to(provenance.notices);
  if (const json& input = part(fields, "input"); !input.is_null())
    provenance.input = {text_at(input, "path"), text_at(input, "text")};
  for (const json& rank : fields.at("ranks")) provenance.ranks.push_back(rank_of(rank));
  return launch;
}

Setting setting_of(const json& fields, int moduli = 0) {
  Setting setting{.moduli = moduli};
  for (std::size_t at = 0; at < kParameters.size(); ++at) {
    const json& value = fields.at(kParameters.at(at).key);
    setting.values.at(at) =
        at >= 4 && value.is_string() ? value.get<std::string>() : std::to_string(value.get<Index>());
  }
  return setting;
}

acceptance::Sensors sensors_of(const json& rank) {
  const auto happened = [&](const char* key) {
    const Measured seconds = real_at(rank, key);
    return seconds ? std::optional(*seconds > 0) : std::nullopt;
  };
  return {.watts = real_at(rank, "gpu_watts"),
          .celsius = real_at(rank, "gpu_celsius"),
          .clock_mhz = real_at(rank, "gpu_mhz"),
          .ecc_errors = optional_at<std::int32_t>(rank, "ecc_uncorrected"),
          .thermal_slowdown = happened("thermal_slowdown_seconds"),
          .hardware_slowdown = happened("hardware_slowdown_seconds")};
}

// Also adds the ranks' sensors to `launch`.
Test test_of(const Record& record, Launch& launch) {
  const json& fields = record.fields;
  Test test{.index = fields.at("index").get<std::int32_t>(),
            .verdict = verdict_of(record),
            .reason = text_at(fields, "reason"),
            .variant = text_at(fields, "variant"),
            .setting = setting_of(fields, record.moduli)};
  if (test.verdict == Verdict::Skipped) return test;
  const std::vector<RankInfo>& ranks = launch.provenance.ranks;
  test.start = time_at(fields, "start");
  test.seconds = real_of(fields.at("seconds"));
  test.gflops = real_of(fields.at("gflops"));
  if (test.counts() && !std::isfinite(*test.gflops)) throw BadRecord("a test that did not fail has no rate");
  test.residual = real_at(fields, "residual");
  if (!ranks.empty() && ranks.front().has_gpu()) test.cpu_share = real_at(fields, "cpu_share");
  if (test.setting.is_emulated()) test.emulated_share = real_of(fields.at("emulated_share"));

  const json& telemetry = part(fields, "telemetry");
  test.joules = real_at(telemetry, "joules");
  test.gflops_per_watt = real_at(telemetry, "gflops_per_watt");
  test.power = {real_at(telemetry, "gpu_watts"), real_at(telemetry, "cpu_watts"),
                real_at(telemetry, "dram_watts"), real_at(telemetry, "watts")};
  const json& metered = part(telemetry, "ranks");
  for (int rank = 0; rank < std::min(std::ssize(metered), std::ssize(ranks)); ++rank) {
    const acceptance::Sensors sensors = sensors_of(metered.at(rank));
    acceptance::keep_worst(test.sensors, sensors);
    acceptance::keep_worst(launch.sensors[rank], sensors);
  }
  return test;
}

CloseUp close_up_of(const json& fields, const Run& run) {
  const std::vector<RankInfo>& ranks = run.launches.back().provenance.ranks;
  CloseUp view{run.tests.back(), run.threshold};
  for (const char* phase : {"setup", "panel", "broadcast", "swap", "update", "back_solve", "check"}) {
    if (const Measured seconds = real_at(part(fields, "phase_seconds"), phase))
      view.phase_seconds.emplace_back(phase, *seconds);
  }
  for (const json& step : part(fields, "balance")) {
    view.balance.push_back({step.at("column").get<Index>(), real_of(step.at("cpu_share")),
                            real_of(step.at("gpu_gflops")), real_of(step.at("cpu_gflops"))});
  }
  for (const json& slice : part(part(fields, "telemetry"), "series")) {
    view.series.push_back({.gpu_watts = real_at(slice, "gpu_watts"),
                           .gpu_mhz = real_at(slice, "gpu_mhz"),
                           .gpu_celsius = real_at(slice, "gpu_celsius"),
                           .cpu_watts = real_at(slice, "cpu_watts")});
  }
  const json& times = part(fields, "rank_seconds");
  for (std::size_t rank = 0; rank < std::min(times.size(), ranks.size()); ++rank) {
    double& busiest = view.busy_seconds[ranks[rank].host];
    busiest = std::max(busiest, real_of(times.at(rank).at("compute")));
  }
  return view;
}

Tuning tuning_of(const json& fields) {
  Tuning tuning{.objective = text_at(fields, "objective"),
                .max_watts = real_at(fields, "max_watts"),
                .budget_seconds = real_of(fields.at("budget_seconds")),
                .seconds = real_of(fields.at("seconds")),
                .noise = real_at(fields, "noise"),
                .untried = optional_at<Index>(fields, "untried").value_or(0),
                .hpl_dat = text_at(fields, "hpl_dat"),
                .options = text_at(fields, "options")};
  for (const json& each : fields.at("ranking")) {
    tuning.ranking.push_back({setting_of(each), text_at(each, "change"), text_at(each, "basis"),
                              each.at("trials").get<Index>(), real_at(each, "estimated_gflops"),
                              real_at(each, "estimated_watts"),
                              optional_at<bool>(each, "over_limit").value_or(false)});
  }
  return tuning;
}

class Loader {
 public:
  void read(const std::string& file) {
    const std::size_t runs_before = results_.runs.size();
    results_.files.push_back(file);
    const ResultsEnd end = read_results(file, [&](const Record& record) { take(record, file); });
    if (results_.runs.size() == runs_before) {
      lose(fmt::format("{} holds no whole record", file));
    } else if (end.torn_line) {
      lose(fmt::format("{} ends in the middle of line {}", file, *end.torn_line));
    }
  }

  Results finish() && {
    require_opening();
    if (results_.runs.empty()) throw InputError(results_.losses.front() + ", so there is nothing to report");
    if (results_.runs.front().is_acceptance()) {
      results_.criteria = evidence_.criteria();
      results_.assessment = acceptance::assess(results_.criteria, evidence_);
      for (const acceptance::RunEvidence& run : evidence_.runs()) results_.openings.push_back(run.opening);
    }
    return std::move(results_);
  }

 private:
  void lose(const std::string& what) {
    results_.losses.push_back(what);
    evidence_.add_loss(what);
  }

  // The evidence would else know nothing of the last run.
  void require_opening() {
    if (std::exchange(awaits_opening_, false))
      lose(results_.runs.back().file + " has a run that stopped at its start");
  }

  void take(const Record& record, const std::string& file) {
    const json& fields = record.fields;
    if (record.kind == "run") begin_run(record, file);
    Run& run = results_.runs.back();
    acceptance::take_record(evidence_, record);
    if (record.kind == "run" || record.kind == "resumed") {
      run.last_seen = run.launches.emplace_back(launch_of(fields)).provenance.start;
      run.signal.clear();
    }
    if (record.kind == "test") take_test(record, run);
    if (record.kind == "trial") ++run.trials;
    if (record.kind == "tuning") run.tuning = tuning_of(fields);
    if (record.kind == "acceptance") awaits_opening_ = false;
    if (record.kind == "interrupted") run.signal = text_at(fields, "signal");
    if (record.kind == "end") run.ended = true;
    if (record.kind == "end" && run.is_tuning()) run.failed_trials = fields.at("failed").get<std::int32_t>();
    if (part(fields, "end").is_string()) run.last_seen = time_at(fields, "end");
  }

  void begin_run(const Record& record, const std::string& file) {
    const json& fields = record.fields;
    const json& sweep = part(fields, "sweep");
    Run run{.file = file,
            .mode = optional_at<std::string>(fields, "mode").value_or("run"),
            .moduli = record.moduli,
            .threshold = real_at(sweep, "threshold")};
    if (run.mode == "run") run.planned_tests = optional_at<Index>(sweep, "tests");
    // A verdict over the one kind would seem to vouch for the other.
    if (!results_.runs.empty() && results_.runs.front().is_acceptance() != run.is_acceptance()) {
      throw BadRecord(
          fmt::format("this is {}an acceptance run, unlike the first in {}; report them separately",
                      run.is_acceptance() ? "" : "not ", results_.runs.front().file));
    }
    require_opening();
    awaits_opening_ = run.is_acceptance();
    results_.runs.push_back(std::move(run));
  }

  void take_test(const Record& record, Run& run) {
    run.tally.add(verdict_of(record));
    // The assessment has the others, in bounded memory.
    if (run.is_acceptance() && text_at(record.fields, "stage") != "system") return;
    const Test& test = run.tests.emplace_back(test_of(record, run.launches.back()));
    std::optional<CloseUp>& best = test.setting.is_emulated() ? results_.best_emulated : results_.best;
    if (test.counts() && (!best || test.gflops > best->test.gflops)) best = close_up_of(record.fields, run);
  }

  Results results_;
  acceptance::Evidence evidence_;
  bool awaits_opening_ = false;
};

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".jsonl") files.push_back(entry.path());
  }
  if (error) throw InputError(fmt::format("cannot read {}: {}", folder, error.message()));
  if (files.empty()) throw InputError(fmt::format("the folder {} has no .jsonl file", folder));
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<std::string> list_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<fs::path> seen;
  std::error_code unreachable;  // reading the file will report it
  for (const std::string& path : paths) {
    for (const std::string& file : fs::is_directory(path, unreachable) ? files_in(path) : std::vector{path}) {
      const fs::path resolved = fs::canonical(file, unreachable);
      if (unreachable || seen.insert(resolved).second) files.push_back(file);
    }
  }
  return files;
}

Results load_results(const std::vector<std::string>& files) {
  Loader loader;
  for (const std::string& file : files) loader.read(file);
  return std::move(loader).finish();
}

}  // namespace tandem::report
