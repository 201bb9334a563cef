#include "lu/panel_recursion.hpp"

namespace tandem {
namespace {

struct Recursion {
  const Multiplier& multiplier;
  View a;
  const Algorithm& algorithm;
  Index leaf_width;
  const std::function<void(Range)>& factor_leaf;

  // U(rows, cols) = inverse(L(rows, rows)) A(rows, cols)
  void solve(Range rows, Range cols) const {
    multiplier.solve_unit_lower(a.block(rows, rows), a.block(rows, cols));
  }

  // A(rows, cols) -= L(rows, inner) U(inner, cols)
  void update(Range rows, Range inner, Range cols) const {
    multiplier.multiply_subtract({a.block(rows, inner)}, a.block(inner, cols), a.block(rows, cols));
  }

  void factor(Range cols) const {
    if (cols.size() <= leaf_width) return factor_leaf(cols);
    const Order order = algorithm.rfact;
    const Index leaves = ceil_div(cols.size(), leaf_width);
    for (const Range block : cols.pieces(ceil_div(leaves, std::min(algorithm.ndiv, leaves)) * leaf_width)) {
      const Range before{cols.begin, block.begin};
      const Range after{block.end, cols.end};
      if (order == Order::Left) solve(before, block);
      if (order != Order::Right) update({block.begin, a.rows}, before, block);
      factor(block);
      if (order == Order::Crout) update(block, before, after);
      if (order != Order::Left) solve(block, after);
      if (order == Order::Right) update({block.end, a.rows}, block, after);
    }
  }
};

}  // namespace

void factor_recursively(const Multiplier& multiplier, View panel, Index width, const Algorithm& algorithm,
                        Index leaf_width, const std::function<void(Range)>& factor_leaf) {
  Recursion{multiplier, panel, algorithm, leaf_width, factor_leaf}.factor({0, width});
}

}  // namespace tandem
