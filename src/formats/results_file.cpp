#include "formats/results_file.hpp"

#include <fmt/chrono.h>

#include <cmath>

#include "formats/names.hpp"
#include "formats/results_json.hpp"

namespace tandem {
namespace {

Json cap(Index bytes) { return bytes == kUnlimited ? Json() : Json(bytes); }
Json measured(double rate) { return rate > 0 ? real_json(rate) : Json(); }

template <class Value, class Convert>
Json each(const std::vector<Value>& values, Convert convert) {
  Json array = Json::array();
  for (const Value& value : values) array.push_back(convert(value));
  return array;
}

Json gpu_json(const RankInfo& rank) {
  if (!rank.has_gpu()) return {};
  return {{"name", rank.gpu.name},
          {"pci_id", rank.gpu.pci_id},
          {"uuid", rank.gpu.uuid},
          {"serial", rank.gpu_serial.empty() ? Json() : Json(rank.gpu_serial)},
          {"compute_capability", rank.gpu.compute_capability},
          {"multiprocessors", rank.gpu.multiprocessors},
          {"memory_bytes", rank.gpu.memory_bytes},
          {"available_bytes", rank.gpu_bytes_available},
          {"dgemm_gflops", measured(rank.gpu_gflops)},
          {"driver", rank.cuda_driver},
          {"runtime", rank.cuda_runtime},
          {"cublas", rank.cublas}};
}

Json rank_json(const RankInfo& rank) {
  return {{"host", rank.host},
          {"node", rank.node},
          {"node_available_bytes", rank.node_bytes_available},
          {"cpu", rank.cpu_model},
          {"threads", rank.threads},
          {"blas", rank.blas.version},
          {"blas_kernel", rank.blas.kernel},
          {"dgemm_gflops", measured(rank.cpu_gflops)},
          {"gpu", gpu_json(rank)}};
}

Json trial_json(const TransportTrial& trial) {
  return {{"transport", name_of(trial.transport)},
          {"bytes_per_second", measured(trial.bytes_per_second)},
          {"failure", trial.failure.empty() ? Json() : Json(trial.failure)}};
}

Json sweep_json(const Sweep& sweep) {
  const auto name = [](auto code) { return name_of(code); };
  return {{"tests", sweep.size()},
          {"repeats", sweep.repeats},
          {"n", sweep.orders},
          {"nb", sweep.block_sizes},
          {"one_nb_each", sweep.one_block_size_each},
          {"p", each(sweep.grids, [](const Grid& grid) { return grid.p; })},
          {"q", each(sweep.grids, [](const Grid& grid) { return grid.q; })},
          {"pmap", name_of(sweep.grids.front().mapping)},
          {"threshold", sweep.threshold},
          {"pfact", each(sweep.pfacts, name)},
          {"nbmin", sweep.nbmins},
          {"ndiv", sweep.ndivs},
          {"rfact", each(sweep.rfacts, name)},
          {"bcast", each(sweep.broadcasts, name)},
          {"depth", sweep.lookaheads},
          {"swap", name_of(sweep.swap)},
          {"swap_threshold", sweep.swap_threshold},
          {"update_depth", sweep.update_depth == 0 ? Json() : Json(sweep.update_depth)},
          {"moduli", sweep.moduli}};
}

Json norms_json(const Check& check) {
  return {{"r_inf", real_json(check.r_inf)}, {"a_inf", real_json(check.a_inf)},
          {"a_one", real_json(check.a_one)}, {"x_inf", real_json(check.x_inf)},
          {"x_one", real_json(check.x_one)}, {"b_inf", real_json(check.b_inf)}};
}

Json phases_json(const PhaseSeconds& phases) {
  return {{"setup", phases.setup}, {"panel", phases.panel},   {"broadcast", phases.broadcast},
          {"swap", phases.swap},   {"update", phases.update}, {"back_solve", phases.back_solve},
          {"check", phases.check}};
}

Json step_json(const StepBalance& step) {
  return {{"column", step.column},
          {"cpu_share", real_json(step.cpu_share)},
          {"gpu_gflops", real_json(step.gpu_gflops)},
          {"cpu_gflops", real_json(step.cpu_gflops)},
          {"gpu_wait_seconds", real_json(step.gpu_wait)},
          {"cpu_wait_seconds", real_json(step.cpu_wait)}};
}

Json fault_json(const Fault& fault) {
  return {{"rank", fault.rank},
          {"engine", fault.on_gpu ? "gpu" : "cpu"},
          {"first_column", fault.first_column},
          {"end_column", fault.end_column},
          {"error", real_json(fault.error)}};
}

Json result_json(const Result& result) {
  const auto rank_seconds = [&](double compute) {
    return Json{{"compute", compute}, {"wait", std::max(0.0, result.seconds - compute)}};
  };
  return {{"start", timestamp(result.start)},
          {"end", timestamp(result.end)},
          {"seconds", real_json(result.seconds)},
          {"gflops", real_json(result.gflops)},
          {"residual", result.check ? real_json(result.check->residual) : Json()},
          {"norms", result.check ? norms_json(*result.check) : Json()},
          {"phase_seconds", phases_json(result.phases)},
          {"update_depth", result.update_depth},
          {"cpu_share", real_json(result.cpu_share)},
          {"emulated_share", real_json(result.emulated_share)},
          {"streamed", result.streamed},
          {"balance", each(result.balance, step_json)},
          {"rank_seconds", each(result.compute_seconds, rank_seconds)},
          {"faults", each(result.faults, fault_json)}};
}

// Sensors have three or four digits, and a record may hold 10,000 ranks.
Json reading(std::optional<double> value) { return value ? Json(std::round(*value * 100) / 100) : Json(); }

Json rank_telemetry_json(const RankTelemetry& rank) {
  Json fields{{"gpu_watts", reading(rank.gpu_watts)},
              {"gpu_peak_watts", reading(rank.gpu_peak_watts)},
              {"gpu_limit_watts", reading(rank.gpu_limit_watts)},
              {"gpu_mhz", reading(rank.gpu_mhz)},
              {"gpu_lowest_mhz", reading(rank.gpu_lowest_mhz)},
              {"gpu_celsius", reading(rank.gpu_celsius)},
              {"cpu_watts", reading(rank.cpu_watts)},
              {"dram_watts", reading(rank.dram_watts)}};
  fields.update(health_fields(rank.health));
  return fields;
}

Json slice_json(const RankTelemetry& slice) {
  return {{"gpu_watts", reading(slice.gpu_watts)},
          {"gpu_mhz", reading(slice.gpu_mhz)},
          {"gpu_celsius", reading(slice.gpu_celsius)},
          {"cpu_watts", reading(slice.cpu_watts)}};
}

Json telemetry_json(const Telemetry& telemetry, const Result& result, std::optional<double> gflops_per_watt) {
  const Power& power = telemetry.power;
  return {{"watts", reading(power.watts)},
          {"joules", power.watts ? reading(*power.watts * result.seconds) : Json()},
          {"gflops_per_watt", or_null(gflops_per_watt)},
          {"gpu_watts", reading(power.gpu_watts)},
          {"cpu_watts", reading(power.cpu_watts)},
          {"dram_watts", reading(power.dram_watts)},
          {"ranks", each(telemetry.ranks, rank_telemetry_json)},
          {"series", each(telemetry.series, slice_json)}};
}

}  // namespace

// JSON has no such numbers, and null would not tell them apart.
Json real_json(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return value;
}

std::string timestamp(std::chrono::system_clock::time_point time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(whole)),
                     std::chrono::floor<std::chrono::milliseconds>(time - whole).count());
}

