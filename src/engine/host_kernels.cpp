#include "engine/host_kernels.hpp"

#include <cblas.h>

#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "engine/blas_shapes.hpp"
#include "engine/serial_openmp.hpp"
#include "engine/wide_vectors.hpp"
#include "tandem/hardware.hpp"

namespace tandem {

BlasInfo host_blas() {
  const std::string config = openblas_get_config();  // "OpenBLAS 0.3.26 DYNAMIC_ARCH ..."
  return {config.substr(0, config.find(' ', config.find(' ') + 1)), openblas_get_corename()};
}

}  // namespace tandem

namespace tandem::host {
namespace {

// Substitution runs well below DGEMM, so it gets only the diagonal blocks.
constexpr Index kSubstitutionWidth = 32;
// Of a row of B, which substitution keeps in vector registers.
constexpr Index kRegisterColumns = 32;
// Elements in a cache line.
constexpr Index kLine = 8;

CBLAS_TRANSPOSE operation(const BlasOperand& operand) {
  return operand.transposed ? CblasTrans : CblasNoTrans;
}

int increment(ConstView column) { return narrow(column.row_stride); }

Index row_number(ConstView rows, Index i) { return static_cast<Index>(rows(i)); }

void copy_row(ConstView from, Index from_row, View to, Index to_row) {
  std::copy_n(&from(from_row), from.cols, &to(to_row));
}

void transpose_square(ConstView from, View to, Index top, Index left) {
  const Quad a = quad_at(from(top, left)).values;
  const Quad b = quad_at(from(top + 1, left)).values;
  const Quad c = quad_at(from(top + 2, left)).values;
  const Quad d = quad_at(from(top + 3, left)).values;
  for (Index j = 0; j < kQuad; ++j) quad_at(to(top, left + j)).values = Quad{a[j], b[j], c[j], d[j]};
}

void copy_elements(ConstView from, View to) {
  for (Index j = 0; j < to.cols; ++j) {
    for (Index i = 0; i < to.rows; ++i) to(i, j) = from(i, j);
  }
}

// From row-major to column-major.
void transpose(ConstView from, View to) {
  const Range rows{0, round_down(to.rows, kLine)};
  const Range cols{0, round_down(to.cols, kLine)};
  with_wide_vectors([=] {
    for (Index top = 0; top < rows.end; top += kLine) {
      const Index next_top = std::min(top + kLine, rows.end - kLine);
      for (Index left = 0; left < cols.end; left += kLine) {
        // Every row of `from` and column of `to` is on another page, where the processor does not look ahead.
        for (Index i = 0; i < kLine; ++i) {
          __builtin_prefetch(&from(next_top + i, left));
          __builtin_prefetch(&to(next_top, left + i), 1);
        }
        for (const Index i : {top, top + kQuad}) {
          for (const Index j : {left, left + kQuad}) transpose_square(from, to, i, j);
        }
      }
    }
  });
  const Range last_rows{rows.end, to.rows};
  const Range last_cols{cols.end, to.cols};
  copy_elements(from.block(last_rows, cols), to.block(last_rows, cols));
  copy_elements(from.col_block(last_cols), to.col_block(last_cols));
}

// 0.5 - x / 2^64, without a conversion of integers, which few vector units have. Each half of x becomes
// the end of a number's mantissa; the sum is rounded once, like double(x).
double element_from_bits(std::uint64_t x) {
  constexpr double kAboveHigh = 0x1p20;
  constexpr double kAboveLow = 0x1p-12;
  const auto high = std::bit_cast<double>(std::bit_cast<std::uint64_t>(kAboveHigh) | x >> 32U);
  const auto low = std::bit_cast<double>(std::bit_cast<std::uint64_t>(kAboveLow) | (x & 0xffffffffU));
  return 0.5 - ((high - (kAboveHigh + kAboveLow)) + low);
}

// In kRegisterColumns columns of a row-major `b`.
void substitute_in_registers(ConstView l, View b, Index left) {
  constexpr Index kQuads = kRegisterColumns / kQuad;
  for (Index i = 1; i < b.rows; ++i) {
    double* row = &b(i, left);
    Quad sums[kQuads];
    for (Index j = 0; j < kQuads; ++j) sums[j] = quad_at(row[j * kQuad]).values;
    for (Index k = 0; k < i; ++k) {
      const double* solved = &b(k, left);
      for (Index j = 0; j < kQuads; ++j) sums[j] -= l(i, k) * quad_at(solved[j * kQuad]).values;
    }
    for (Index j = 0; j < kQuads; ++j) quad_at(row[j * kQuad]).values = sums[j];
  }
}

void substitute_with_blas(ConstView l, View b) {
  const bool turn = !b.is_column_major();  // then solve X' L' = B'
  const BlasOperand x(b);
  const SerialOpenMp serial;
  cblas_dtrsm(CblasColMajor, turn ? CblasRight : CblasLeft, CblasLower, turn ? CblasTrans : CblasNoTrans,
              CblasUnit, x.stored_rows, x.stored_cols, 1.0, l.data, narrow(l.leading_dimension()), b.data,
              x.leading_dimension);
}

void solve_diagonal_block(ConstView l, View b) {
  const Index whole = b.is_row_major() ? round_down(b.cols, kRegisterColumns) : 0;
  with_wide_vectors([=] {
    for (Index left = 0; left < whole; left += kRegisterColumns) substitute_in_registers(l, b, left);
  });
  if (whole < b.cols) substitute_with_blas(l, b.col_block({whole, b.cols}));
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
  if (from.is_row_major() && to.is_column_major()) return transpose(from, to);
  copy_elements(from, to);
}

void generate(View a, const SystemBlock& block) {
  // Apart, so that they load as vectors.
  std::vector<std::uint64_t> multipliers(a.cols);
  std::vector<std::uint64_t> increments(a.cols);
  const Jump next_column = Jump::one_step().times(block.n);
  Jump jump;
  for (Index j = 0; j < a.cols; ++j) {
    const bool skips_none = block.cols.processes == 1 || (block.first_col + j) % block.cols.nb != 0;
    jump = j > 0 && skips_none ? jump.then(next_column) : block.column_jump(j);
    multipliers[j] = jump.multiplier;
    increments[j] = jump.increment;
  }
  with_wide_vectors([&] {
    for (Index i = 0; i < a.rows; ++i) {
      const std::uint64_t state = block.row_state(i);
      double* row = &a(i);
      for (Index j = 0; j < a.cols; ++j)
        row[j] = element_from_bits(Jump{multipliers[j], increments[j]}(state));
    }
  });
}

void add_absolute_row_sums(ConstView a, View sums) {
  if (a.is_row_major()) {
    const SerialOpenMp serial;
    for (Index i = 0; i < a.rows; ++i) sums(i) += cblas_dasum(narrow(a.cols), &a(i), 1);
    return;
  }
  // A thread's part of a column is short, so it takes several at a time to keep the memory busy.
  constexpr Index kColumnsAtOnce = 8;
  const Index whole = round_down(a.cols, kColumnsAtOnce);
  with_wide_vectors([=] {
    for (Index left = 0; left < whole; left += kColumnsAtOnce) {
      for (Index i = 0; i < a.rows; ++i) {
        double sum = sums(i);
        for (Index j = left; j < left + kColumnsAtOnce; ++j) sum += std::abs(a(i, j));
        sums(i) = sum;
      }
    }
  });
  for (Index j = whole; j < a.cols; ++j) {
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
