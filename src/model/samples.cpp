#include "model/samples.hpp"

#include "lu/buffers.hpp"
#include "lu/panel_recursion.hpp"

namespace tandem::model {
namespace {

constexpr Index kLinkBuffers = Index{1} << 24;  // far larger than the host's caches
constexpr Index kLineLength = 1024;
// In step widths: twice for the rows that are swapped, then U, and where it is stored.
constexpr Index kChunkHeight = 4;

Index panel_elements(const Tuning& tuning, Index edge) {
  const Index widest = std::max(tuning.widest_step, tuning.back_solve_block);
  return padded(widest + Samples::kTallestPanel * edge) * (widest + kMostPadding);
}

Index chunk_elements(const Tuning& tuning, Index edge) {
  return kChunkHeight * tuning.widest_step * padded(edge / 2);
}

// With the LU's leading dimensions: powers of two would be slower than a real run.
View matrix_in(View memory, Index rows, Index cols) {
  return memory.as_row_major(rows, padded(cols)).col_block({0, cols});
}

View half_of(View memory, Index which) {
  return memory.row_block({which * (memory.rows / 2), (which + 1) * (memory.rows / 2)});
}

}  // namespace

Index Samples::elements(const Tuning& tuning, Index edge) {
  return 2 * panel_elements(tuning, edge) + edge * padded(edge) + chunk_elements(tuning, edge);
}

Samples::Samples(Scheduler& scheduler, WorkerPool& pool, Engine& engine, const Tuning& tuning, Index edge)
    : engine_(engine),
      tuning_(tuning),
      queue_(engine.make_queue(Priority::Stream)),
      host_leaf_(scheduler, pool, Priority::Panel),
      source_(take_random(panel_elements(tuning, edge), engine.space())),
      trailing_(take_random(edge * padded(edge), engine.space())),
      panel_(take_random(panel_elements(tuning, edge), engine.space())),
      chunk_(take_random(chunk_elements(tuning, edge), engine.space())) {
  if (engine.space() == Space::Host) return;
  on_host_ = take_random(std::min(kLinkBuffers, panel_.rows), Space::Host);
}

View Samples::take_random(Index count, Space space) {
  const Index lines = ceil_div(count, kLineLength);
  const View all = View::vector(memory_.emplace_back(engine_.allocate(lines * kLineLength, space)).get(),
                                lines * kLineLength, space);
  queue_->generate(all.as_row_major(lines, kLineLength), {.n = std::max(lines, kLineLength)});
  queue_->finish();
  return all.row_block({0, count});
}

Work Samples::update(Index depth, Index edge) const {
  const View operands = matrix_in(source_, 2 * depth, edge);
  const View c = matrix_in(trailing_, edge, edge);
  return [=](Queue& queue) {
    queue.multiply_subtract(operands.row_block({0, depth}).transposed(),
                            operands.row_block({depth, 2 * depth}), c);
  };
}

View Samples::panel_of(Index width, Index rows) const {
  return matrix_in(panel_, width + 1, width + rows).transposed();
}

void Samples::factor(Queue& queue, View panel, Index leaf_width,
                     const std::function<void(Range)>& factor_leaf) const {
  const Index width = panel.cols - 1;
  queue.copy(matrix_in(source_, panel.rows, width), panel.col_block({0, width}));
  queue.number_rows(panel.column(width), Axis{}, 0);
  factor_recursively(Multiplier(queue), panel, width, Algorithm{}, leaf_width, factor_leaf);
}

Work Samples::panel(Index width, Index rows) const {
  return [this, panel = panel_of(width, rows)](Queue& queue) {
    factor(queue, panel, engine_.leaf_width(panel.rows, Algorithm{}.nbmin),
           [&](Range leaf) { queue.factor_leaf(panel, leaf, Algorithm{}.pfact); });
  };
}

// The copies and waits of factor_shared_leaf, which itself needs a whole solve around it.
Work Samples::shared_panel(Index width, Index rows) {
  return [this, panel = panel_of(width, rows)](Queue& queue) {
    factor(queue, panel, tuning_.shared_leaf_width, [&](Range leaf) {
      const View active = panel.row_block({leaf.begin, panel.rows});
      const View columns = matrix_in(half_of(on_host_, 0), leaf.size(), active.rows).transposed();
      const View partners = half_of(on_host_, 1).row_block({0, leaf.size()});
      queue.copy(active.col_block(leaf), columns);
      host_leaf_.follow(queue);
      const auto factored =
          host_leaf_.factor_shared_leaf(columns, {.shared = columns.rows}, Algorithm{}.pfact, [](View) {});
      host_leaf_.copy(factored->partners(), partners);
      host_leaf_.call([factored] {});  // owns the partners until here
      queue.follow(host_leaf_);
      queue.copy(columns, active.col_block(leaf));
      for (const Range others : {Range{0, leaf.begin}, Range{leaf.end, active.cols}})
        queue.swap_rows(active.col_block(others), partners);

      const View pivot_rows = half_of(on_host_, 1).as_row_major(leaf.size(), active.cols);
      queue.copy(active.row_block({0, leaf.size()}), pivot_rows);
      host_leaf_.follow(queue);
      queue.follow(host_leaf_);
      queue.copy(pivot_rows, active.row_block({0, leaf.size()}));
    });
  };
}

Work Samples::prepare(Index width, Index cols) const {
  panel(width, width)(*queue_);
  queue_->finish();
  const View factored = panel_of(width, width);
  const View all = matrix_in(chunk_, kChunkHeight * width, cols);
  const View u = all.row_block({2 * width, 3 * width});
  return [=](Queue& queue) {
    queue.pull_pivot_rows(all.row_block({0, 2 * width}), factored.column(width), 0, u);
    queue.solve_unit_lower(factored.block({0, width}, {0, width}), u);
    queue.copy(u, all.row_block({3 * width, all.rows}));
  };
}

Work Samples::solve_upper(Index order) const {
  return [u = matrix_in(source_, order, order), x = panel_.row_block({0, order})](Queue& queue) {
    queue.fill(x, 1);
    queue.solve_upper(u, x);
  };
}

Work Samples::copy_in_memory() const {
  const auto lines = [&](Index which) {
    return half_of(trailing_, which).as_row_major(copied_in_memory() / kLineLength, kLineLength);
  };
  return [from = lines(0), to = lines(1)](Queue& queue) { queue.copy(from, to); };
}

Work Samples::copy_to_engine(Index count) const {
  return [from = on_host_.row_block({0, count}), to = panel_.row_block({0, count})](Queue& queue) {
    queue.copy(from, to);
  };
}

Work Samples::copy_both_ways() const {
  return [this, inward = copy_to_engine(copied_over_link())](Queue& queue) {
    queue_->follow(queue);
    queue_->copy(source_.row_block({0, copied_over_link()}), half_of(on_host_, 1));
    inward(queue);
    queue.follow(*queue_);
  };
}

}  // namespace tandem::model
