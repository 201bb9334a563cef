// The engine that computes on the rank's cores, with OpenBLAS.
#pragma once

#include "engine/engine.hpp"
#include "engine/host_kernels.hpp"
#include "engine/host_leaf.hpp"

namespace tandem {

/// A block of a product's result.
struct Tile {
  Range rows;
  Range cols;
};

/// Cuts `rows` x `cols` in `count` or a few more tiles, in the shape that costs least to pack: each packs its
/// own operands. The edges depend on the arguments alone, so results do not depend on who runs which tile.
std::vector<Tile> cut_in_tiles(Index rows, Index cols, Index count);

class HostQueue : public Queue {
 public:
  HostQueue(Scheduler& scheduler, WorkerPool& pool, Priority priority)
      : Queue(scheduler), pool_(pool), priority_(priority) {}

  void fill(View a, double value) override;
  void copy(ConstView from, View to) override;
  void generate(View a, const SystemBlock& block) override;
  void number_rows(View numbers, const Axis& axis, Index first) override;
  void add_absolute_row_sums(ConstView a, View sums) override;
  void multiply_subtract(ConstView a, ConstView b, View c) override;
  void solve_unit_lower(ConstView l, View b) override;
  void solve_upper(ConstView u, View x) override;
  void factor_leaf(View panel, Range leaf, Order order) override;
  void swap_rows(View a, ConstView partners) override;
  void gather_rows(ConstView from, ConstView rows, View to) override;
  void scatter_rows(ConstView from, ConstView rows, View to) override;
  void pull_pivot_rows(View a, ConstView origins, Index first, View u) override;

  /// Runs `tiles` calls of `run` on the pool.
  void parallel(Index tiles, std::function<void(Index)> run);

  /// Factors `a` as a HostLeaf. For each column, `agree` adds to this queue whatever makes the given
  /// candidate the best of all ranks'.
  std::shared_ptr<const HostLeaf> factor_shared_leaf(View a, const LeafRows& rows, Order order,
                                                     const std::function<void(View)>& agree);

  [[nodiscard]] int threads() const { return pool_.threads(); }

 private:
  /// How many tiles `work` is worth, in flops or as long as those take; 0 if the driver should just do it.
  [[nodiscard]] Index tiles_for(double work) const;
  /// Runs `run` on parts of [0, extent), which together cost `work`.
  void in_parts(Index extent, double work, std::function<void(Range)> run);

  WorkerPool& pool_;
  Priority priority_;
};

/// Page-aligned, on huge pages where the system allows it, and not yet touched. Throws std::bad_alloc.
Allocation allocate_host_memory(Index count);

class HostEngine : public Engine {
 public:
  HostEngine(Scheduler& scheduler, WorkerPool& pool) : scheduler_(scheduler), pool_(pool) {}

  [[nodiscard]] Space space() const override { return Space::Host; }
  [[nodiscard]] Allocation allocate(Index count, Space /*where*/) override {
    return allocate_host_memory(count);
  }
  [[nodiscard]] Index free_device_bytes() const override { return 0; }
  [[nodiscard]] std::unique_ptr<Queue> make_queue(Priority priority) override {
    return std::make_unique<HostQueue>(scheduler_, pool_, priority);
  }
  [[nodiscard]] Index leaf_width(Index /*rows*/, Index nbmin) const override { return nbmin; }

 private:
  Scheduler& scheduler_;
  WorkerPool& pool_;
};

}  // namespace tandem
