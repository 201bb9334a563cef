#include "lu/checksums.hpp"

#include <cmath>
#include <limits>

namespace tandem {
namespace {

// What rounding can put between the two sums of one column of HPL's matrix, whose elements stay near a
// tenth of sqrt(eliminated). The errors of the additions and of each step's product add up as random ones.
double rounding_bound(const Layout& layout, Index eliminated) {
  constexpr double kEpsilon = 0x1p-53;
  constexpr double kMargin = 4;
  const auto rows = static_cast<double>(layout.local_rows + layout.steps.widest());
  const auto columns = static_cast<double>(eliminated + 16);
  const auto depth = static_cast<double>(layout.steps.widest());
  // The default count of moduli errs as much as FP64 does.
  const double emulation =
      layout.emulates() ? Moduli(kDefaultModuli).norm / Moduli(layout.problem.algorithm.moduli).norm : 0;
  return kMargin * kEpsilon * std::sqrt(columns) *
         (rows + (1 + emulation) * std::sqrt(columns * depth * rows));
}

// sums -= factor times the sum of `rows`, where `factors` is all ones or all minus ones.
void subtract_sum(Queue& queue, ConstView factors, ConstView rows, View sums) {
  queue.multiply_subtract(factors.row_block({0, rows.rows}).transposed(), rows, sums);
}

}  // namespace

Checksums::Checksums(const Context& context)
    : context_(context), reader_(context.scheduler), cpu_border_(context.layout.local_cols) {
  const ChecksumBuffers& buffers = context.buffers.checksums;
  const Range all{0, context.layout.local_cols};
  Queue& queue = *context.queues.panel;
  queue.fill(buffers.ones, 1);
  queue.fill(buffers.minus_ones, -1);
  queue.fill(buffers.sums, 0);
  for (const Slab& slab : context.matrix.slabs(all)) add_rows(queue, slab.values, slab.cols);
  context.matrix.in_use_until(all, queue.record());
}

View Checksums::sums_of(Range cols) const {
  return context_.buffers.checksums.sums.row_block(cols).transposed();
}

View Checksums::sums_of_l(const Panel& panel) const {
  return context_.buffers.checksums.of_l.column(panel.slot).row_block({0, panel.width()}).transposed();
}

void Checksums::add_up(Panel& panel) const {
  Queue& queue = *context_.queues.panel;
  queue.wait(panel.ready);
  queue.fill(sums_of_l(panel), 0);
  subtract_sum(queue, context_.buffers.checksums.minus_ones, panel.l21(), sums_of_l(panel));
  panel.ready = queue.record();
}

void Checksums::subtract_rows(Queue& queue, ConstView rows, Range cols) const {
  subtract_sum(queue, context_.buffers.checksums.ones, rows, sums_of(cols));
}

void Checksums::add_rows(Queue& queue, ConstView rows, Range cols) const {
  subtract_sum(queue, context_.buffers.checksums.minus_ones, rows, sums_of(cols));
}

void Checksums::update(Queue& queue, const Panel& panel, ConstView u, Range cols) const {
  queue.multiply_subtract(sums_of_l(panel), u, sums_of(cols));
}

void Checksums::begin_update(const Panel& panel, Index cpu_border) {
  const Layout& layout = context_.layout;
  border_before_ = std::exchange(cpu_border_, cpu_border);
  window_ = {compared_until_, panel.step.begin};
  // Columns that change hands are compared too, so that a fault is put down to the right processor.
  due_ = {std::min(border_before_, cpu_border_), std::max(border_before_, cpu_border_)};
  if (updates_ > 0 &&
      (updates_ % layout.tuning.steps_per_comparison == 0 || panel.step.end == layout.problem.n)) {
    due_ = {0, layout.local_cols};
    compared_until_ = panel.step.begin;
  }
  ++updates_;
}

void Checksums::compare_due(Queue& queue, Range cols) {
  const Range due = cols.intersect(due_);
  if (due.empty()) return;
  compare(queue, due, window_, border_before_);
  context_.matrix.in_use_until(due, reader_.record());
}

void Checksums::compare_panel(const Panel& panel) {
  const Range cols = context_.layout.cols.local_of_global(panel.step);
  if (cols.empty()) return;
  Queue& queue = *context_.queues.panel;
  context_.matrix.await(queue, cols);
  compare(queue, cols, {compared_until_, panel.step.begin}, cols.end);
}

void Checksums::compare(Queue& queue, Range cols, Range window, Index cpu_border) {
  const Layout& layout = context_.layout;
  const ChecksumBuffers& buffers = context_.buffers.checksums;
  const Range rows = layout.rows.local_of_global({window.end, layout.problem.n});

  queue.copy(buffers.sums.row_block(cols), buffers.differences.row_block(cols));
  for (const Slab& slab : context_.matrix.slabs(cols)) {
    subtract_sum(queue, buffers.ones, slab.values.row_block(rows),
                 buffers.differences.row_block(slab.cols).transposed());
  }
  queue.copy(buffers.differences.row_block(cols), buffers.on_host.row_block(cols));
  reader_.follow(queue);
  reader_.call([=, this] { judge(cols, window, cpu_border); });
}

void Checksums::judge(Range cols, Range window, Index cpu_border) {
  const double bound = rounding_bound(context_.layout, window.end);
  for (Index col = cols.begin; col < cols.end; ++col) {
    const double error = std::abs(context_.buffers.checksums.on_host(col)) / bound;
    const Fault fault{.on_gpu = context_.layout.on_gpu && col < cpu_border,
                      .first_column = window.begin,
                      .end_column = window.end,
                      .error = std::isfinite(error) ? error : std::numeric_limits<double>::max()};
    if (fault.error > 1 && (!fault_ || comes_before(fault, *fault_))) fault_ = fault;
  }
}

std::optional<Fault> Checksums::finish() {
  reader_.finish();
  return fault_;
}

bool comes_before(const Fault& a, const Fault& b) {
  return std::pair(a.end_column, -a.error) < std::pair(b.end_column, -b.error);
}

}  // namespace tandem
