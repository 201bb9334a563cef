// The ranks that take part: all but those of a node with a missing or unusable GPU.
#pragma once

#include <functional>

#include "acceptance/records.hpp"
#include "machine/site.hpp"

namespace tandem::acceptance {

struct Crew {
  Communicator ranks;                 ///< on a rank that is left out, the others like it
  std::optional<machine::Site> site;  ///< empty on such a rank
  int launch_rank = 0;
  int scribe = 0;               ///< the launch's rank that keeps the records: the crew's first, if it has any
  bool is_empty = false;        ///< every node is left out
  std::vector<Member> members;  ///< of the whole launch; on the scribe only
};

/// Collective, in the place of machine::settle(), whose faults it throws on all ranks.
Crew muster(const Communicator& world, const machine::SiteOptions& options);

/// Collective. If `step` throws InputError or SiteError on any ranks, all throw an InputError.
void fail_together(const Communicator& world, const std::function<void()>& step);

}  // namespace tandem::acceptance
