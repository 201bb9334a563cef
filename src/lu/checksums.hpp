// Finds silent corruption. A rank keeps the sum of each of its columns, over its rows that are not yet
// eliminated, and carries it through the swaps and updates as if it were one more row. Now and then it
// adds the columns up again. A wrong value that a rank sends on spoils only that rank's sums.
#pragma once

#include <optional>

#include "lu/panel.hpp"
#include "tandem/result.hpp"

namespace tandem {

/// A `queue` that is given must have the given columns to itself.
class Checksums {
 public:
  /// Takes the first sums.
  explicit Checksums(const Context& context);

  /// Adds up the columns of a panel's L, once for all its updates.
  void add_up(Panel& panel) const;

  /// Some of my rows, in columns `cols`, have left the part that is not yet eliminated, or have joined it.
  void subtract_rows(Queue& queue, ConstView rows, Range cols) const;
  void add_rows(Queue& queue, ConstView rows, Range cols) const;
  /// Follows A22 -= L21 `u`.
  void update(Queue& queue, const Panel& panel, ConstView u, Range cols) const;

  /// Comes before each trailing update, of which the cores take the columns from `cpu_border`.
  void begin_update(const Panel& panel, Index cpu_border);
  /// Compares those of `cols` that are due, before that update touches them.
  void compare_due(Queue& queue, Range cols);
  /// Compares the columns that are about to become `panel`.
  void compare_panel(const Panel& panel);

  /// Waits for the comparisons. Returns the first fault, without its rank.
  std::optional<Fault> finish();

 private:
  /// `window` is the eliminated columns since the last comparison.
  void compare(Queue& queue, Range cols, Range window, Index cpu_border);
  void judge(Range cols, Range window, Index cpu_border);
  [[nodiscard]] View sums_of(Range cols) const;
  [[nodiscard]] View sums_of_l(const Panel& panel) const;

  const Context& context_;
  Sequence reader_;  // of the differences, on the host
  Index updates_ = 0;
  Index compared_until_ = 0;  // all columns were right after the steps before this global column
  Range due_;
  Range window_;
  Index cpu_border_;  // of the latest update
  Index border_before_ = 0;
  std::optional<Fault> fault_;
};

/// The earlier one, or else the larger.
bool comes_before(const Fault& a, const Fault& b);

}  // namespace tandem
