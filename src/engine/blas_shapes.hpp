// What the host's BLAS and the GPU's have in common.
#pragma once

#include "engine/view.hpp"
#include "grid/narrow.hpp"

namespace tandem {

/// A view as a column-major BLAS takes it.
struct BlasOperand {
  const double* data;
  bool transposed;
  int stored_rows;
  int stored_cols;
  int leading_dimension;

  explicit BlasOperand(ConstView view)
      : BlasOperand(view.is_column_major() ? view : view.transposed(), view) {}

 private:
  BlasOperand(ConstView stored, ConstView view)
      : data(stored.data),
        transposed(!view.is_column_major()),
        stored_rows(narrow(stored.rows)),
        stored_cols(narrow(stored.cols)),
        leading_dimension(narrow(stored.leading_dimension())) {}
};

/// C -= A B, turned if need be so that C is column-major, and a column if it is a vector.
struct Product {
  ConstView a;
  ConstView b;
  View c;

  static Product of(ConstView a, ConstView b, View c) {
    const bool turn = c.cols > 1 && (c.rows == 1 || !c.is_column_major());
    return turn ? Product{b.transposed(), a.transposed(), c.transposed()} : Product{a, b, c};
  }
};

/// B = inverse(L) B for a unit lower L, as products and `solve`s of at most `width` rows. This is plain
/// substitution, so it is as accurate whatever L's condition, and nearly all of it runs as DGEMM.
template <class Solve, class MultiplySubtract>
void substitute_in_blocks(ConstView l, View b, Index width, const Solve& solve,
                          const MultiplySubtract& multiply_subtract) {
  if (l.rows <= width) return solve(l, b);
  const Range upper = Range{0, l.rows}.part(0, 2, width);
  const Range lower{upper.end, l.rows};
  substitute_in_blocks(l.block(upper, upper), b.row_block(upper), width, solve, multiply_subtract);
  multiply_subtract(l.block(lower, upper), b.row_block(upper), b.row_block(lower));
  substitute_in_blocks(l.block(lower, lower), b.row_block(lower), width, solve, multiply_subtract);
}

}  // namespace tandem
