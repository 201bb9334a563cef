#include "formats/results_file.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/names.hpp"

namespace tandem {
namespace {

using Json = nlohmann::ordered_json;

// JSON has no such numbers, and null would not tell them apart.
Json real(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return value;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json cap(Index bytes) { return bytes == kUnlimited ? Json() : Json(bytes); }
Json measured(double rate) { return rate > 0 ? real(rate) : Json(); }

std::string timestamp(std::chrono::system_clock::time_point time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(whole)),
                     std::chrono::floor<std::chrono::milliseconds>(time - whole).count());
}

template <class Value, class Convert>
Json each(const std::vector<Value>& values, Convert convert) {
  Json array = Json::array();
  for (const Value& value : values) array.push_back(convert(value));
  return array;
}

std::string line(std::string_view kind, const Json& fields) {
  Json record{{"format", "tandem-hpl-results"}, {"format_version", kResultsVersion}, {"record", kind}};
  record.update(fields);
  return record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json gpu_json(const RankInfo& rank) {
  if (!rank.has_gpu()) return {};
  return {{"name", rank.gpu.name},
          {"pci_id", rank.gpu.pci_id},
          {"uuid", rank.gpu.uuid},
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
          {"update_depth", sweep.update_depth == 0 ? Json() : Json(sweep.update_depth)}};
}

Json parameters_json(const Problem& problem) {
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

Json norms_json(const Check& check) {
  return {{"r_inf", real(check.r_inf)}, {"a_inf", real(check.a_inf)}, {"a_one", real(check.a_one)},
          {"x_inf", real(check.x_inf)}, {"x_one", real(check.x_one)}, {"b_inf", real(check.b_inf)}};
}

Json phases_json(const PhaseSeconds& phases) {
  return {{"setup", phases.setup}, {"panel", phases.panel},   {"broadcast", phases.broadcast},
          {"swap", phases.swap},   {"update", phases.update}, {"back_solve", phases.back_solve},
          {"check", phases.check}};
}

Json step_json(const StepBalance& step) {
  return {{"column", step.column},
          {"cpu_share", real(step.cpu_share)},
          {"gpu_gflops", real(step.gpu_gflops)},
          {"cpu_gflops", real(step.cpu_gflops)},
          {"gpu_wait_seconds", real(step.gpu_wait)},
          {"cpu_wait_seconds", real(step.cpu_wait)}};
}

Json result_json(const Result& result) {
  const auto rank_seconds = [&](double compute) {
    return Json{{"compute", compute}, {"wait", std::max(0.0, result.seconds - compute)}};
  };
  return {{"start", timestamp(result.start)},
          {"end", timestamp(result.end)},
          {"seconds", real(result.seconds)},
          {"gflops", real(result.gflops)},
          {"residual", result.check ? real(result.check->residual) : Json()},
          {"norms", result.check ? norms_json(*result.check) : Json()},
          {"phase_seconds", phases_json(result.phases)},
          {"update_depth", result.update_depth},
          {"cpu_share", real(result.cpu_share)},
          {"streamed", result.streamed},
          {"balance", each(result.balance, step_json)},
          {"rank_seconds", each(result.compute_seconds, rank_seconds)}};
}

}  // namespace

std::string run_record(const Provenance& provenance, const Sweep& sweep) {
  const Build& build = provenance.build;
  const Limits& limits = provenance.limits;
  const auto& input = provenance.input;
  const TransportChoice& transport = provenance.transport;
  return line("run", {{"start", timestamp(provenance.start)},
                      {"version", build.version},
                      {"commit", build.commit},
                      {"compiler", build.compiler},
                      {"mpi", build.mpi},
                      {"command", provenance.command},
                      {"environment", provenance.environment},
                      {"input", input ? Json{{"path", input->path}, {"text", input->text}} : Json()},
                      {"sweep", sweep_json(sweep)},
                      {"limits",
                       {{"host_bytes", cap(limits.caps.host)},
                        {"gpu_bytes", cap(limits.caps.gpu)},
                        {"cpu_share", or_null(limits.cpu_share)},
                        {"gpu_sms", or_null(limits.gpu_sms)}}},
                      {"ranks", each(provenance.ranks, rank_json)},
                      {"notices", provenance.notices},
                      {"transport", transport.used ? Json(name_of(*transport.used)) : Json()},
                      {"transport_trials", each(transport.trials, trial_json)}});
}

std::string test_record(const TestRecord& test) {
  constexpr std::array<std::string_view, 4> kVerdicts{"passed", "unchecked", "failed", "skipped"};
  Json fields{{"index", test.index},
              {"verdict", kVerdicts.at(static_cast<int>(test.verdict))},
              {"reason", test.reason.empty() ? Json() : Json(test.reason)}};
  fields.update(parameters_json(test.problem));
  if (test.result) fields.update(result_json(*test.result));
  return line("test", fields);
}

std::string interrupted_record(std::string_view signal, Index finished, double fraction,
                               std::chrono::system_clock::time_point end) {
  return line("interrupted",
              {{"end", timestamp(end)}, {"signal", signal}, {"finished", finished}, {"fraction", fraction}});
}

std::string end_record(const Tally& tally, std::chrono::system_clock::time_point end) {
  return line("end", {{"end", timestamp(end)},
                      {"passed", tally.passed},
                      {"unchecked", tally.unchecked},
                      {"failed", tally.failed},
                      {"skipped", tally.skipped}});
}

}  // namespace tandem
