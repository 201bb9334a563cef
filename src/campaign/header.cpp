#include "campaign/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/emulation_mark.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"

namespace tandem {
namespace {

using Ranks = std::vector<const RankInfo*>;

// "a" if all the ranks say a, else "a, b".
template <class Describe>
std::string distinct(const Ranks& ranks, Describe describe) {
  std::vector<std::string> texts;
  for (const RankInfo* rank : ranks) {
    std::string text = describe(*rank);
    if (!std::ranges::contains(texts, text)) texts.push_back(std::move(text));
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string describe_cpus(const Ranks& node) {
  const RankInfo& first = *node.front();
  return labelled_line(
      "  CPU", fmt::format("{}; {}; threads per rank: {}; {}, {} kernel", first.cpu_model,
                           show_count(std::ssize(node), "rank"),
                           distinct(node, [](const RankInfo& rank) { return std::to_string(rank.threads); }),
                           first.blas.version, first.blas.kernel));
}

std::string describe_gpus(const Ranks& node) {
  const RankInfo& first = *node.front();
  if (!first.has_gpu()) return labelled_line("  GPU", "none used");
  std::map<std::string, std::string> models;
  for (const RankInfo* rank : node) models[rank->gpu.uuid] = rank->gpu.name;
  const std::string gpus = distinct(node, [&](const RankInfo& rank) {
    const auto count =
        std::ranges::count_if(models, [&](const auto& gpu) { return gpu.second == rank.gpu.name; });
    return fmt::format("{} x {} ({})", count, rank.gpu.name, show_bytes(rank.gpu.memory_bytes));
  });
  return labelled_line("  GPU", fmt::format("{}; driver {}, CUDA {}, cuBLAS {}", gpus, first.cuda_driver,
                                            first.cuda_runtime, first.cublas));
}

std::string list_hosts(const std::vector<std::string>& hosts) {
  constexpr std::size_t kNamed = 4;
  if (hosts.size() <= kNamed) return fmt::format("{}", fmt::join(hosts, ", "));
  return fmt::format("{}, {}, ..., {} ({} nodes)", hosts[0], hosts[1], hosts.back(), hosts.size());
}

std::string rate_range(const std::vector<RankInfo>& ranks, double RankInfo::* rate) {
  const auto [slowest, fastest] = std::ranges::minmax_element(ranks, {}, rate);
  if (ranks.size() == 1) return fmt::format("{:.1f} GFLOP/s", *slowest.*rate);
  return fmt::format("{:.1f} to {:.1f} GFLOP/s", *slowest.*rate, *fastest.*rate);
}

std::string describe_rates(const std::vector<RankInfo>& ranks) {
  if (ranks.front().cpu_gflops == 0 && ranks.front().gpu_gflops == 0) return "";
  std::string text = "CPU " + rate_range(ranks, &RankInfo::cpu_gflops);
  if (ranks.front().has_gpu())
    text = fmt::format("GPU {}, {}", rate_range(ranks, &RankInfo::gpu_gflops), text);
  return labelled_line("DGEMM", text + " per rank");
}

std::string describe_transport(const TransportChoice& choice) {
  if (!choice.used) return "";
  std::vector<std::string> trials;
  for (const TransportTrial& trial : choice.trials) {
    const std::string rate = fmt::format("{:.1f} GB/s", 1e-9 * trial.bytes_per_second);
    if (trial.bytes_per_second > 0 || !trial.failure.empty())
      trials.push_back(
          fmt::format("{}: {}", name_of(trial.transport), trial.failure.empty() ? rate : trial.failure));
  }
  const std::string details = trials.empty() ? "" : fmt::format(" ({})", fmt::join(trials, "; "));
  return labelled_line("Transport", fmt::format("{}{}", name_of(*choice.used), details));
}

std::string describe_limits(const Limits& limits) {
  std::vector<std::string> parts;
  if (limits.caps.host != kUnlimited) parts.push_back("host memory " + show_bytes(limits.caps.host));
  if (limits.caps.gpu != kUnlimited) parts.push_back("GPU memory " + show_bytes(limits.caps.gpu));
  if (limits.gpu_sms) parts.push_back(show_count(*limits.gpu_sms, "SM"));
  if (limits.cpu_share) parts.push_back(fmt::format("CPU share {}", *limits.cpu_share));
  if (limits.locates_faults) parts.emplace_back("checksums to locate faults");
  return parts.empty() ? "" : labelled_line("Per rank", fmt::format("{}", fmt::join(parts, ", ")));
}

std::string inputs_without_effect(const Limits& limits, bool on_gpu) {
  std::string text = "L1, U, EQUIL, ALIGN";
  if (on_gpu)
    return text + "; the GPU's leaf kernel overrides NBMIN, and PFACT when P = 1 or a panel is gathered";
  if (limits.caps.gpu != kUnlimited) text += ", --gpu-memory";
  if (limits.gpu_sms) text += ", --gpu-sms";
  if (limits.cpu_share) text += ", --cpu-share";
  return text;
}

}  // namespace

std::string labelled_line(std::string_view label, std::string_view text) {
  return added_line(fmt::format("{:<10} {}", fmt::format("{}:", label), text));
}

std::string describe_nodes(const std::vector<RankInfo>& ranks) {
  std::map<int, Ranks> nodes;
  for (const RankInfo& rank : ranks) nodes[rank.node].push_back(&rank);

  struct Kind {
    std::string description;
    std::vector<std::string> hosts;
  };
  std::vector<Kind> kinds;
  for (const auto& [number, node] : nodes) {
    const std::string description = describe_cpus(node) + describe_gpus(node);
    auto kind = std::ranges::find(kinds, description, &Kind::description);
    if (kind == kinds.end()) kind = kinds.insert(kind, {description, {}});
    kind->hosts.push_back(node.front()->host);
  }

  std::string text;
  for (const Kind& kind : kinds) {
    text +=
        labelled_line(kind.hosts.size() == 1 ? "Node" : "Nodes", list_hosts(kind.hosts)) + kind.description;
  }
  return text;
}

std::string run_header(const Provenance& provenance, const Sweep& sweep) {
  const Build& build = provenance.build;
  const std::vector<RankInfo>& ranks = provenance.ranks;
  std::string text = banner(build.version);
  text += labelled_line("Build", fmt::format("commit {}, {}, {}", build.commit, build.compiler, build.mpi));
  text += labelled_line("Input",
                        fmt::format("{}; {}", provenance.input ? provenance.input->path : "the command line",
                                    show_count(sweep.size(), "test")));
  if (sweep.moduli > 0) {
    text += labelled_line("Emulation", fmt::format("{} on INT8 tensor cores; {}",
                                                   show_arithmetic(sweep.moduli), kNotForTop500));
  }
  if (!ranks.empty()) {
    text += describe_nodes(ranks) + describe_rates(ranks) + describe_transport(provenance.transport) +
            describe_limits(provenance.limits);
    text += labelled_line("No effect", inputs_without_effect(provenance.limits, ranks.front().has_gpu()));
  }
  for (const std::string& notice : provenance.notices) text += labelled_line("Notice", notice);
  return text;
}

}  // namespace tandem
