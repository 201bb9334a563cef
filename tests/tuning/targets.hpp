#pragma once

#include "campaign/cluster.hpp"
#include "tuning/target.hpp"

namespace tandem::tuning {

/// Of test::cluster: 64 GiB a node, 100 GFLOP/s of cores a rank, and GPUs of 16 GiB and 250 GFLOP/s.
inline Target cluster_target(int nodes, int ranks_per_node, int gpus) {
  return target_of(test::cluster(nodes, ranks_per_node, gpus), {});
}

}  // namespace tandem::tuning
