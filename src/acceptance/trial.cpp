#include "acceptance/trial.hpp"

#include <fmt/format.h>

#include <set>

#include "formats/names.hpp"

namespace tandem::acceptance {
namespace {

// FNV-1a: it has to be the same on every machine and in every release, and no one is trying to fool it.
template <class Values>
std::string digest_of(const Values& values) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : std::as_bytes(std::span(values)))
    hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

// The memory that happens to be free differs from node to node. It matters only where it shapes the layout.
std::string describe_layout(const Request& request, int rank, bool on_gpu) {
  const Sharing& sharing = request.sharing;
  const Memory used = memory_needed(request.problem, rank, on_gpu, sharing);
  const Memory unconfined = memory_needed(request.problem, rank, on_gpu, {.cpu_share = sharing.cpu_share});
  const bool budget_matters = used.gpu != unconfined.gpu || (on_gpu && sharing.cpu_share != 0.0);
  const Memory budget = budget_matters ? sharing.budget : Memory{};
  return fmt::format("{} {} {} {}", used.host, used.gpu, budget.host, budget.gpu);
}

// All that may change the order or the rounding of this rank's operations.
std::string describe_arithmetic(const Session& session, const Provenance& provenance,
                                const Request& request) {
  const RankInfo& own = session.inventory()[session.ranks().rank()];
  const Problem& problem = request.problem;
  std::vector<std::string> facts{
      provenance.build.version,
      provenance.build.commit,
      provenance.build.compiler,
      provenance.build.mpi,
      own.cpu_model,
      own.blas.version,
      own.blas.kernel,
      own.gpu.name,
      own.cuda_driver,
      own.cuda_runtime,
      own.cublas,
      variant_code(problem),
      describe_layout(request, session.ranks().rank(), own.has_gpu()),
      fmt::format("{} {} {} {} {} {} {}", problem.n, problem.nb, problem.grid.p, problem.grid.q,
                  name_of(problem.algorithm.swap), problem.algorithm.swap_threshold,
                  problem.algorithm.update_depth),
      fmt::format("{} {} {} {} {} {}", own.threads, session.site().resources.driver_has_core,
                  own.gpu.multiprocessors, provenance.limits.gpu_sms.value_or(0),
                  request.sharing.cpu_share.value_or(0), request.locates_faults)};
  for (const auto& [name, value] : provenance.environment) {
    if (name.starts_with("CUBLAS_")) facts.push_back(fmt::format("{}={}", name, value));
  }
  return digest_of(fmt::format("{}", fmt::join(facts, "\n")));
}

std::optional<bool> grew(std::optional<double> before, std::optional<double> now) {
  return now ? std::optional(*now > before.value_or(0)) : std::nullopt;
}

Sensors news(const GpuHealth& before, const GpuHealth& now, const RankTelemetry& during) {
  Sensors sensors{.watts = during.gpu_watts,
                  .celsius = during.gpu_celsius,
                  .clock_mhz = during.gpu_mhz,
                  .thermal_slowdown = grew(before.thermal_slowdown_seconds, now.thermal_slowdown_seconds),
                  .hardware_slowdown = grew(before.hardware_slowdown_seconds, now.hardware_slowdown_seconds)};
  if (now.ecc_uncorrected)
    sensors.ecc_errors = std::max<Index>(0, *now.ecc_uncorrected - before.ecc_uncorrected.value_or(0));
  return sensors;
}

}  // namespace

Trial::Trial(Session& session, int launch_rank, const Provenance& provenance, const Problem& problem,
             double threshold)
    : session_(session),
      problem_(problem),
      threshold_(threshold),
      checksums_(provenance.limits.locates_faults),
      health_(session.ranks().size()) {
  const Communicator& ranks = session.ranks();
  for (const std::string& text : ranks.gather(std::to_string(launch_rank), 0))
    launch_ranks_.push_back(std::stoi(text));

  const Request request = session.request(problem);
  const std::vector<std::string> all = ranks.gather(describe_arithmetic(session, provenance, request), 0);
  if (!session.site().gpu || request.sharing.cpu_share)
    arithmetic_ = digest_of(fmt::format("{}", fmt::join(all, "")));
}

TestRecord Trial::run(Index index, const std::function<void(double, double)>& on_progress) {
  return session_.run_test(index, problem_, threshold_, [&](Request& request) {
    request.times_ranks = true;
    request.on_progress = on_progress;
  });
}

Round Trial::account_of(const TestRecord& test) {
  const std::vector<GpuHealth> health = session_.health();
  if (session_.ranks().rank() != 0) return {};

  Round round{.solves = {solve_of(test)}};
  const std::vector<bool> reads_gpu = first_on_gpu(session_.inventory());
  for (std::size_t rank = 0; rank < health.size(); ++rank) {
    if (!reads_gpu[rank]) continue;
    const RankTelemetry during = test.telemetry ? test.telemetry->ranks.at(rank) : RankTelemetry{};
    round.gpus.push_back({launch_ranks_[rank], news(health_[rank], health[rank], during)});
  }
  health_ = health;
  return round;
}

Solve Trial::solve_of(const TestRecord& test) const {
  Solve solve{.ranks = launch_ranks_,
              .n = problem_.n,
              .nb = problem_.nb,
              .p = problem_.grid.p,
              .q = problem_.grid.q,
              .verdict = test.verdict,
              .reason = test.reason,
              .checksums = checksums_};
  if (!test.result) return solve;
  const Result& result = *test.result;
  solve.gflops = result.gflops;
  solve.residual = result.check.value().residual;
  solve.cpu_share = result.cpu_share;
  solve.arithmetic = arithmetic_;
  solve.digest = digest_of(result.x);
  solve.faults = result.faults;
  for (Fault& fault : solve.faults) fault.rank = launch_ranks_.at(fault.rank);
  if (test.verdict == Verdict::Failed && solve.reason.empty())
    solve.reason = fmt::format("the residual is {:.3g}, and must be below {}", solve.residual, threshold_);
  return solve;
}

std::vector<bool> first_on_gpu(const std::vector<RankInfo>& ranks) {
  std::set<std::pair<int, std::string>> seen;
  std::vector<bool> first;
  first.reserve(ranks.size());
  for (const RankInfo& rank : ranks)
    first.push_back(rank.has_gpu() && seen.emplace(rank.node, rank.gpu.pci_id + rank.gpu.uuid).second);
  return first;
}

}  // namespace tandem::acceptance