std::string record_line(std::string_view kind, const Json& fields, int moduli) {
  const int version = moduli > 0 ? kEmulatedResultsVersion : kResultsVersion;
  Json record{{"format", kResultsFormat}, {"format_version", version}, {"record", kind}};
  record.update(fields);
  return record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json parameter_fields(const Problem& problem) {
  const Algorithm& algorithm = problem.algorithm;
  return {{"variant", variant_code(problem)},
          {"n", problem.n},
          {"nb", problem.nb},
          {"p", problem.grid.p},
          {"q", problem.grid.q},
          {"pmap", name_of(problem.grid.mapping)},
          {"pfact", name_of(algorithm.pfact)},
          {"nbmin", algorithm.nbmin},
          {"ndiv", algorithm.ndiv},
          {"rfact", name_of(algorithm.rfact)},
          {"bcast", name_of(algorithm.broadcast)},
          {"depth", algorithm.lookahead},
          {"swap", name_of(algorithm.swap)},
          {"swap_threshold", algorithm.swap_threshold}};
}

Json health_fields(const GpuHealth& health) {
  return {{"ecc_corrected", or_null(health.ecc_corrected)},
          {"ecc_uncorrected", or_null(health.ecc_uncorrected)},
          {"thermal_slowdown_seconds", reading(health.thermal_slowdown_seconds)},
          {"hardware_slowdown_seconds", reading(health.hardware_slowdown_seconds)},
          {"power_cap_seconds", reading(health.power_cap_seconds)}};
}

Json run_fields(std::string_view mode, const Provenance& provenance, const std::optional<Sweep>& sweep) {
  const Build& build = provenance.build;
  const Limits& limits = provenance.limits;
  const auto& input = provenance.input;
  const auto& choices = provenance.choices;
  const TransportChoice& transport = provenance.transport;
  return {{"mode", mode},
          {"start", timestamp(provenance.start)},
          {"version", build.version},
          {"commit", build.commit},
          {"compiler", build.compiler},
          {"mpi", build.mpi},
          {"command", provenance.command},
          {"environment", provenance.environment},
          {"input", input ? Json{{"path", input->path}, {"text", input->text}} : Json()},
          {"sweep", sweep ? sweep_json(*sweep) : Json()},
          {"choices",
           choices ? Json{{"options", choices->options}, {"sweep", sweep_json(choices->sweep)}} : Json()},
          {"limits",
           {{"host_bytes", cap(limits.caps.host)},
            {"gpu_bytes", cap(limits.caps.gpu)},
            {"cpu_share", or_null(limits.cpu_share)},
            {"gpu_sms", or_null(limits.gpu_sms)},
            {"locate_faults", limits.locates_faults}}},
          {"ranks", each(provenance.ranks, rank_json)},
          {"notices", provenance.notices},
          {"transport", transport.used ? Json(name_of(*transport.used)) : Json()},
          {"transport_trials", each(transport.trials, trial_json)}};
}

Json test_fields(const TestRecord& test) {
  Json fields{{"index", test.index},
              {"verdict", kVerdictNames.at(static_cast<int>(test.verdict))},
              {"reason", test.reason.empty() ? Json() : Json(test.reason)}};
  fields.update(parameter_fields(test.problem));
  fields["moduli"] = test.problem.algorithm.moduli;
  if (!test.result) return fields;
  fields.update(result_json(*test.result));
  fields["telemetry"] =
      test.telemetry ? telemetry_json(*test.telemetry, *test.result, test.gflops_per_watt()) : Json();
  return fields;
}

Json end_fields(const Tally& tally, std::chrono::system_clock::time_point end) {
  return {{"end", timestamp(end)},
          {"passed", tally.passed},
          {"unchecked", tally.unchecked},
          {"failed", tally.failed},
          {"skipped", tally.skipped}};
}

std::string run_record(const Provenance& provenance, const Sweep& sweep) {
  return record_line("run", run_fields("run", provenance, sweep), sweep.moduli);
}

std::string resumed_record(const Provenance& provenance, const Sweep& sweep) {
  return record_line("resumed", run_fields("run", provenance, sweep), sweep.moduli);
}

std::string test_record(const TestRecord& test) {
  return record_line("test", test_fields(test), test.problem.algorithm.moduli);
}

std::string interrupted_record(std::string_view signal, Index finished, double fraction,
                               std::chrono::system_clock::time_point end) {
  return record_line(
      "interrupted",
      {{"end", timestamp(end)}, {"signal", signal}, {"finished", finished}, {"fraction", fraction}});
}

std::string end_record(const Tally& tally, std::chrono::system_clock::time_point end) {
  return record_line("end", end_fields(tally, end));
}

}  // namespace tandem
