// Runs the stages, in rounds: all parts work at once, and then tell the scribe.
#pragma once

#include "acceptance/crew.hpp"
#include "acceptance/problems.hpp"
#include "acceptance/scribe.hpp"
#include "acceptance/settings.hpp"
#include "campaign/session.hpp"

namespace tandem::acceptance {

/// Opens a session on some ranks and calls the function. If that fails on one rank, it ends the job.
using WithSession =
    std::function<void(const Communicator&, const SessionOptions&, const std::function<void(Session&)>&)>;

struct Campaign {
  const Crew& crew;
  const Settings& settings;
  const Provenance& provenance;  ///< with the crew's inventory
  const Problems& problems;
  SessionOptions session;
  WithSession with_session;
  double quiet_seconds = 0;  ///< the longest that any rank may show no progress
  Scribe* scribe = nullptr;  ///< on the crew's first rank
};

/// The quiet_seconds that this rank needs.
double longest_silence(const Problems& problems, const RankInfo& own);

/// Collective over the crew.
void run_stages(const Campaign& campaign, const std::vector<Stage>& stages);

}  // namespace tandem::acceptance
