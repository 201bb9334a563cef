#include "campaign/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "campaign/inventory.hpp"
#include "campaign/power.hpp"
#include "formats/input_error.hpp"
#include "formats/quantities.hpp"
#include "formats/sweep.hpp"
#include "machine/health.hpp"

namespace tandem {
namespace {

// On rank 0.
template <class Value>
std::vector<Value> gather_values(const Communicator& ranks, const Value& own) {
  static_assert(std::is_trivially_copyable_v<Value>);
  std::vector<Value> values;
  for (const std::string& bytes : ranks.gather({reinterpret_cast<const char*>(&own), sizeof own}, 0))
    std::memcpy(static_cast<void*>(&values.emplace_back()), bytes.data(), sizeof own);
  return values;
}

std::string explain(const Shortfall& shortfall, std::optional<Index> largest_order) {
  return fmt::format(
      "it needs {} of {}, and {} is available; {}", show_bytes(shortfall.needed), shortfall.of,
      show_bytes(shortfall.available),
      largest_order ? fmt::format("the largest N that fits is {}", *largest_order) : "no N fits");
}

}  // namespace

Solver open_solver(const Communicator& ranks, const machine::Site& site, const SessionOptions& options) {
  Resources resources = site.resources;
  if (site.gpu) resources.gpu_sms = options.limits.gpu_sms;
  resources.transport = options.transport;
  resources.monitor = ranks.monitor();
  try {
    return {ranks.handle(), resources};
  } catch (const TransportError& shared_by_all_ranks) {
    throw InputError(shared_by_all_ranks.what());
  }
}

machine::Meter open_meter(const Communicator& ranks, const machine::Site& site, bool meters) {
  machine::MeterSources sources;
  if (meters && site.gpu) sources.gpu = site.gpu->pci_id;
  if (meters && ranks.node().rank() == 0) sources.powercap = machine::kPowercapFolder;
  // A new thread starts on the driver's core, where each reading would hold up the GPU and MPI.
  return machine::Meter(sources, [resources = site.resources] {
    if (resources.bind_thread) resources.bind_thread(resources.threads - 1);
  });
}

TestRecord judge(Index index, const Problem& problem, Result result, double threshold) {
  switch (result.status) {
    case Status::OutOfMemory:
      return {index, problem, Verdict::Skipped,
              "a rank could not allocate memory that was free at the start; look for other jobs or a ulimit"};
    case Status::ZeroPivot:
      return {index, problem, Verdict::Skipped,
              fmt::format("the pivot of column {} is exactly zero", result.zero_pivot + 1)};
    case Status::NotFinite:
      return {index, problem, Verdict::Failed, "a pivot or the solution is NaN or infinite",
              std::move(result)};
    case Status::Sliced:
      throw std::logic_error("a slice is no test");
    case Status::Solved:
      break;
  }
  // The residual may pass in spite of it.
  if (!result.faults.empty())
    return {index, problem, Verdict::Failed, "the checksums show a silent corruption", std::move(result)};
  Verdict verdict = Verdict::Unchecked;
  if (threshold > 0) verdict = result.check.value().passes(threshold) ? Verdict::Passed : Verdict::Failed;
  return {index, problem, verdict, "", std::move(result)};
}

Session::Session(const Communicator& ranks, const machine::Site& site, Solver& solver,
                 const SessionOptions& options)
    : ranks_(ranks),
      site_(site),
      solver_(solver),
      options_(options),
      meter_(open_meter(ranks, site, options.meters)),
      has_sensors_(ranks.reduce(meter_.has_sensors() ? 1 : 0, Reduction::Max) != 0),
      inventory_(take_inventory(ranks, site, solver,
                                options.needs_rates || (site.gpu && options.limits.cpu_share != 0.0))),
      budget_(inventory_, options.limits) {}

void Session::describe(Provenance& provenance) const {
  provenance.limits = options_.limits;
  provenance.ranks = inventory_;
  provenance.transport = solver_.transport();
  std::vector<std::string>& notices = provenance.notices;
  notices.insert(notices.end(), site_.notices.begin(), site_.notices.end());
  if (options_.transport != Transport::Auto && (!site_.gpu || ranks_.size() == 1))
    notices.emplace_back("--transport has no effect without several ranks on GPUs.");
  for (const std::string& finding : machine::check_health(ranks_, site_)) notices.push_back(finding);
}

Request Session::request(const Problem& problem) const {
  return {.problem = problem,
          .sharing = budget_.sharing(problem, ranks_.rank()),
          .locates_faults = options_.limits.locates_faults};
}

MeteredResult Session::solve(Request request) {
  request.on_clock = [this, callers = std::move(request.on_clock)](bool running) {
    meter_.on_clock(running);
    if (callers) callers(running);
  };
  Result result = solver_.solve(request);
  if (!has_sensors_ || result.seconds < kShortestMeteredSeconds) return {std::move(result)};

  Telemetry telemetry{.ranks = gather_values(ranks_, meter_.during(result.start, result.seconds))};
  if (ranks_.rank() == 0) {
    telemetry.ranks.resize(grid_size(request.problem.grid));
    telemetry.series = meter_.series(result.start, result.seconds);
    telemetry.power = total_power(telemetry.ranks, inventory_);
  }
  ranks_.broadcast(std::as_writable_bytes(std::span(&telemetry.power, 1)), 0);
  return {std::move(result), std::move(telemetry)};
}

TestRecord Session::run_test(Index index, const Problem& problem, double threshold,
                             const std::function<void(Request&)>& adjust) {
  if (const auto shortfall = budget_.shortfall(problem))
    return {index, problem, Verdict::Skipped, explain(*shortfall, budget_.largest_order(problem))};
  Request wanted = request(problem);
  wanted.check = threshold > 0;
  if (adjust) adjust(wanted);
  MeteredResult metered = solve(std::move(wanted));
  TestRecord test = judge(index, problem, std::move(metered.result), threshold);
  if (test.result) test.telemetry = std::move(metered.telemetry);
  return test;
}

bool Session::meters_power() const {
  const int rank = ranks_.rank();
  const bool leads_node =
      std::ranges::find(inventory_, site_.node, &RankInfo::node) - inventory_.begin() == rank;
  const bool has_its_part = site_.gpu ? meter_.has_gpu_power() : meter_.has_cpu_power() || !leads_node;
  return ranks_.reduce(has_its_part ? 1 : 0, Reduction::Min) != 0;
}

std::vector<GpuHealth> Session::health() { return gather_values(ranks_, meter_.health()); }

}  // namespace tandem
