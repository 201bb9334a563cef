// The verdict on a machine. `xhpl accept` and `xhpl report` both get theirs from assess().
#pragma once

#include "acceptance/evidence.hpp"

namespace tandem::acceptance {

enum class Decision {
  Accepted,    ///< all is met, a contract rate included
  Healthy,     ///< all is met, but no rate was asked for
  Incomplete,  ///< nothing is missed, but something was not measured or was cut short
  Rejected,    ///< a criterion is missed
};
inline constexpr std::array<std::string_view, 4> kDecisionNames{"accepted", "healthy", "incomplete",
                                                                "rejected"};
inline std::string_view name_of(Decision decision) { return kDecisionNames.at(static_cast<int>(decision)); }

/// From the best to the worst. NotApplicable is for a default criterion that this machine gives no hold.
enum class Outcome { NotApplicable, Met, NotMeasured, Missed };
inline constexpr std::array<std::string_view, 4> kOutcomeNames{"not applicable", "met", "not measured",
                                                               "missed"};
inline std::string_view name_of(Outcome outcome) { return kOutcomeNames.at(static_cast<int>(outcome)); }

/// What is not known, or is not about one host, rank or GPU, is empty.
struct Culprit {
  std::string host;
  std::vector<int> ranks;
  std::string pci_id;
  std::string serial;  ///< the GPU's if there is a `pci_id`, else the node's
  std::string problem;
};

struct Finding {
  std::string key;  ///< stays the same from release to release
  std::string name;
  std::string required;
  std::string measured;
  Outcome outcome = Outcome::NotApplicable;
  std::vector<Culprit> culprits;  ///< those that missed it, then those that were not measured
};

/// A part that is in several runs has its slowest.
struct Figure {
  double value = 0;  ///< the median of its repeats, in GFLOP/s; of a node's links the best, in GB/s
  std::optional<double> behind;  ///< its peers' median, as a fraction; negative if it is ahead
  std::optional<double> spread;  ///< (fastest - slowest) / median
  Index n = 0;
};

struct GpuFigures {
  Member member;
  int rank = 0;
  std::optional<Figure> rate;
  Sensors sensors;  ///< the worst of each reading
  bool flagged = false;
};

struct NodeFigures {
  std::string host;
  std::string serial;
  std::string cpu;
  Index gpus = 0;
  std::string absence;  ///< why it took no part; empty if it did
  std::optional<Figure> rate;
  std::optional<Figure> network;
  Sensors sensors;       ///< as for a GPU, but with the watts of all its GPUs together
  bool flagged = false;  ///< it or one of its GPUs is a culprit
};

struct LinkFigures {
  std::string first;
  std::string second;
  double gb_per_s = 0;
};

/// A burn-in, in at most Series::kMostPoints points that are evenly spread.
struct Course {
  std::string host;  ///< empty if it spans several nodes
  double seconds = 0;
  Index solves = 0;
  Index failed = 0;
  std::vector<double> failure_seconds;  ///< of the first ones
  std::vector<Point> points;
};

struct Assessment {
  Decision decision = Decision::Incomplete;
  bool complete = false;  ///< no run was cut short and no host is absent
  std::string reason;     ///< a sentence that explains the decision
  std::vector<Finding> findings;

  std::vector<NodeFigures> nodes;  ///< in the order in which they were first seen, absent ones last
  std::vector<GpuFigures> gpus;
  std::vector<LinkFigures> links;
  std::optional<Figure> system;
  std::vector<Course> burn_ins;

  [[nodiscard]] bool passes() const {
    return decision == Decision::Accepted || decision == Decision::Healthy;
  }
};

enum class Scope {
  Machine,
  OwnNode,  ///< for one of several per-node runs: what needs the other nodes is left open
};

/// Takes time and memory in near proportion to the evidence.
Assessment assess(const Criteria& criteria, const Evidence& evidence, Scope scope = Scope::Machine);

}  // namespace tandem::acceptance
