// One part of the machine, solving its problem again and again.
#pragma once

#include "acceptance/records.hpp"
#include "campaign/session.hpp"

namespace tandem::acceptance {

class Trial {
 public:
  /// Collective over the session's ranks, like run(). `launch_rank` is this rank's.
  Trial(Session& session, int launch_rank, const Provenance& provenance, const Problem& problem,
        double threshold);

  TestRecord run(Index index, const std::function<void(double, double)>& on_progress);

  /// Collective. The part's first rank gets its solve and its GPUs' readings; the others get nothing.
  Round account_of(const TestRecord& test);

 private:
  [[nodiscard]] Solve solve_of(const TestRecord& test) const;

  Session& session_;
  Problem problem_;
  double threshold_;
  bool checksums_;

  // On the first rank only.
  std::vector<int> launch_ranks_;
  std::string arithmetic_;
  std::vector<GpuHealth> health_;  // as last accounted for
};

/// Whether no earlier one of `ranks` has this rank's GPU; false on CPUs.
std::vector<bool> first_on_gpu(const std::vector<RankInfo>& ranks);

}  // namespace tandem::acceptance
