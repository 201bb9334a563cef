// The machine that several runs describe together, and the parts that they tested.
#pragma once

#include <unordered_map>

#include "acceptance/assessment.hpp"

namespace tandem::acceptance {

inline constexpr std::string_view kAbsent = "it is absent: no file has its results";

/// What tells whether a node lacks a GPU.
struct Stock {
  std::string kind;
  Index ranks = 0;
  Index gpus = 0;
};

/// For each node, empty unless it has fewer GPUs than ranks, and than another node of its kind with as many.
std::vector<std::string> find_missing_gpus(const std::vector<Stock>& nodes);

/// Nodes are known by their names, so that one which is in several runs counts once.
class Roster {
 public:
  Roster(const Evidence& evidence, Scope scope);

  [[nodiscard]] NodeFigures& node(const std::string& host) { return nodes[node_places_.at(host)]; }
  [[nodiscard]] GpuFigures& gpu(const Member& member);

  std::vector<NodeFigures> nodes;
  std::vector<GpuFigures> gpus;  ///< those that took part
  std::vector<Stock> stocks;     ///< of each node that came to a run; absent ones follow those in `nodes`

 private:
  void enter(const RunEvidence& run);
  void add_absent(const Evidence& evidence);

  std::unordered_map<std::string, std::size_t> node_places_;
  std::unordered_map<std::string, std::size_t> gpu_places_;
};

enum class Role { Gpu, Node, System };

/// A GPU, a node or a whole system, in one stage of one run.
struct Part {
  const RunEvidence* run = nullptr;
  Stage stage = Stage::Gpu;
  const Series* series = nullptr;

  [[nodiscard]] Role role() const;
  [[nodiscard]] const Member& leader() const { return run->opening.members[series->first.ranks.front()]; }
  /// Says in which stage `problem` came.
  [[nodiscard]] Culprit blame(std::string_view problem) const;
};

std::vector<Part> parts_of(const Evidence& evidence);

/// Names those ranks as closely as their number allows.
Culprit blame(const Opening& opening, const std::vector<int>& ranks, std::string problem);
Culprit blame(const Opening& opening, Stage stage, const Fault& fault);
Culprit blame_gpu(const Member& member, int rank, std::string problem);
Culprit blame_node(const NodeFigures& node, std::string problem);

}  // namespace tandem::acceptance
