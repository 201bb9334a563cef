#include "campaign/memory_budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace tandem {

MemoryBudget::MemoryBudget(const std::vector<RankInfo>& ranks, const Limits& limits)
    : cpu_share_(limits.cpu_share),
      on_gpu_(ranks.front().has_gpu()),
      fair_shares_(ranks.size(), limits.caps) {
  std::map<std::pair<int, std::string>, std::size_t> known;
  const auto join = [&](int rank, Index Memory::* kind, const std::string& id, std::string name,
                        Index available) {
    const auto [entry, is_new] = known.try_emplace({ranks[rank].node, id}, pools_.size());
    if (is_new) pools_.push_back({.name = std::move(name), .kind = kind});
    Pool& pool = pools_[entry->second];
    pool.available = std::min(pool.available, available);
    pool.ranks.push_back(rank);
  };
  const auto cap = [&](int rank, Index Memory::* kind, std::string_view option) {
    if (limits.caps.*kind == kUnlimited) return;
    pools_.push_back(
        {fmt::format("memory under {} on rank {}", option, rank), limits.caps.*kind, kind, {rank}});
  };
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    const RankInfo& info = ranks[rank];
    cap(rank, &Memory::host, "--host-memory");
    join(rank, &Memory::host, "host", "host memory on " + info.host, info.node_bytes_available);
    if (!on_gpu_) continue;
    cap(rank, &Memory::gpu, "--gpu-memory");
    join(rank, &Memory::gpu, info.gpu.uuid, fmt::format("memory on GPU {} of {}", info.gpu.pci_id, info.host),
         info.gpu_bytes_available);
  }
  for (const Pool& pool : pools_) {
    for (const int rank : pool.ranks) {
      Index& share = fair_shares_[rank].*pool.kind;
      share = std::min(share, pool.available / std::ssize(pool.ranks));
    }
  }
}

Memory MemoryBudget::needed(const Problem& problem, int rank) const {
  return memory_needed(problem, rank, on_gpu_, {fair_shares_[rank], cpu_share_});
}

Sharing MemoryBudget::sharing(const Problem& problem, int rank) const {
  // A rank may go over its share where the others, having less of the matrix, stay under theirs.
  const Memory need = needed(problem, rank);
  const Memory share = fair_shares_[rank];
  return {{std::max(share.host, need.host), std::max(share.gpu, need.gpu)}, cpu_share_};
}

std::optional<Shortfall> MemoryBudget::shortfall(const Problem& problem) const {
  std::vector<Memory> needs(fair_shares_.size());
  for (int rank = 0; rank < std::ssize(needs); ++rank) needs[rank] = needed(problem, rank);
  for (const Pool& pool : pools_) {
    Index total = 0;
    for (const int rank : pool.ranks) total += std::min(needs[rank].*pool.kind, kUnlimited - total);
    if (total > pool.available) return Shortfall{total, pool.available, pool.name};
  }
  return std::nullopt;
}

std::optional<Index> MemoryBudget::largest_order(Problem problem) const {
  Index fits = -1;
  for (Index too_large = problem.n + 1; too_large - fits > 1;) {
    problem.n = fits + (too_large - fits) / 2;
    (shortfall(problem) ? too_large : fits) = problem.n;
  }
  return fits < 0 ? std::nullopt : std::optional(fits);
}

}  // namespace tandem
