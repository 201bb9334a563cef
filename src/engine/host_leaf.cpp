#include "engine/host_leaf.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/host_kernels.hpp"
#include "engine/wide_vectors.hpp"

namespace tandem {
namespace {

// The fields of a candidate.
constexpr Index kMagnitude = 0;
constexpr Index kGlobalRow = 1;
constexpr Index kSupplier = 2;
constexpr Index kValues = 3;

// Rows that are scaled, updated and searched together, while they are in the first-level cache.
constexpr Index kStrip = 1024;

// Ignores NaN, which reaches the diagonal or the solution by itself.
double largest_magnitude(const double* values, Index count) {
  constexpr Index kLanes = 4 * host::kQuad;  // independent, so that no comparison waits for the last
  const Index whole = round_down(count, kLanes);
  double largest = host::with_wide_vectors([=] {
    host::Quad lanes[kLanes / host::kQuad]{};
    for (Index i = 0; i < whole;) {
      for (host::Quad& lane : lanes) {
        const host::Quad next = host::quad_at(values[i]).values;
        const host::Quad magnitude = -next > next ? -next : next;
        lane = magnitude > lane ? magnitude : lane;
        i += host::kQuad;
      }
    }
    double most = 0;
    for (const host::Quad& lane : lanes) most = std::max({most, lane[0], lane[1], lane[2], lane[3]});
    return most;
  });
  for (Index i = whole; i < count; ++i) largest = std::max(largest, std::abs(values[i]));
  return largest;
}

}  // namespace

HostLeaf::HostLeaf(View a, const LeafRows& rows, Order order, Index parts)
    : a_(a),
      rows_(rows),
      order_(order),
      best_(parts),
      candidate_(candidate_size(a.cols)),
      partners_(a.cols),
      supplied_(a.cols) {}

Index HostLeaf::candidate_size(Index width) { return kValues + width; }

void HostLeaf::search(Index col, Index part) {
  const Range mine = Range{0, a_.rows}.part(part, parts(), 16).intersect({col, a_.rows});
  const Range done{0, col};
  const Range last{col - 1, col};
  Largest best;
  for (Index top = mine.begin; top < mine.end; top += kStrip) {
    const Range strip{top, std::min(mine.end, top + kStrip)};
    if (col > 0) host::divide(a_.block(strip, last), a_(col - 1, col - 1));
    if (col == width()) continue;
    if (col > 0) {
      // Right-looking applies the last column to all the rest; the others apply all so far to this one.
      const Range from = order_ == Order::Right ? last : done;
      const Range to{col, order_ == Order::Right ? width() : col + 1};
      host::subtract_columns(a_.block(strip, from), a_.block(from, to), a_.block(strip, to));
    }
    const double magnitude = largest_magnitude(&a_(top, col), strip.size());
    if (magnitude > best.magnitude) best = {magnitude, top};
  }
  // So far the row is the top of its strip.
  if (best.magnitude > 0) {
    while (std::abs(a_(best.row, col)) != best.magnitude) ++best.row;
  }
  best_[part] = best;
}

void HostLeaf::propose() {
  // The first of equals is the lowest row.
  const Largest best = *std::max_element(best_.begin(), best_.end(),
                                         [](Largest a, Largest b) { return a.magnitude < b.magnitude; });
  proposed_row_ = best.row;
  candidate_[kMagnitude] = best.magnitude;
  candidate_[kGlobalRow] = static_cast<double>(rows_.global(best.row));
  candidate_[kSupplier] = rows_.axis.me;
  for (Index j = 0; j < width(); ++j) candidate_[kValues + j] = a_(best.row, j);
}

void HostLeaf::keep_better(View mine, ConstView other) {
  const auto rank = [](ConstView c) { return std::tuple(-c(kMagnitude), c(kGlobalRow), c(kSupplier)); };
  if (rank(other) < rank(mine)) host::copy(other, mine);
}

void HostLeaf::accept(Index col) {
  supplied_[col] = candidate_[kSupplier] == rows_.axis.me;
  // The row that the pivot displaces is a shared one, so whoever holds the pivot's place has it already.
  const Index offset = static_cast<Index>(candidate_[kGlobalRow]) - rows_.first;
  Index partner = offset < rows_.shared ? offset : col;
  if (supplied_[col]) partner = proposed_row_;
  partners_[col] = static_cast<double>(partner);
  for (Index j = 0; j < width(); ++j) {
    a_(partner, j) = a_(col, j);
    a_(col, j) = candidate_[kValues + j];
  }

  const Range before{0, col};
  const Range row{col, col + 1};
  const Range rest{col + 1, width()};
  if (order_ == Order::Crout) {  // this row of U
    host::multiply_subtract(a_.block(row, before), a_.block(before, rest), a_.block(row, rest));
  } else if (order_ == Order::Left && !rest.empty()) {  // the next column of U
    const Range done{0, col + 1};
    host::solve_unit_lower(a_.block(done, done), a_.block(done, {col + 1, col + 2}));
  }
}

}  // namespace tandem
