#include "machine/workloads.hpp"

#include <cmath>
#include <utility>

namespace tandem::machine {
namespace {

constexpr Index kLineLength = 2048;  ///< the buffers are cut in lines, which the host's threads share out

View as_lines(View values) { return values.as_row_major(values.rows / kLineLength, kLineLength); }

}  // namespace

Bench::Bench(Scheduler& scheduler, std::unique_ptr<Engine> engine, Index count, Index host_count)
    : scheduler_(scheduler),
      engine_(std::move(engine)),
      memory_(engine_->allocate(count, engine_->space())),
      host_memory_(engine_->allocate(host_count, Space::Host)),
      queue_(engine_->make_queue(Priority::Bulk)),
      values_(View::vector(memory_.get(), count - count % kLineLength, engine_->space())),
      host_values_(as_lines(View::vector(host_memory_.get(), host_count))),
      host_values_twin_(as_lines(values_.row_block({0, host_values_.size()}))) {
  // Random values draw a run's power, and zeros do not. The copy maps the host's pages.
  queue_->generate(as_lines(values_), {.n = std::max(kLineLength, values_.rows / kLineLength)});
  queue_->copy(host_values_twin_, host_values_);
  queue_->finish();
}

Index Bench::largest_edge(Index depth) const {
  return static_cast<Index>(std::sqrt(static_cast<double>(values_.size() + depth * depth))) - depth;
}

Workload Bench::dgemm(Index edge, Index depth) const {
  const View all = values_.as_row_major(2 * depth + edge, edge);
  const ConstView l = all.row_block({0, depth}).transposed();
  const ConstView u = all.row_block({depth, 2 * depth});
  const View trailing = all.row_block({2 * depth, all.rows});
  return {[=, this] { queue_->multiply_subtract(l, u, trailing); },
          2e-9 * static_cast<double>(trailing.size() * depth)};
}

Workload Bench::copy(ConstView from, View to) const {
  return {[=, this] { queue_->copy(from, to); }, 1e-9 * static_cast<double>(to.size() * sizeof(double))};
}

Workload Bench::copy_in() const { return copy(host_values_, host_values_twin_); }

Workload Bench::copy_out() const { return copy(host_values_twin_, host_values_); }

Workload Bench::launches() const {
  constexpr Index kLaunchesPerStep = 16;  // hides what rate() adds to each step
  const auto add_step = [this] {
    for (Index launch = 0; launch < kLaunchesPerStep; ++launch) {
      queue_->fill(values_.row_block({0, 1}), 0);
      queue_->finish();
    }
  };
  return {add_step, kLaunchesPerStep};
}

double Bench::rate(const Workload& workload, double seconds) const {
  const double start = now();
  double steps = 0;
  Event previous;
  do {
    workload.add_step();
    ++steps;
    // Staying a step ahead keeps a GPU busy while the driver wakes up.
    scheduler_.wait(std::exchange(previous, queue_->record()));
  } while (now() - start < seconds);
  queue_->finish();
  return steps * workload.amount / (now() - start);
}

}  // namespace tandem::machine
