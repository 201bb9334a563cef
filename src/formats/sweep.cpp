#include "formats/sweep.hpp"

#include <fmt/core.h>

#include <initializer_list>

#include "formats/input_error.hpp"

namespace tandem {
namespace {

Index limited_product(std::initializer_list<Index> factors) {
  Index product = 1;
  for (const Index factor : factors) {
    product *= factor;
    if (product > kMaxTests) {
      throw InputError(fmt::format("the sweep has more than {} tests; shorten its lists", kMaxTests));
    }
  }
  return product;
}

// A test's index is a number with one digit for each list. This removes the lowest digit.
template <class Value>
Value take_digit(const std::vector<Value>& list, Index& index) {
  const Value value = list[index % std::ssize(list)];
  index /= std::ssize(list);
  return value;
}

}  // namespace

Index Sweep::variants() const {
  return limited_product({std::ssize(lookaheads), std::ssize(broadcasts), std::ssize(rfacts),
                          std::ssize(pfacts), std::ssize(nbmins), std::ssize(ndivs), repeats});
}

Index Sweep::size() const {
  return limited_product(
      {std::ssize(grids), std::ssize(orders), one_block_size_each ? 1 : std::ssize(block_sizes), variants()});
}

Problem Sweep::test(Index index) const {
  Problem problem;
  Algorithm& algorithm = problem.algorithm;
  index /= repeats;
  algorithm.ndiv = take_digit(ndivs, index);
  algorithm.nbmin = take_digit(nbmins, index);
  algorithm.pfact = take_digit(pfacts, index);
  algorithm.rfact = take_digit(rfacts, index);
  algorithm.broadcast = take_digit(broadcasts, index);
  algorithm.lookahead = take_digit(lookaheads, index);
  problem.nb = one_block_size_each ? block_sizes[index] : take_digit(block_sizes, index);
  problem.n = take_digit(orders, index);
  problem.grid = take_digit(grids, index);
  algorithm.swap = swap;
  algorithm.swap_threshold = swap_threshold;
  algorithm.update_depth = update_depth;
  algorithm.moduli = moduli;
  return problem;
}

}  // namespace tandem
