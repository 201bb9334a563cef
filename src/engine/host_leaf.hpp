// Unblocked LU of a few columns on the host, by several threads and, if need be, several ranks.
#pragma once

#include <vector>

#include "engine/view.hpp"
#include "grid/axis.hpp"
#include "tandem/problem.hpp"

namespace tandem {

/// Which rows of the matrix a rank's leaf holds: first `shared` consecutive ones, from `first`, of which
/// every rank in the process column has a copy; then its own, from local index `first_own`.
struct LeafRows {
  Index first = 0;
  Index shared = 0;
  Axis axis;
  Index first_own = 0;

  [[nodiscard]] Index global(Index row) const {
    return row < shared ? first + row : axis.global_of_local(first_own + row - shared);
  }
};

/// For each column: search() on every part, propose(), make the candidate the best of all ranks', accept().
/// Then search() once more, past the last column. Only search() may run on several threads.
class HostLeaf {
 public:
  /// `a` is column-major, and starts on the diagonal.
  HostLeaf(View a, const LeafRows& rows, Order order, Index parts);

  [[nodiscard]] Index width() const { return a_.cols; }
  [[nodiscard]] Index parts() const { return std::ssize(best_); }

  /// Completes the column before, brings `col` up to date and finds its largest element, in one part's rows.
  void search(Index col, Index part);
  void propose();
  void accept(Index col);

  /// The proposed pivot and its row, so that one exchange both picks the pivot and delivers it.
  [[nodiscard]] View candidate() { return View::vector(candidate_.data(), std::ssize(candidate_)); }
  [[nodiscard]] static Index candidate_size(Index width);
  /// Replaces `mine` by `other` if that is better. All ranks agree, in whatever order they compare.
  static void keep_better(View mine, ConstView other);

  /// The swaps that this rank made, for Queue::swap_rows.
  [[nodiscard]] ConstView partners() const { return ConstView::vector(partners_.data(), width()); }
  /// True if this rank's copy of the pivot row for `col` was chosen.
  [[nodiscard]] bool supplied(Index col) const { return supplied_[col]; }

 private:
  struct Largest {
    double magnitude = -1;
    Index row = 0;
  };

  View a_;
  LeafRows rows_;
  Order order_;
  std::vector<Largest> best_;  // per part
  Index proposed_row_ = 0;
  std::vector<double> candidate_;
  std::vector<double> partners_;
  std::vector<bool> supplied_;
};

}  // namespace tandem
