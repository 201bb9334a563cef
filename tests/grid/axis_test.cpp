#include "grid/axis.hpp"

#include <random>

#include "grid/position.hpp"
#include "support/catch.hpp"

namespace tandem {

TEST_CASE("Block-cyclic arithmetic agrees with dealing the indices out one by one", "[unit]") {
  for (Index nb = 1; nb <= 5; ++nb) {
    for (int processes = 1; processes <= 4; ++processes) {
      std::vector<Index> dealt(processes);
      int turn = 0;
      for (Index global = 0; global < 60; ++global) {
        for (int me = 0; me < processes; ++me)
          REQUIRE(Axis{nb, processes, me}.local_of_global(global) == dealt[me]);
        const Axis owner{nb, processes, turn};
        REQUIRE(owner.owner_of_global(global) == turn);
        REQUIRE(owner.global_of_local(dealt[turn]++) == global);
        if (dealt[turn] % nb == 0) turn = (turn + 1) % processes;
      }
    }
  }
}

TEST_CASE("Local ranges and runs cover a global range once, also past 32 bits", "[unit]") {
  std::mt19937_64 random(1);
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  for (int trial = 0; trial < 2000; ++trial) {
    const Index nb = 1 + below(trial % 2 == 0 ? 10 : 5000);
    const auto processes = static_cast<int>(1 + below(40));
    const Index begin = below(Index{1} << 40);
    const Range global{begin, begin + below(20 * nb)};
    Index covered = 0;
    bool consistent = true;
    for (int me = 0; me < processes; ++me) {
      const Axis axis{nb, processes, me};
      Index local = axis.local_of_global(global).begin;
      for (const Range run : axis.my_runs(global)) {
        consistent &= axis.global_of_local(local) == run.begin && axis.owner_of_global(run.end - 1) == me;
        local += run.size();
        covered += run.size();
      }
      consistent &= local == axis.local_of_global(global).end;
    }
    REQUIRE(consistent);
    REQUIRE(covered == global.size());
  }
}

TEST_CASE("The parts of a range are consecutive, aligned and nearly equal", "[unit]") {
  CHECK(Range{10, 31}.part(0, 3, 4) == Range{10, 18});
  CHECK(Range{10, 31}.part(1, 3, 4) == Range{18, 26});
  CHECK(Range{10, 31}.part(2, 3, 4) == Range{26, 31});
  CHECK(Range{0, 2}.part(2, 3) == Range{2, 2});
}

TEST_CASE("Ranks are mapped by rows or by columns, and the rest sit out", "[unit]") {
  CHECK(position_of(4, {2, 3, Mapping::RowMajor}).value().row == 1);
  CHECK(position_of(4, {2, 3, Mapping::RowMajor}).value().col == 1);
  CHECK(position_of(4, {2, 3, Mapping::ColumnMajor}).value().row == 0);
  CHECK(position_of(4, {2, 3, Mapping::ColumnMajor}).value().col == 2);
  CHECK_FALSE(position_of(6, {2, 3}).has_value());
}

}  // namespace tandem
