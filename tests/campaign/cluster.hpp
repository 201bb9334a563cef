#pragma once

#include <string>
#include <vector>

#include "formats/provenance.hpp"

namespace tandem::test {

inline constexpr Index kGiB = Index{1} << 30;

/// The inventory of identical nodes with 64 GiB each, whose ranks take turns at `gpus` GPUs of 16 GiB.
inline std::vector<RankInfo> cluster(int nodes, int ranks_per_node, int gpus) {
  std::vector<RankInfo> ranks;
  for (int rank = 0; rank < nodes * ranks_per_node; ++rank) {
    const int node = rank / ranks_per_node;
    RankInfo info{"node" + std::to_string(node), node, "Xeon", 4, {"OpenBLAS 1", "Haswell"}, 64 * kGiB, 100};
    if (gpus > 0) {
      const std::string id = "gpu" + std::to_string(rank % ranks_per_node % gpus);
      info.gpu = {.name = "T4", .pci_id = id, .uuid = info.host + id, .memory_bytes = 16 * kGiB};
      info.gpu_bytes_available = 16 * kGiB;
      info.gpu_gflops = 250;
    }
    ranks.push_back(info);
  }
  return ranks;
}

}  // namespace tandem::test
