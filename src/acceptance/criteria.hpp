// What a machine must meet.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace tandem::acceptance {

/// For a check that needs something which not every machine has.
enum class Demand { Ignored, WherePossible, Required };
inline constexpr std::array<std::string_view, 3> kDemandNames{"ignore", "auto", "require"};

inline constexpr double kDefaultBehindMedian = 0.05;
/// Routes of different length differ by far more than nodes do. A link at half its width is still caught.
inline constexpr double kDefaultNetworkBehind = 0.4;
/// Nothing is further behind than this, so it turns a comparison off.
inline constexpr double kAnyDistance = 1;

/// An empty value was not asked for. Shares and distances are fractions.
struct Criteria {
  std::optional<double> min_gpu_gflops;
  std::optional<double> min_node_gflops;
  std::optional<double> min_system_gflops;
  std::optional<double> rpeak_gflops;
  std::optional<double> min_rpeak_share;
  std::optional<double> min_network_gb_per_s;
  std::optional<double> max_behind_median;  ///< if empty, the default holds wherever there are peers
  std::optional<double> max_behind_best;
  std::optional<double> max_network_behind;  ///< likewise
  std::optional<double> max_spread;
  std::optional<double> nodes;
  std::optional<double> gpus;
  Demand ecc = Demand::WherePossible;
  Demand slowdown = Demand::WherePossible;
  Demand same_bits = Demand::WherePossible;

  [[nodiscard]] bool has_contract_rate() const {
    return min_gpu_gflops || min_node_gflops || min_system_gflops || min_rpeak_share;
  }

  friend bool operator==(const Criteria&, const Criteria&) = default;
};

enum class Unit { Rate, Share, Distance, Count };

/// One name serves as the option, the key of a config file and the key in the results file.
struct NumericCriterion {
  std::string_view key;
  std::optional<double> Criteria::* value;
  Unit unit;
  std::string_view help;
};

inline constexpr std::array kNumericCriteria{
    NumericCriterion{"min-gpu-gflops", &Criteria::min_gpu_gflops, Unit::Rate,
                     "The least rate of each GPU alone"},
    NumericCriterion{"min-node-gflops", &Criteria::min_node_gflops, Unit::Rate,
                     "The least rate of each node alone"},
    NumericCriterion{"min-system-gflops", &Criteria::min_system_gflops, Unit::Rate,
                     "The least rate of the whole system"},
    NumericCriterion{"rpeak-gflops", &Criteria::rpeak_gflops, Unit::Rate, "The whole system's stated peak"},
    NumericCriterion{"min-rpeak-share", &Criteria::min_rpeak_share, Unit::Share,
                     "The least part of that peak, as in 60%"},
    NumericCriterion{"min-network-gb-per-s", &Criteria::min_network_gb_per_s, Unit::Rate,
                     "The least bandwidth of each node"},
    NumericCriterion{"max-behind-median", &Criteria::max_behind_median, Unit::Distance,
                     "How far a GPU or node may be behind its peers' median (5%)"},
    NumericCriterion{"max-behind-best", &Criteria::max_behind_best, Unit::Distance,
                     "How far it may be behind the best of them"},
    NumericCriterion{"max-network-behind", &Criteria::max_network_behind, Unit::Distance,
                     "How far a node's bandwidth may be behind the median (40%)"},
    NumericCriterion{"max-spread", &Criteria::max_spread, Unit::Distance,
                     "How far the repeats of one test may differ"},
    NumericCriterion{"nodes", &Criteria::nodes, Unit::Count, "How many nodes there must be"},
    NumericCriterion{"gpus", &Criteria::gpus, Unit::Count, "How many GPUs there must be in all"}};

struct DemandCriterion {
  std::string_view key;
  Demand Criteria::* value;
  std::string_view help;
};

inline constexpr std::array kDemandCriteria{
    DemandCriterion{"ecc", &Criteria::ecc, "No new uncorrected ECC error on a GPU"},
    DemandCriterion{"slowdown", &Criteria::slowdown, "No thermal or hardware slowdown of a GPU"},
    DemandCriterion{"same-bits", &Criteria::same_bits, "Peers and repeats find the very same solution"}};

/// What meets both.
Criteria stricter(Criteria first, const Criteria& second);

}  // namespace tandem::acceptance
