#include "tuning/live_stage.hpp"

#include <fmt/core.h>

#include "formats/sweep.hpp"
#include "grid/narrow.hpp"

namespace tandem::tuning {

LiveStage::LiveStage(const Communicator& world, const machine::Site& site, std::vector<int> all_cpus,
                     const SessionOptions& options, Deadline deadline)
    : world_(world),
      site_(site),
      launched_(site.resources),
      all_cpus_(std::move(all_cpus)),
      options_(options),
      deadline_(deadline) {
  open();
  // Later solvers need neither try the transports nor measure rates for the inventory.
  options_.transport = solver_->transport().used.value_or(options.transport);
  options_.needs_rates = false;
}

void LiveStage::open() {
  // NOLINTNEXTLINE(modernize-make-unique): a Solver cannot be moved
  solver_.reset(new Solver(open_solver(world_, site_, options_)));
  session_.emplace(world_, site_, *solver_, options_);
}

Staffing LiveStage::staffing() const {
  return {.threads = narrow(world_.reduce(launched_.threads, Reduction::Min)),
          .most_threads_per_core =
              narrow(world_.reduce(std::ssize(all_cpus_) / launched_.threads, Reduction::Min))};
}

void LiveStage::staff(const Crew& crew) {
  if (std::exchange(crew_, crew) == crew) return;
  session_.reset();
  solver_.reset();
  Resources& resources = site_.resources = launched_;
  if (crew.threads) resources.threads = *crew.threads;
  if (crew.threads_per_core) {
    resources.threads *= *crew.threads_per_core;
    resources.bind_thread = machine::thread_binder(site_, all_cpus_);
  }
  open();
}

std::optional<Timing> LiveStage::solve(const Setting& setting, std::optional<Index> stop_at_column) {
  Request request = session().request(setting.problem);
  request.sharing.cpu_share = setting.cpu_share;
  request.stop_at_column = stop_at_column;
  const MeteredResult metered = session().solve(request);
  const Result& result = metered.result;
  if (result.status == Status::OutOfMemory) return std::nullopt;
  if (on_solved) on_solved(setting, metered);

  if (!stop_at_column) {
    const TestRecord test = judge(0, setting.problem, result, Sweep{}.threshold);
    tally_.add(test.verdict);
    if (test.verdict != Verdict::Passed) {
      const Problem& problem = setting.problem;
      throw WrongAnswer(fmt::format(
          "a whole solve with N = {} and NB = {} on {} x {} gave a wrong answer, so nothing is tuned: {}",
          problem.n, problem.nb, problem.grid.p, problem.grid.q,
          test.reason.empty() ? fmt::format("its residual is {:.3g}", result.check.value().residual)
                              : test.reason));
    }
  }
  return Timing{result.seconds, metered.telemetry ? metered.telemetry->power.watts : std::nullopt};
}

double LiveStage::seconds_left() const {
  double left = std::chrono::duration<double>(deadline_ - std::chrono::steady_clock::now()).count();
  world_.reduce({&left, 1}, Reduction::Min);
  return left;
}

}  // namespace tandem::tuning
