#include "engine/host_kernels.hpp"

#include <cblas.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "engine/blas_shapes.hpp"
#include "engine/serial_openmp.hpp"
#include "tandem/hardware.hpp"

namespace tandem {

BlasInfo host_blas() {
  const std::string config = openblas_get_config();  // "OpenBLAS 0.3.26 DYNAMIC_ARCH ..."
  return {config.substr(0, config.find(' ', config.find(' ') + 1)), openblas_get_corename()};
}

}  // namespace tandem

namespace tandem::host {
namespace {

// OpenBLAS's DTRSM runs well below its DGEMM, so it gets only the diagonal blocks.
constexpr Index kSubstitutionWidth = 32;
// Both sides of a transposed square of this many rows stay in the first-level cache.
constexpr Index kTransposeEdge = 32;

CBLAS_TRANSPOSE operation(const BlasOperand& operand) {
  return operand.transposed ? CblasTrans : CblasNoTrans;
}

int increment(ConstView column) { return narrow(column.row_stride); }

Index row_number(ConstView rows, Index i) { return static_cast<Index>(rows(i)); }

void copy_row(ConstView from, Index from_row, View to, Index to_row) {
  std::copy_n(&from(from_row), from.cols, &to(to_row));
}

void solve_diagonal_block(ConstView l, View b) {
  const bool turn = !b.is_column_major();  // then solve X' L' = B'
  const BlasOperand x(b);
  const SerialOpenMp serial;
  cblas_dtrsm(CblasColMajor, turn ? CblasRight : CblasLeft, CblasLower, turn ? CblasTrans : CblasNoTrans,
              CblasUnit, x.stored_rows, x.stored_cols, 1.0, l.data, narrow(l.leading_dimension()), b.data,
              x.leading_dimension);
}

}  // namespace

SerialBlas::SerialBlas() : threads_before_(openblas_get_num_threads()) { openblas_set_num_threads(1); }
SerialBlas::~SerialBlas() { openblas_set_num_threads(threads_before_); }

void fill(View a, double value) {
  if (a.rows == 1 || (a.cols > 1 && !a.is_column_major())) a = a.transposed();
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) a(i, j) = value;
  }
}

void copy(ConstView from, View to) {
  if (to.empty()) return;
  if (from.is_column_major() && to.is_column_major()) {
    for (Index j = 0; j < to.cols; ++j) std::copy_n(&from(0, j), to.rows, &to(0, j));
    return;
  }
  if (!to.is_column_major() && to.is_row_major()) return copy(from.transposed(), to.transposed());
  for (Index top = 0; top < to.rows; top += kTransposeEdge) {
    const Index bottom = std::min(to.rows, top + kTransposeEdge);
    for (Index j = 0; j < to.cols; ++j) {
      for (Index i = top; i < bottom; ++i) to(i, j) = from(i, j);
    }
  }
}

void generate(View a, const SystemBlock& block) {
  std::vector<Jump> jumps(a.cols);
  for (Index j = 0; j < a.cols; ++j) jumps[j] = block.column_jump(j);
  for (Index i = 0; i < a.rows; ++i) {
    const std::uint64_t state = block.row_state(i);
    double* row = &a(i);
    for (Index j = 0; j < a.cols; ++j) row[j] = element_of_state(jumps[j](state));
  }
}

void add_absolute_row_sums(ConstView a, View sums) {
  if (a.is_row_major()) {
    const SerialOpenMp serial;
    for (Index i = 0; i < a.rows; ++i) sums(i) += cblas_dasum(narrow(a.cols), &a(i), 1);
    return;
  }
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) sums(i) += std::abs(a(i, j));
  }
}

void multiply_subtract(ConstView a, ConstView b, View c) {
  if (c.empty() || a.cols == 0) return;
  const Product p = Product::of(a, b, c);
  const BlasOperand left(p.a);
  const int rows = narrow(p.c.rows);
  const int cols = narrow(p.c.cols);
  const SerialOpenMp serial;
  if (cols == 1) {
    cblas_dgemv(CblasColMajor, operation(left), left.stored_rows, left.stored_cols, -1.0, left.data,
                left.leading_dimension, p.b.data, increment(p.b), 1.0, p.c.data, increment(p.c));
  } else if (p.a.cols == 1) {
    cblas_dger(CblasColMajor, rows, cols, -1.0, p.a.data, increment(p.a), p.b.data,
               increment(p.b.transposed()), p.c.data, narrow(p.c.leading_dimension()));
  } else {
    const BlasOperand right(p.b);
    cblas_dgemm(CblasColMajor, operation(left), operation(right), rows, cols, narrow(p.a.cols), -1.0,
                left.data, left.leading_dimension, right.data, right.leading_dimension, 1.0, p.c.data,
                narrow(p.c.leading_dimension()));
  }
}

void solve_unit_lower(ConstView l, View b) {
  if (b.rows > 1 && b.cols > 0) {
    substitute_in_blocks(l, b, kSubstitutionWidth, solve_diagonal_block, multiply_subtract);
  }
}

void solve_upper(ConstView u, View x) {
  const BlasOperand stored(u);
  cblas_dtrsv(CblasColMajor, stored.transposed ? CblasLower : CblasUpper, operation(stored), CblasNonUnit,
              stored.stored_rows, stored.data, stored.leading_dimension, x.data, increment(x));
}

void subtract_columns(ConstView a, ConstView b, View c) {
  for (Index j = 0; j < c.cols; ++j) {
    for (Index k = 0; k < a.cols; ++k) cblas_daxpy(narrow(c.rows), -b(k, j), &a(0, k), 1, &c(0, j), 1);
  }
}

void divide(View column, double pivot) {
  if (pivot == 0 || column.empty()) return;
  if (std::isnormal(pivot)) {
    const SerialOpenMp serial;
    cblas_dscal(narrow(column.rows), 1 / pivot, column.data, increment(column));
  } else {  // the reciprocal would overflow, or hide an infinity
    for (Index i = 0; i < column.rows; ++i) column(i) /= pivot;
  }
}

void swap_rows(View a, ConstView partners) {
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < partners.rows; ++i) std::swap(a(i, j), a(row_number(partners, i), j));
  }
}

void gather_rows(ConstView from, ConstView rows, View to) {
  for (Index i = 0; i < rows.rows; ++i) copy_row(from, row_number(rows, i), to, i);
}

void scatter_rows(ConstView from, ConstView rows, View to) {
  for (Index i = 0; i < rows.rows; ++i) copy_row(from, i, to, row_number(rows, i));
}

void pull_pivot_rows(View a, ConstView origins, Index first, View u, Range some) {
  for (Index i = some.begin; i < some.end; ++i) {
    const Index pivot = row_number(origins, i);
    copy_row(a, pivot, u, i);
    // What takes a pivot row's place is always one of the top rows, and those are only read.
    if (pivot >= first + u.rows) copy_row(a, row_number(origins, pivot - first), a, pivot);
  }
}

}  // namespace tandem::host
