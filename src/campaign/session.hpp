// What every subcommand that solves starts with, and one test with its telemetry.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "campaign/memory_budget.hpp"
#include "formats/test_record.hpp"
#include "machine/meter.hpp"
#include "machine/site.hpp"
#include "tandem/solver.hpp"

namespace tandem {

struct SessionOptions {
  Limits limits;
  Transport transport = Transport::Auto;
  bool needs_rates = false;  ///< measures DGEMM for the inventory even if the solver would not
  bool meters = true;
};

/// Collective. Throws InputError, on all ranks, if the transport does not work.
Solver open_solver(const Communicator& ranks, const machine::Site& site, const SessionOptions& options);

/// Collective. Watches the rank's GPU and, on the first of `ranks` on each node, its CPUs; or nothing.
machine::Meter open_meter(const Communicator& ranks, const machine::Site& site, bool meters);

/// The record of a test that the solver was given.
TestRecord judge(Index index, const Problem& problem, Result result, double threshold);

struct MeteredResult {
  Result result;
  std::optional<Telemetry> telemetry;  ///< if a rank has sensors, and it took kShortestMeteredSeconds
};

/// The ranks of a solver, which may be any part of the job, with their inventory, memory and sensors. It
/// takes the free memory of its nodes for its own, so sessions that share a node need caps in their limits.
/// All but the accessors and request() is collective.
class Session {
 public:
  /// The first three must outlive the session.
  Session(const Communicator& ranks, const machine::Site& site, Solver& solver,
          const SessionOptions& options);

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] const machine::Site& site() const { return site_; }
  [[nodiscard]] const std::vector<RankInfo>& inventory() const { return inventory_; }
  [[nodiscard]] const MemoryBudget& budget() const { return budget_; }
  [[nodiscard]] Solver& solver() const { return solver_; }

  /// Adds the limits, the inventory, the transport, and the notices of the site and of its health.
  void describe(Provenance& provenance) const;

  /// With this rank's share of the memory, for a problem that has no shortfall in the budget.
  [[nodiscard]] Request request(const Problem& problem) const;

  /// For whole solves and slices. One without telemetry costs no message and no reading.
  MeteredResult solve(Request request);

  /// Skips a problem that does not fit, or else solves and judges it. A `threshold` of 0 turns the check off.
  /// `adjust` may change the request first.
  TestRecord run_test(Index index, const Problem& problem, double threshold,
                      const std::function<void(Request&)>& adjust = {});

  /// Whether a test that is long enough will have Power::watts.
  [[nodiscard]] bool meters_power() const;

  /// Each rank's GPU since the session began, in short tests and between tests too. On rank 0 only.
  std::vector<GpuHealth> health();

 private:
  const Communicator& ranks_;
  const machine::Site& site_;
  Solver& solver_;
  SessionOptions options_;
  machine::Meter meter_;  // before the inventory, so that NVML is started once
  bool has_sensors_;      // on any rank
  std::vector<RankInfo> inventory_;
  MemoryBudget budget_;
};

}  // namespace tandem
