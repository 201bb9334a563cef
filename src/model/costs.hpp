// The seconds that the LU's kernels take on one rank.
#pragma once

#include "lu/layout.hpp"
#include "model/figures.hpp"

namespace tandem::model {

/// The seconds of some UrgentWork.
struct Urgent {
  double alone = 0;
  double beside = 0;
  double taken = 0;

  /// Work that has the whole engine while it runs.
  static constexpr Urgent exclusive(double seconds) { return {seconds, seconds, seconds}; }
  /// A wait that leaves the engine to the update.
  static constexpr Urgent delay(double seconds) { return {seconds, seconds, 0}; }

  friend constexpr Urgent operator+(const Urgent& a, const Urgent& b) {
    return {a.alone + b.alone, a.beside + b.beside, a.taken + b.taken};
  }

  /// The part of it that gets done before an update of `seconds` is over.
  [[nodiscard]] constexpr double part_beside(double seconds) const {
    if (seconds <= 0) return 0;
    return beside - taken <= seconds ? 1 : seconds / (beside - taken);
  }
};

class Costs {
 public:
  Costs(const Layout& layout, const Figures& figures) : layout_(layout), figures_(figures) {}

  /// Of `rows` x `cols` elements, in DGEMMs of `chunk` columns.
  [[nodiscard]] double update(Index rows, Index cols, Index depth, Index chunk) const;
  [[nodiscard]] Urgent panel(Index width, Index rows) const;
  /// On the rank that factors all of its `height` rows.
  [[nodiscard]] Urgent gathered_panel(Index width, Index height) const;
  [[nodiscard]] Urgent prepare(Index width, Index cols) const;
  /// Without its messages, when it takes `block` columns at a time.
  [[nodiscard]] double back_solve(Index block) const;

 private:
  const Layout& layout_;
  const Figures& figures_;
};

}  // namespace tandem::model
