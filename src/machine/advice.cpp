#include "machine/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "machine/text.hpp"

namespace tandem::machine {
namespace {

using Notices = std::vector<std::string>;

template <class Predicate>
bool any_rank(const std::vector<RankPlan>& plans, Predicate predicate) {
  return std::any_of(plans.begin(), plans.end(), predicate);
}

// One rank for each GPU that the job has, with that GPU's part of the whole node's CPUs.
std::string better_launch(const Topology& topology, const NodeRequest& request) {
  const Index ranks = std::ssize(distinct_gpus(request));
  const Index installed = std::count_if(topology.devices.begin(), topology.devices.end(),
                                        [](const PciDevice& device) { return device.is_gpu; });
  Index cpus = 0;
  for (const auto& core : topology.cores) cpus += std::ssize(core.cpus);
  return launch_line(request.launcher, ranks, std::max<Index>(cpus / std::max(ranks, installed), 1));
}

void advise_on_gpu_count(const Topology& topology, const NodeRequest& request,
                         const std::vector<RankPlan>& plans, Notices& notices) {
  const Index ranks = std::ssize(plans);
  const Index gpus = std::ssize(distinct_gpus(request));
  const auto line = better_launch(topology, request);
  if (ranks > gpus) {
    notices.push_back(
        fmt::format("{} share {} and divide the memory. This is slow: start one rank per GPU, with {}",
                    counted(ranks, "rank"), counted(gpus, "GPU"), line));
  } else if (any_rank(plans, [](const RankPlan& plan) { return plan.ranks_on_gpu > 1; })) {
    notices.emplace_back(
        "Some ranks share a GPU while another is idle. This is slow: check --gpu-affinity and "
        "CUDA_VISIBLE_DEVICES.");
  } else if (ranks < gpus) {
    notices.push_back(fmt::format("Only {} of {} are in use. For all, start one rank per GPU, with {}", ranks,
                                  counted(gpus, "GPU"), line));
  }
  if (ranks <= gpus && std::ssize(topology.cores) >= 2 * ranks &&
      any_rank(plans, [](const RankPlan& plan) { return plan.cores.size() == 1; })) {
    notices.push_back(
        fmt::format("A rank has only one core beside its GPU, which is slow. Start it with {}", line));
  }
}

void advise_on_gpu_locality(const Topology& topology, const NodeRequest& request,
                            const std::vector<RankPlan>& plans, Notices& notices) {
  std::set<std::string> unknown;
  std::set<std::string> far;
  for (std::size_t rank = 0; rank < plans.size(); ++rank) {
    const auto& id = request.ranks[rank].gpus[plans[rank].gpu].pci_id;
    const PciDevice* gpu = topology.find(id);
    if (gpu == nullptr) unknown.insert(id);
    if (distance(topology.cores[plans[rank].cores.front()], gpu) == Distance::Far) far.insert(id);
  }
  // On one package with one memory, no core is nearer than another.
  const bool uniform = std::all_of(topology.cores.begin(), topology.cores.end(), [&](const Core& core) {
    return core.numa == topology.cores.front().numa &&
           core.position.package == topology.cores.front().position.package;
  });
  if (!unknown.empty() && (!uniform || !topology.devices.empty())) {
    notices.push_back(
        fmt::format("The topology does not show GPU {}, so cores were chosen without regard to it.",
                    fmt::join(unknown, ", ")));
  }
  if (!far.empty()) {
    notices.push_back(
        fmt::format("GPU {} is far from all cores of its rank, which slows transfers. Allow the job cores on "
                    "the GPU's socket.",
                    fmt::join(far, ", ")));
  }
}

void advise_on_threads(const NodeRequest& request, const SiteOptions& options,
                       const std::vector<RankPlan>& plans, Notices& notices) {
  std::vector<int> cores;
  Index busy = 0;
  for (const auto& plan : plans) {
    cores.insert(cores.end(), plan.cores.begin(), plan.cores.end());
    busy += std::ssize(plan.compute_cpus) + (plan.driver_has_core ? 1 : 0);
  }
  const Index distinct = std::ssize(sorted_set(cores));
  if (distinct < std::ssize(cores)) {
    notices.push_back(
        fmt::format("{} have {}, and some share one. This is slow: start fewer ranks or allow more cores.",
                    counted(std::ssize(plans), "rank"), counted(distinct, "core")));
  }
  if (any_rank(plans, [](const RankPlan& plan) {
        return sorted_set(plan.compute_cpus).size() < plan.compute_cpus.size();
      })) {
    notices.emplace_back("--threads puts several threads on one CPU, which is slow.");
  }
  if (request.cpu_quota && *request.cpu_quota < static_cast<double>(std::max(busy, distinct))) {
    notices.push_back(fmt::format("The cgroup's quota is {:.3g} CPUs, and the node runs {} on {}.",
                                  *request.cpu_quota, counted(busy, "busy thread"),
                                  counted(distinct, "allowed core")));
  } else if (request.omp_threads && !options.threads && busy < distinct) {
    notices.push_back(fmt::format("OMP_NUM_THREADS={} leaves {} of {} idle. Unset it to use them all.",
                                  *request.omp_threads, distinct - busy, counted(distinct, "core")));
  }
}

}  // namespace

std::vector<std::string> advise(const Topology& topology, const NodeRequest& request,
                                const SiteOptions& options, const std::vector<RankPlan>& plans) {
  Notices notices;
  if (plans.front().gpu != kNoGpu) {
    advise_on_gpu_count(topology, request, plans, notices);
    advise_on_gpu_locality(topology, request, plans, notices);
  }
  advise_on_threads(request, options, plans, notices);
  return notices;
}

}  // namespace tandem::machine
