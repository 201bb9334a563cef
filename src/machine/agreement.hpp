// Turns what single ranks find into what all ranks know.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "grid/communicator.hpp"

namespace tandem::machine {

std::string host_name();

/// "rank 3 on node7: CAUSE", for a fault that `rank` found on this host.
std::string locate(int rank, std::string_view cause);

/// Collective. Runs `step`, which must not communicate. If that throws std::runtime_error on any
/// rank, every rank throws a SiteError with the lowest such rank's host, number and message.
void together(const Communicator& world, const std::function<void()>& step);

/// Collective. All ranks' notices, each once. One that not all `nodes` have names where it comes from.
std::vector<std::string> merge_notices(const Communicator& world, const std::vector<std::string>& notices,
                                       int node, Index nodes);

}  // namespace tandem::machine
