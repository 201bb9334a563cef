// The operations of a Queue, run at once on the calling thread. engine.hpp says what each does.
#pragma once

#include "engine/generator.hpp"
#include "engine/view.hpp"

namespace tandem::host {

/// While it lives, OpenBLAS computes on the calling thread alone: the threads are ours, and bound by us.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

 private:
  int threads_before_;
};

void fill(View a, double value);
void copy(ConstView from, View to);
void generate(View a, const SystemBlock& block);
void add_absolute_row_sums(ConstView a, View sums);

void multiply_subtract(ConstView a, ConstView b, View c);
void solve_unit_lower(ConstView l, View b);
void solve_upper(ConstView u, View x);
/// multiply_subtract for a column-major `c` that is in the cache. OpenBLAS takes a lock for each DGEMV,
/// on which a leaf's threads would spend more time than on their work.
void subtract_columns(ConstView a, ConstView b, View c);
/// Divides a column by a pivot, unless that is zero.
void divide(View column, double pivot);

void swap_rows(View a, ConstView partners);
void gather_rows(ConstView from, ConstView rows, View to);
void scatter_rows(ConstView from, ConstView rows, View to);
/// For rows `some` of `u`.
void pull_pivot_rows(View a, ConstView origins, Index first, View u, Range some);

}  // namespace tandem::host
