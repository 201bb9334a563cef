#include "machine/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace tandem::machine {
namespace {

using Ranks = std::vector<RankCheckup>;

// The part of DGEMM's rate that a large run reaches.
constexpr double kGpuEfficiency = 0.93;
constexpr double kCpuEfficiency = 0.90;

// Leaves room for a short turn alone, which starts on a cooler GPU.
constexpr double kLeastTogetherOverAlone = 0.85;

// Of two middle values the higher, so that the slower of two ranks stands out.
template <class Value>
std::optional<Value> median(std::vector<std::optional<Value>> values) {
  std::erase(values, std::nullopt);
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

bool is_below(std::optional<double> value, double share, std::optional<double> reference) {
  return value && reference && *value < share * *reference;
}

// Ranks with the same fault share one finding, so that the report stays short on a large machine.
void add(std::vector<Finding>& findings, const RankCheckup& rank, const std::string& text) {
  auto finding = std::ranges::find(findings, text, &Finding::text);
  if (finding == findings.end()) finding = findings.insert(finding, {text, {}});
  finding->ranks.push_back(rank.rank);
}

std::optional<std::string> link_finding(const RankCheckup& rank) {
  const GpuReading& gpu = rank.under_load;
  if (!gpu.link_generation || !gpu.link_width) return std::nullopt;
  const Index best_generation = std::max(gpu.link_generation, gpu.best_link_generation).value();
  const Index best_width = std::max(gpu.link_width, gpu.best_link_width).value();
  if (gpu.link_generation == best_generation && gpu.link_width == best_width) return std::nullopt;

  // Copies that beat the link did not use it: they took NVLink, or a virtual machine made the link up.
  constexpr double kFirstGenerationLane = 0.25;  // GB/s; each generation doubles it
  const double capacity = kFirstGenerationLane * std::exp2(static_cast<double>(*gpu.link_generation - 1)) *
                          static_cast<double>(*gpu.link_width);
  if (!rank.to_gpu.alone || *rank.to_gpu.alone > capacity) return std::nullopt;
  return fmt::format(
      "Under load the PCIe link runs at generation {} x{} and not {} x{}, which slows every transfer. Reseat "
      "the card and its riser, and check the slot's wiring and its setting in the firmware.",
      *gpu.link_generation, *gpu.link_width, best_generation, best_width);
}

void check_gpu(const RankCheckup& rank, std::vector<Finding>& findings) {
  const GpuReading& gpu = rank.under_load;
  if (!rank.gpu_failure.empty())
    add(findings, rank, fmt::format("The GPU cannot be used: {}.", rank.gpu_failure));
  for (const std::string& text : gpu_findings(gpu, rank.ranks_on_gpu)) add(findings, rank, text);
  if (gpu.hardware_slowdown.value_or(false) && !gpu.thermal_slowdown.value_or(false) &&
      !gpu.power_brake.value_or(false)) {
    add(findings, rank,
        "The GPU's hardware protection has at least halved its clock. Check its power cables and its "
        "cooling.");
  }
  if (const auto text = link_finding(rank)) add(findings, rank, *text);
  // Ranks on one GPU take turns, and the placement has said so.
  if (rank.ranks_on_gpu == 1 &&
      is_below(rank.gpu_dgemm.together, kLeastTogetherOverAlone, rank.gpu_dgemm.alone)) {
    add(findings, rank,
        fmt::format(
            "The node's GPUs slow each other down: all at once, DGEMM keeps under {:.0f}% of its rate "
            "alone. They share power and cooling: check the node's power cap, supplies and airflow.",
            100 * kLeastTogetherOverAlone));
  }
}

std::string gpu_kind(const RankCheckup& rank) { return fmt::format("{} {}", rank.ranks_on_gpu, rank.gpu); }
std::string cpu_kind(const RankCheckup& rank) { return fmt::format("{} {}", rank.threads, rank.cpu); }
std::string route_kind(const RankCheckup& rank) { return rank.partner_on_node ? "memory" : "network"; }

struct PeerRule {
  Figure RankCheckup::* figure;
  std::string (*kind)(const RankCheckup&);  ///< ranks of one kind are peers
  double least_share;                       ///< of their median
  std::string_view advice;
};

constexpr std::string_view kLinkAdvice = "Check the GPU's PCIe link, and the memory nearest to it.";

constexpr PeerRule kPeerRules[] = {
    {&RankCheckup::gpu_dgemm, gpu_kind, 0.9,
     "A run goes at its slowest rank's pace. Compare clocks, power and temperature with nvidia-smi -q, and "
     "leave the GPU out if they do not explain it."},
    {&RankCheckup::to_gpu, gpu_kind, 0.7, kLinkAdvice},
    {&RankCheckup::from_gpu, gpu_kind, 0.7, kLinkAdvice},
    {&RankCheckup::host_dgemm, cpu_kind, 0.8,
     "Look for other processes on its cores, and check the frequency governor and the cooling."},
    {&RankCheckup::host_memory, cpu_kind, 0.7,
     "Look for a missing or slow memory module, and check the NUMA nodes that xhpl placement shows."},
    {&RankCheckup::mpi_bandwidth, route_kind, 0.5,
     "Either end of a pair may be the cause. Check the adapters, the cables and MPI's choice of transport."}};

// A rank must be slow both alone and all at once, which a moment's disturbance does not bring about.
void compare_with_peers(const Ranks& ranks, const PeerRule& rule, std::vector<Finding>& findings) {
  std::map<std::string, std::vector<const RankCheckup*>> kinds;
  for (const RankCheckup& rank : ranks) kinds[rule.kind(rank)].push_back(&rank);
  const Quantity& quantity = *std::ranges::find(kQuantities, rule.figure, &Quantity::figure);

  for (const auto& [kind, peers] : kinds) {
    std::vector<std::optional<double>> alone;
    std::vector<std::optional<double>> together;
    for (const RankCheckup* peer : peers) {
      alone.push_back((peer->*rule.figure).alone);
      together.push_back((peer->*rule.figure).together);
    }
    const Figure usual{median(alone), median(together)};
    for (const RankCheckup* peer : peers) {
      const Figure& own = peer->*rule.figure;
      if (!is_below(own.alone, rule.least_share, usual.alone)) continue;
      if (own.together && !is_below(own.together, rule.least_share, usual.together)) continue;
      add(findings, *peer,
          fmt::format("{} is under {:.0f}% of its peers' median, {:.1f} {} alone. {}", quantity.name,
                      100 * rule.least_share, *usual.alone, quantity.unit, rule.advice));
    }
  }
}

std::optional<double> expected_gflops(const Ranks& ranks) {
  double sum = 0;
  for (const RankCheckup& rank : ranks) {
    const bool on_gpu = !rank.gpu.empty();
    const std::optional<double> rate = (on_gpu ? rank.gpu_dgemm : rank.host_dgemm).together;
    if (!rate) return std::nullopt;
    sum += (on_gpu ? kGpuEfficiency : kCpuEfficiency) * *rate;
  }
  return sum;
}

std::vector<std::string> notes_on(const Ranks& ranks) {
  std::vector<std::string> notes;
  const auto note_if_any = [&](const auto& holds, const char* text) {
    if (std::ranges::any_of(ranks, [&](const RankCheckup& rank) { return !rank.gpu.empty() && holds(rank); }))
      notes.emplace_back(text);
  };
  note_if_any([&](const RankCheckup& rank) { return ranks.size() > 1 && rank.cuda_aware_mpi == false; },
              "MPI is not CUDA-aware. A run uses NCCL where that works and is faster, and otherwise "
              "stages its transfers through pinned host buffers.");
  note_if_any([](const RankCheckup& rank) { return rank.ranks_on_gpu > 1; },
              "Ranks that share a GPU wait for each other, so a run will stay below the estimate.");
  note_if_any(
      [](const RankCheckup& rank) { return !rank.under_load.link_generation || !rank.under_load.link_width; },
      "Not measured, since NVML does not tell: a GPU's PCIe link.");
  note_if_any([](const RankCheckup& rank) { return !rank.under_load.thermal_slowdown; },
              "Not measured, since NVML does not tell: a GPU's throttling.");
  // A list that lacks even this job's ranks is hiding processes.
  note_if_any(
      [](const RankCheckup& rank) {
        return rank.gpu_failure.empty() && rank.under_load.processes.value_or(0) < rank.ranks_on_gpu;
      },
      "Not measured, since NVML does not tell: other processes on a GPU.");
  return notes;
}

}  // namespace

GpuReading typical_reading(const std::vector<GpuReading>& readings) {
  GpuReading typical;
  for (const auto number :
       {&GpuReading::link_generation, &GpuReading::link_width, &GpuReading::best_link_generation,
        &GpuReading::best_link_width, &GpuReading::clock_mhz, &GpuReading::celsius, &GpuReading::watts,
        &GpuReading::limit_watts, &GpuReading::default_limit_watts, &GpuReading::processes}) {
    std::vector<std::optional<Index>> values(readings.size());
    std::ranges::transform(readings, values.begin(), number);
    typical.*number = median(values);
  }
  for (const auto slowdown :
       {&GpuReading::thermal_slowdown, &GpuReading::power_brake, &GpuReading::hardware_slowdown}) {
    const Index on = std::ranges::count(readings, std::optional(true), slowdown);
    const Index off = std::ranges::count(readings, std::optional(false), slowdown);
    if (on + off > 0) typical.*slowdown = 5 * on >= on + off;
  }
  return typical;
}

Diagnosis diagnose(const Ranks& ranks, const std::vector<std::string>& notices) {
  Diagnosis diagnosis{.expected_gflops = expected_gflops(ranks), .notes = notes_on(ranks)};
  for (const std::string& notice : notices) diagnosis.findings.push_back({notice, {}});
  for (const RankCheckup& rank : ranks) {
    if (const auto text = blas_finding(rank.blas)) add(diagnosis.findings, rank, *text);
    check_gpu(rank, diagnosis.findings);
  }
  for (const PeerRule& rule : kPeerRules) compare_with_peers(ranks, rule, diagnosis.findings);
  return diagnosis;
}

}  // namespace tandem::machine
