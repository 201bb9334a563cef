// Measures the bandwidth between pairs of nodes.
#pragma once

#include "acceptance/crew.hpp"

namespace tandem::acceptance {

/// For each turn, a number from which partner_of() pairs all nodes at once. Each node gets three or four
/// partners from all over the machine, or every other node where there are fewer.
std::vector<int> turns_for(int nodes);

/// Itself, if it sits the turn out.
constexpr int partner_of(int node, int nodes, int turn) { return (turn + nodes - node) % nodes; }

/// Each rank's node, numbered from 0 without gaps.
std::vector<int> number_nodes(const std::vector<RankInfo>& ranks);

/// Collective over the crew. One rank of each pair gets its link: what all ranks of one node send together
/// to those of the other, from host memory, in the slower direction.
std::optional<Link> measure_link(const Crew& crew, const std::vector<int>& node_of_rank, int turn);

}  // namespace tandem::acceptance
