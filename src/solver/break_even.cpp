#include "solver/break_even.hpp"

#include "lu/emulation.hpp"

namespace tandem {
namespace {

// An emulated flop takes a constant time, plus one that is inverse to the effective depth.
struct Reading {
  double inverse_depth = 0;
  double nanoseconds_per_flop = 0;
};

Reading time_product(const Multiplier& multiplier, ConstView a, ConstView b, View c) {
  Queue& queue = multiplier.queue();
  // The first loads the kernels, and a moment's disturbance must not turn emulation off.
  constexpr int kReadings = 4;
  double seconds = HUGE_VAL;
  for (int reading = 0; reading < kReadings; ++reading) {
    const Event begin = queue.stamp();
    multiplier.multiply_subtract({a}, b, c);
    const Event end = queue.stamp();
    queue.finish();
    seconds = std::min(seconds, end.time() - begin.time());
  }
  return {1 / effective_depth(c.rows, c.cols, a.cols, false),
          1e9 * seconds / (2 * static_cast<double>(c.size() * a.cols))};
}

}  // namespace

BreakEven measure_break_even(const Layout& layout, const Buffers& buffers, Queues& queues,
                             double native_gflops) {
  constexpr Index kDepthRatio = 8;
  const Index depth = std::min(layout.steps.widest(), kMostEmulatedDepth);
  const Range rows{0, std::min(layout.local_rows, layout.tuning.emulated_strip)};
  const Range cols{0, std::min(layout.device_cols, layout.tuning.emulated_strip)};
  if (rows.empty() || cols.empty()) return {0, native_gflops};
  if (depth < kDepthRatio) return {.gflops = native_gflops};

  const View a = buffers.panels.column(0).as_column_major(rows.size(), depth);
  const View b = buffers.u.block({0, depth}, cols);
  const View c = buffers.device_matrix.block(rows, cols);
  Queue& queue = *queues.panel;
  // Zeros would draw less power.
  for (const View part : {a.transposed(), b, c}) queue.generate(part, {.n = part.rows + part.cols});

  Emulation always(layout, buffers, queues, 0);
  const Range few{0, depth / kDepthRatio};
  const Reading deep = time_product(always.on(queue), a, b, c);
  const Reading shallow = time_product(always.on(queue), a.col_block(few), b.row_block(few), c);

  const double gain = 1 / native_gflops - deep.nanoseconds_per_flop;
  if (gain <= 0) return {.gflops = native_gflops};
  // However the readings fall, nothing is emulated that is far shallower than both.
  const double loss = std::max(shallow.nanoseconds_per_flop - deep.nanoseconds_per_flop, gain / kDepthRatio);
  return {1 / std::lerp(deep.inverse_depth, shallow.inverse_depth, gain / loss),
          1 / deep.nanoseconds_per_flop};
}

}  // namespace tandem
