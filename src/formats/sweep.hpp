// The lists of parameters that an HPL.dat holds, and the tests that they stand for.
#pragma once

#include <vector>

#include "tandem/problem.hpp"

namespace tandem {

inline constexpr Index kMaxValuesPerList = 10'000;
inline constexpr Index kMaxTests = 100'000'000;
inline constexpr Index kMaxRepeats = 1'000'000;
inline constexpr Index kMaxGridSide = 40'000;  ///< so that P x Q fits MPI's int

inline Index grid_size(const Grid& grid) { return Index{grid.p} * grid.q; }

/// Every combination of these lists is one test. The defaults are the solver's own.
struct Sweep {
  std::vector<Index> orders;
  std::vector<Index> block_sizes;
  /// If set, `block_sizes` is not swept: it holds one NB for each grid and N, grids outermost.
  bool one_block_size_each = false;
  std::vector<Grid> grids;  ///< all with the same mapping
  double threshold = 16;
  std::vector<Order> pfacts{Algorithm{}.pfact};
  std::vector<Index> nbmins{Algorithm{}.nbmin};
  std::vector<Index> ndivs{Algorithm{}.ndiv};
  std::vector<Order> rfacts{Algorithm{}.rfact};
  std::vector<Broadcast> broadcasts{Algorithm{}.broadcast};
  std::vector<Index> lookaheads{Algorithm{}.lookahead};
  Swap swap = Algorithm{}.swap;
  Index swap_threshold = Algorithm{}.swap_threshold;
  Index update_depth = Algorithm{}.update_depth;
  int moduli = Algorithm{}.moduli;
  Index repeats = 1;  ///< consecutive tests of each combination, which is then called a setting

  // These four are only echoed.
  bool l1_transposed = true;
  bool u_transposed = true;
  bool equilibration = true;
  Index alignment = 8;

  [[nodiscard]] bool checks() const { return threshold > 0; }

  /// The number of tests. Throws InputError if there are more than kMaxTests.
  [[nodiscard]] Index size() const;

  /// How many consecutive tests have the same grid, N and NB.
  [[nodiscard]] Index variants() const;

  /// Test `index`, from 0, in netlib's order.
  [[nodiscard]] Problem test(Index index) const;

  friend bool operator==(const Sweep&, const Sweep&) = default;
};

}  // namespace tandem
