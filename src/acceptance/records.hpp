// What `xhpl accept` adds to the results file. docs/acceptance.md defines the records.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/criteria.hpp"
#include "formats/provenance.hpp"
#include "formats/test_record.hpp"

namespace tandem::acceptance {

enum class Stage { Gpu, Node, Network, System, BurnIn };
inline constexpr std::array<std::string_view, 5> kStageNames{"gpu", "node", "network", "system", "burn-in"};
inline std::string_view name_of(Stage stage) { return kStageNames.at(static_cast<int>(stage)); }

/// One rank of the launch. Every rank number in these records is the launcher's.
struct Member {
  std::string host;
  std::string host_serial;  ///< like the others, empty if it is not known
  std::string cpu;
  std::string gpu;  ///< the model; empty on CPUs
  std::string pci_id;
  std::string uuid;
  std::string serial;
  std::string left_out;  ///< why its node takes no part
};

/// What the run sets out to do.
struct Opening {
  Criteria criteria;
  std::vector<Stage> stages;
  double soak_seconds = 0;
  double burn_in_seconds = 0;
  std::vector<InputFile> configs;
  std::string one_of;           ///< if each node has a run of its own: all of them, as in node[01-64]
  std::string listed_as;        ///< and this node's name among those
  std::vector<Stage> deferred;  ///< what a node's own run leaves to the run across nodes, or the reverse
  std::vector<Member> members;
};

/// One solve by one part of the machine: a GPU, a node or all of it.
struct Solve {
  std::vector<int> ranks;
  Index n = 0;
  Index nb = 0;
  int p = 1;
  int q = 1;
  Verdict verdict = Verdict::Skipped;
  std::string reason;  ///< unless it passed
  double gflops = 0;
  double residual = 0;
  double cpu_share = 0;
  /// Solves with the same `arithmetic` must have the same `digest` of their solutions. It is empty where
  /// timing decides who computes what.
  std::string arithmetic;
  std::string digest;
  bool checksums = false;
  std::vector<Fault> faults;
};

/// What is empty was not metered.
struct Sensors {
  std::optional<double> watts;
  std::optional<double> celsius;
  std::optional<double> clock_mhz;
  std::optional<Index> ecc_errors;  ///< new uncorrected ones
  std::optional<bool> thermal_slowdown;
  std::optional<bool> hardware_slowdown;
};

/// Of ranks that share a GPU, only the first has one.
struct RankSensors {
  int rank = 0;
  Sensors sensors;
};

/// Two nodes, each known by its first rank.
struct Link {
  int first = 0;
  int second = 0;
  double gb_per_s = 0;
};

/// What all parts did at the same time.
struct Round {
  Stage stage = Stage::Gpu;
  bool soak = false;   ///< it only warmed the GPUs: its rates are not judged
  double seconds = 0;  ///< from the stage's start to the round's end
  std::vector<Solve> solves;
  std::vector<RankSensors> gpus;
  std::vector<Link> links;
};

struct StageEnd {
  Stage stage = Stage::Gpu;
  Index rounds = 0;
};

}  // namespace tandem::acceptance
