#include "tuning/target.hpp"

#include <algorithm>
#include <cmath>

#include "campaign/memory_budget.hpp"
#include "model/measurement.hpp"
#include "model/nominal.hpp"

namespace tandem::tuning {
namespace {

constexpr Index kMiB = Index{1} << 20;

// Page tables, MPI's and BLAS's buffers, and what other processes take between the plan and the run.
constexpr Index kHostReserveDivisor = 32;
constexpr Index kHostReserve = 256 * kMiB;
constexpr Index kGpuReserveDivisor = 200;
// Of the size on the box, ECC or the kernel keeps a sixteenth. A rank's CUDA context and NCCL come on top.
constexpr Index kUnseenDivisor = 16;
constexpr Index kContextBytes = 1024 * kMiB;

Memory less_reserve(const Memory& free) {
  return {free.host - free.host / kHostReserveDivisor - std::min(kHostReserve, free.host / 8),
          free.gpu - free.gpu / kGpuReserveDivisor};
}

void assume_network(Target& target) {
  model::Network& network = target.figures.network;
  if (network.gb_per_s > 0) return;
  network = {.latency_us = 2, .gb_per_s = 10};
  if (target.on_gpu() && target.ranks == target.ranks_per_node)
    network.gb_per_s = target.figures.host_link.gb_per_s;
}

Target with_figures(const std::vector<RankInfo>& ranks, const Limits& limits,
                    const TransportChoice& transport, model::Figures figures) {
  const MemoryBudget budget(ranks, {});
  Memory free{kUnlimited, kUnlimited};
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    const Memory share = budget.fair_share(rank);
    free = {std::min(free.host, share.host), std::min(free.gpu, share.gpu)};
  }
  const auto capped = [&](const Memory& memory) {
    return Memory{std::min(memory.host, limits.caps.host), std::min(memory.gpu, limits.caps.gpu)};
  };
  const auto elsewhere = [&](const RankInfo& rank) { return rank.node != ranks.front().node; };
  Target target{.ranks = static_cast<int>(ranks.size()),
                .ranks_per_node = static_cast<int>(std::ranges::find_if(ranks, elsewhere) - ranks.begin()),
                .memory = capped(free),
                .usable = capped(less_reserve(free)),
                .cpu_share = limits.cpu_share,
                .figures = std::move(figures)};
  assume_network(target);
  target.figures.network.use_transport(transport);
  return target;
}

}  // namespace

Target target_of(const std::vector<RankInfo>& ranks, const Limits& limits, const TransportChoice& transport) {
  // Every rank gets an equal part of the matrix, so the slowest one sets the pace.
  const RankInfo& slowest = *std::ranges::min_element(
      ranks, {}, [](const RankInfo& rank) { return rank.gpu_gflops + rank.cpu_gflops; });
  if ((slowest.has_gpu() ? slowest.gpu_gflops : slowest.cpu_gflops) <= 0)
    throw std::invalid_argument("a plan needs the ranks' DGEMM rates");
  return with_figures(ranks, limits, transport,
                      model::nominal_figures({.gpu = slowest.gpu_gflops, .cpu = slowest.cpu_gflops}));
}

Target measure_target(const Communicator& world, const machine::Site& site, const Provenance& provenance) {
  Resources resources = site.resources;
  if (site.gpu) resources.gpu_sms = provenance.limits.gpu_sms;
  Target target = with_figures(provenance.ranks, provenance.limits, provenance.transport,
                               model::measure(world, site, SolverParts::standard(world.handle(), resources)));
  target.is_measured = true;
  return target;
}

Target target_of(const Description& description) {
  Target target{.ranks = description.nodes * description.ranks_per_node,
                .ranks_per_node = description.ranks_per_node,
                .memory = {description.host_bytes ? *description.host_bytes / description.ranks_per_node
                                                  : description.gpu_bytes,
                           description.gpu_bytes},
                .figures = description.figures};
  const Index contexts = target.on_gpu() ? (target.ranks > 1 ? 2 : 1) * kContextBytes : 0;
  const auto free = [&](Index bytes) {
    return std::max<Index>(0, bytes - bytes / kUnseenDivisor - contexts);
  };
  target.usable = less_reserve({free(target.memory.host), free(target.memory.gpu)});
  assume_network(target);
  model::Network& network = target.figures.network;
  network.gb_per_s = description.link_gb_per_s.value_or(network.gb_per_s);
  network.latency_us = description.link_latency_us.value_or(network.latency_us);
  // Only a direct transport makes use of a link that outruns the way through the host.
  network.direct |= target.on_gpu() && description.link_gb_per_s > target.figures.host_link.duplex_gb_per_s;
  return target;
}

}  // namespace tandem::tuning
