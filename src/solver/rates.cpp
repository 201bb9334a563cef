#include "solver/rates.hpp"

namespace tandem {

double measure_dgemm(Engine& engine, Queue& queue, Index edge, Index depth, double seconds) {
  const Index rows = edge + 2 * depth;
  const Allocation memory = engine.allocate(rows * edge, engine.space());
  const View all = View::vector(memory.get(), rows * edge, engine.space()).as_row_major(rows, edge);
  queue.generate(all, {.n = rows});

  const auto time_of = [&](Index repeats) {
    const Event begin = queue.stamp();
    for (Index i = 0; i < repeats; ++i) {
      queue.multiply_subtract(all.row_block({0, depth}).transposed(), all.row_block({depth, 2 * depth}),
                              all.row_block({2 * depth, rows}));
    }
    const Event end = queue.stamp();
    queue.finish();
    return end.time() - begin.time();
  };
  time_of(1);       // loads the kernel
  double best = 0;  // a moment's disturbance must not set the split
  for (Index repeats = 1;; repeats *= 2) {
    const double elapsed = time_of(repeats);
    best = std::max(best, 2e-9 * static_cast<double>(repeats * edge * edge * depth) / elapsed);
    if (elapsed >= seconds && repeats > 1) return best;
  }
}

}  // namespace tandem
