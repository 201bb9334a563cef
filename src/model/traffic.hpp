// The seconds that the LU's messages take.
#pragma once

#include <map>

#include "lu/layout.hpp"
#include "model/figures.hpp"

namespace tandem::model {

/// From the start of a panel's broadcast.
struct Arrivals {
  double next = 0;  ///< at the process column after the root
  double last = 0;
  double link = 0;  ///< for how long it occupies a receiver's link
};

/// All is 0 along a grid dimension with one process.
class Traffic {
 public:
  Traffic(const Layout& layout, const Figures& figures);

  /// Of the columns of a merged panel that its owner lacks.
  [[nodiscard]] double gather(Range step, Index rows) const;
  /// What a panel's owners send each other: the top block, each column's pivot and each leaf's pivot rows.
  [[nodiscard]] double pivoting(Index width) const;
  /// In place of that, the other owners' rows of a gathered panel on their way to one rank and back.
  [[nodiscard]] double round_trip(Index width, Index height) const;
  Arrivals broadcast(Index width, Index rows);
  /// Of one chunk's pivot rows, displaced rows and solved pieces of U.
  [[nodiscard]] double exchange(Range step, Index cols) const;
  /// Of one diagonal block's partial sums and its piece of x.
  [[nodiscard]] double back_solve(Index block) const;

 private:
  /// What the root sends.
  struct Sent {
    double messages = 0;
    double panels = 0;
  };

  struct RouteShape {
    Sent until_next;
    Sent in_all;
    double forwards = 0;  // on the way to the last process
  };

  const RouteShape& shape_for(Index pieces);
  [[nodiscard]] double between_hosts(double elements) const;
  /// Of `count` messages from engine to engine, one after the other, with `elements` in all.
  [[nodiscard]] double messages(double count, double elements) const;

  const Layout& layout_;
  const Figures& figures_;
  double tree_rounds_;  // along a process column
  double roll_rounds_;
  std::map<Index, RouteShape> shapes_;
};

/// The most indices of `global` that any process of the axis owns.
Index most_owned(Axis axis, Range global);

}  // namespace tandem::model
