#include "problem/system.hpp"

#include <cmath>
#include <limits>

namespace tandem {
namespace {

// Elements of a caller's matrix that are asked for between two waits.
constexpr Index kElementsPerLoad = Index{1} << 20;

void load_elements(const Context& context, const Request& request, const Slab& slab) {
  const Layout& layout = context.layout;
  Queue& queue = *context.queues.panel;
  const Index width = slab.cols.size();
  for (const Range rows : Range{0, layout.local_rows}.pieces(ceil_div(kElementsPerLoad, width))) {
    std::vector<double> values(rows.size() * width);
    for (Index row = rows.begin; row < rows.end; ++row) {
      const View line = View::vector(&values[(row - rows.begin) * width], width);
      const Index i = layout.rows.global_of_local(row);
      for (Index col = 0; col < width; ++col) {
        line(col) = request.element(i, layout.cols.global_of_local(slab.cols.begin + col));
      }
    }
    // Only now, so that nothing in the queue points at `values` if the caller's function throws.
    const View block = View::vector(values.data(), std::ssize(values)).as_row_major(rows.size(), width);
    for (Index row = 0; row < rows.size(); ++row) {
      queue.copy(block.row_block({row, row + 1}), slab.values.row_block(rows).row_block({row, row + 1}));
    }
    queue.finish();
  }
}

// MPI's maximum, like std::max, may drop a NaN. Infinity fails the check as surely.
double magnitude(double value) {
  return std::isnan(value) ? std::numeric_limits<double>::infinity() : std::abs(value);
}

double largest_magnitude(ConstView values) {
  double largest = 0;
  for (Index i = 0; i < values.rows; ++i) largest = std::max(largest, magnitude(values(i)));
  return largest;
}

// Brings consecutive columns to the host, and adds them up over `ranks`.
View sum_over(const Communicator& ranks, Queue& queue, ConstView columns, std::vector<double>& storage) {
  storage.resize(columns.size());
  const View sums = View::vector(storage.data(), columns.size()).as_column_major(columns.rows, columns.cols);
  queue.copy(columns, sums);
  queue.finish();
  ranks.reduce(storage, Reduction::Sum);
  return sums;
}

}  // namespace

void load_system(const Context& context, const Request& request) {
  const Layout& layout = context.layout;
  Queue& queue = *context.queues.panel;
  for (const Slab& slab : context.matrix.slabs({0, layout.local_cols})) {
    if (request.element) {
      load_elements(context, request, slab);
    } else {
      queue.generate(slab.values, {layout.problem.n, layout.rows, layout.cols, 0, slab.cols.begin});
    }
  }
  queue.finish();
}

Check measure_norms(const Context& context, const Request& request, std::span<const double> x,
                    const Communicator& row, const Communicator& column) {
  const Layout& layout = context.layout;
  const Buffers& buffers = context.buffers;
  Queue& queue = *context.queues.panel;
  load_system(context, request);

  // b - A x = -[A b] [x; -1]
  const Range a_cols = layout.cols.local_of_global({0, layout.problem.n});
  std::vector<double> my_x(layout.local_cols, -1);
  for (Index col = 0; col < a_cols.end; ++col) my_x[col] = x[layout.cols.global_of_local(col)];
  const View factors = buffers.col_vectors.column(0).row_block({0, layout.local_cols});
  const View column_sums = buffers.col_vectors.column(1);
  const View by_row = buffers.row_vectors.row_block({0, layout.local_rows});
  queue.copy(ConstView::vector(my_x.data(), layout.local_cols), factors);
  queue.fill(column_sums, 0);
  queue.fill(buffers.row_vectors, 0);

  for (const Slab& slab : context.matrix.slabs({0, layout.local_cols})) {
    queue.multiply_subtract(slab.values, factors.row_block(slab.cols), by_row.column(0));
  }
  for (const Slab& slab : context.matrix.slabs(a_cols)) {
    queue.add_absolute_row_sums(slab.values, by_row.column(1));
    queue.add_absolute_row_sums(slab.values.transposed(), column_sums.row_block(slab.cols));
  }
  for (const Slab& b : context.matrix.slabs({a_cols.end, layout.local_cols})) {
    queue.add_absolute_row_sums(b.values, by_row.column(2));
  }

  Check norms;
  std::vector<double> storage;
  const View row_totals = sum_over(row, queue, buffers.row_vectors, storage);
  norms.r_inf = largest_magnitude(row_totals.column(0));
  norms.a_inf = largest_magnitude(row_totals.column(1));
  norms.b_inf = largest_magnitude(row_totals.column(2));
  norms.a_one = largest_magnitude(sum_over(column, queue, column_sums, storage));
  norms.x_inf = largest_magnitude(ConstView::vector(x.data(), std::ssize(x)));
  for (const double value : x) norms.x_one += magnitude(value);
  return norms;
}

double scaled_residual(const Check& norms, Index n) {
  constexpr double kEpsilon = 0x1p-53;
  const double scale = norms.a_inf * norms.x_inf + norms.b_inf;
  // An infinite scale would turn any error into a residual of 0.
  if (!std::isfinite(scale) || !std::isfinite(norms.r_inf)) return std::numeric_limits<double>::quiet_NaN();
  if (norms.r_inf == 0) return 0;
  return norms.r_inf / scale / kEpsilon / static_cast<double>(n);
}

}  // namespace tandem
