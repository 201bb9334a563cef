#pragma once

#include <cmath>
#include <random>

#include "support/rig.hpp"

namespace tandem::testing {

enum class Major { Row, Column };

// Random matrices in the engine's memory, each with a twin on the host.
class Bench {
 public:
  struct Matrix {
    View device;
    View host;
  };

  explicit Bench(const RigOptions& options = {})
      : pool_(rig_resources(options)),
        scheduler_(pool_, true),
        engine_(rig_parts(options).make_engine(scheduler_, pool_)),
        queue_(engine_->make_queue(Priority::Panel)) {}

  Queue& queue() { return *queue_; }
  Engine& engine() { return *engine_; }

  Matrix random(Index rows, Index cols, Major major) {
    const Matrix matrix{allocate(rows, cols, major, engine_->space()),
                        allocate(rows, cols, major, Space::Host)};
    for_each(matrix.host, [&](Index i, Index j) {
      matrix.host(i, j) = std::uniform_real_distribution(-1.0, 1.0)(random_);
    });
    upload(matrix);
    return matrix;
  }

  View scratch(Index count) {
    memory_.push_back(engine_->allocate(count, engine_->space()));
    return View::vector(memory_.back().get(), count, engine_->space());
  }

  void upload(const Matrix& matrix) {
    queue_->copy(matrix.host, matrix.device);
    queue_->finish();
  }

  View fetch(const Matrix& matrix) {
    const View fetched = allocate(matrix.host.rows, matrix.host.cols, Major::Column, Space::Host);
    queue_->copy(matrix.device, fetched);
    queue_->finish();
    return fetched;
  }

  // The largest difference between the twins.
  double error(const Matrix& matrix) {
    const View fetched = fetch(matrix);
    double largest = 0;
    for_each(fetched, [&](Index i, Index j) {
      const double difference = std::abs(fetched(i, j) - matrix.host(i, j));
      largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
    });
    return largest;
  }

  template <class Visit>
  static void for_each(View shape, const Visit& visit) {
    for (Index j = 0; j < shape.cols; ++j) {
      for (Index i = 0; i < shape.rows; ++i) visit(i, j);
    }
  }

 private:
  View allocate(Index rows, Index cols, Major major, Space space) {
    if (major == Major::Row) return allocate(cols, rows, Major::Column, space).transposed();
    const Index count = (rows + 3) * cols;
    memory_.push_back(engine_->allocate(count, space));
    return View::vector(memory_.back().get(), count, space)
        .as_column_major(rows + 3, cols)
        .row_block({0, rows});
  }

  std::vector<Allocation> memory_;
  WorkerPool pool_;
  Scheduler scheduler_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Queue> queue_;
  std::mt19937 random_{1};
};

}  // namespace tandem::testing
