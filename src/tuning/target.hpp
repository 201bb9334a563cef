// The machine that a plan is for, reduced to what its weakest rank has.
#pragma once

#include "formats/provenance.hpp"
#include "grid/communicator.hpp"
#include "machine/site.hpp"
#include "model/figures.hpp"

namespace tandem::tuning {

struct Target {
  int ranks = 1;
  int ranks_per_node = 1;  ///< that follow each other in rank order
  Memory memory;           ///< of one rank; what a percentage is of
  Memory usable;           ///< less what MPI, CUDA and the system take as a run goes on
  std::optional<double> cpu_share;
  model::Figures figures;
  bool is_measured = false;  ///< else the figures are assumed from DGEMM rates

  [[nodiscard]] bool on_gpu() const { return figures.on_gpu; }
  [[nodiscard]] Sharing sharing() const { return {usable, cpu_share}; }
};

/// Any set of ranks, from their inventory with its DGEMM rates. Pure.
Target target_of(const std::vector<RankInfo>& ranks, const Limits& limits,
                 const TransportChoice& transport = {});

/// Collective, and some seconds. The ranks of `provenance`, with the figures that they measure.
Target measure_target(const Communicator& world, const machine::Site& site, const Provenance& provenance);

/// A machine on paper.
struct Description {
  int nodes = 1;
  int ranks_per_node = 1;
  std::optional<Index> host_bytes;  ///< of a node, as sold
  Index gpu_bytes = 0;              ///< of a GPU, as sold
  std::optional<double> link_gb_per_s;
  std::optional<double> link_latency_us;
  model::Figures figures;
};

/// A network that is not known is taken to be a usual one, and a host to be as large as its GPUs together.
Target target_of(const Description& description);

}  // namespace tandem::tuning
