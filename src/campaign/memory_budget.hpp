// Whether a problem fits the nodes and GPUs, known before any of their memory is touched.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/provenance.hpp"
#include "tandem/hardware.hpp"

namespace tandem {

struct Shortfall {
  Index needed = 0;
  Index available = 0;
  std::string of;  ///< "host memory on node17"
};

/// Sends nothing: ranks that hold the same inventory come to the same answers.
class MemoryBudget {
 public:
  MemoryBudget(const std::vector<RankInfo>& ranks, const Limits& limits);

  /// An equal part of the rank's node and GPU, within the caps.
  [[nodiscard]] Memory fair_share(int rank) const { return fair_shares_[rank]; }

  /// What to give the solver on `rank`, for a problem that has no shortfall.
  [[nodiscard]] Sharing sharing(const Problem& problem, int rank) const;

  /// The first node, GPU or cap that `problem` exceeds.
  [[nodiscard]] std::optional<Shortfall> shortfall(const Problem& problem) const;

  /// The largest N up to the problem's own that fits with its other parameters.
  [[nodiscard]] std::optional<Index> largest_order(Problem problem) const;

 private:
  /// Memory that some ranks draw on together: a node's, a GPU's, or one rank's cap.
  struct Pool {
    std::string name;
    Index available = kUnlimited;
    Index Memory::* kind = nullptr;
    std::vector<int> ranks;
  };

  [[nodiscard]] Memory needed(const Problem& problem, int rank) const;

  std::optional<double> cpu_share_;
  bool on_gpu_;
  std::vector<Pool> pools_;
  std::vector<Memory> fair_shares_;
};

}  // namespace tandem
