#include "machine/site.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "grid/narrow.hpp"
#include "machine/agreement.hpp"
#include "machine/binding.hpp"
#include "machine/device_rule.hpp"
#include "machine/limits.hpp"
#include "machine/planner.hpp"

namespace tandem::machine {

/// What a rank tells its node's first rank, which plans for all.
struct Arrival {
  Start start;
  std::vector<VisibleGpu> gpus;
};

/// The answer.
struct Orders {
  std::vector<RankPlan> ranks;
  std::string cpu_model;
  bool has_numa = false;  ///< there is more than one memory to choose from
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Start, cpus, by_open_mpi, binding_asked, wrapped, launcher_cpus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VisibleGpu, pci_id, uuid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Arrival, start, gpus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankPlan, gpu, ranks_on_gpu, compute_cpus, driver_cpu, driver_has_core,
                                   numa, nic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Orders, ranks, cpu_model, has_numa)

namespace {

using nlohmann::json;

const char* const kRoot = "/";

/// A rank's site before anything is bound, with only its own notices.
struct Proposal {
  Site site;
  RankPlan plan;
  Index nodes = 1;
  bool sets_memory_policy = false;
  bool shares_drivers_cpu = false;  // with another rank
};

// Leaves GPUs in the survey only if the run uses them.
void choose_devices(const Communicator& world, Device device, const Environment& environment, Site& site) {
  GpuFacts facts;
  site.survey.built_with_cuda = TANDEM_HAS_CUDA != 0;
  together(world, [&] {
    int launched = 0;  // `world` may be a part of the job
    check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &launched), "MPI_Comm_size");
    check_world_size(environment, launched);
    if (device == Device::Cpu) return;  // which must work even where the driver hangs
    site.survey = survey_gpus();
    facts = gather_gpu_facts(site.survey, environment, kRoot);
  });
  const bool some_rank_has_gpu = world.reduce(facts.usable ? 1 : 0, Reduction::Max) != 0;
  together(world, [&] {
    if (const auto notice = check_device(device, facts, some_rank_has_gpu)) site.notices.push_back(*notice);
  });
}

Arrival announce(const Communicator& world, const Environment& environment, const GpuSurvey& survey) {
  Arrival arrival;
  together(world, [&] { arrival.start = observe_start(thread_cpus(), environment, kRoot); });
  // mpirun's command line can be seen only on its own node.
  arrival.start.binding_asked = world.reduce(arrival.start.binding_asked ? 1 : 0, Reduction::Max) != 0;
  for (const auto& gpu : survey.gpus) arrival.gpus.push_back({gpu.pci_id, gpu.uuid});
  return arrival;
}

NodePlan plan_arrivals(const Topology& topology, const std::vector<std::string>& arrivals,
                       const Environment& environment, const SiteOptions& options) {
  NodeRequest request{.cpu_quota = cpu_quota(kRoot),
                      .omp_threads = omp_threads(environment),
                      .launcher = launcher_of(environment)};
  for (const auto& text : arrivals) {
    const auto arrival = json::parse(text).get<Arrival>();
    const int local_rank = narrow(std::ssize(request.ranks));
    request.ranks.push_back({usable_cpus(arrival.start, local_rank, topology, options.bind), arrival.gpus});
  }
  return plan_node(topology, std::move(request), options);
}

void number_nodes(const Communicator& world, const Communicator& node, Proposal& proposal) {
  const bool leads = node.rank() == 0;
  const Communicator leaders = world.split(leads ? 0 : 1, world.rank());
  proposal.site.node = narrow(node.reduce(leads ? leaders.rank() : 0, Reduction::Max));
  proposal.site.ranks_on_node = node.size();
  proposal.nodes = world.reduce(leads ? 1 : 0, Reduction::Sum);
}

// `devices` is what a CPU run needs of the PCI bus; a GPU run always searches it.
Proposal propose(const Communicator& world, const SiteOptions& options, Devices devices) {
  const Environment environment = current_environment();
  Proposal proposal;
  Site& site = proposal.site;
  site.host = host_name();
  choose_devices(world, options.device, environment, site);

  const Communicator node = world.node();
  number_nodes(world, node, proposal);
  const auto arrivals = node.gather(json(announce(world, environment, site.survey)).dump(), 0);
  Orders orders;
  Index memory = 0;
  together(world, [&] {
    memory = available_memory(kRoot);
    if (node.rank() != 0) return;
    const Topology topology = this_topology(site.survey.gpus.empty() ? devices : Devices::Find);
    const NodePlan plan = plan_arrivals(topology, arrivals, environment, options);
    site.notices.insert(site.notices.end(), plan.notices.begin(), plan.notices.end());
    orders = {plan.ranks, topology.cpu_model, topology.allowed_numa.size() > 1};
  });
  orders = json::parse(node.broadcast(json(orders).dump(), 0)).get<Orders>();

  RankPlan& plan = proposal.plan = orders.ranks[node.rank()];
  proposal.shares_drivers_cpu = std::ranges::count(orders.ranks, plan.driver_cpu, &RankPlan::driver_cpu) > 1;
  site.cpu_model = orders.cpu_model;
  site.node_memory_bytes = node.reduce(memory, Reduction::Min);
  site.ranks_on_gpu = plan.ranks_on_gpu;
  if (plan.gpu != kNoGpu) site.gpu = site.survey.gpus[plan.gpu];

  // A policy that is already there is numactl's or the scheduler's.
  const auto inherited = options.mem_affinity.empty() ? memory_policy_nodes() : std::nullopt;
  if (inherited && !inherited->empty()) plan.numa = *inherited;
  proposal.sets_memory_policy = orders.has_numa && !inherited && !plan.numa.empty();
  return proposal;
}

RankPlace place_of(int rank, const RankPlan& plan) {
  return {.rank = rank,
          .compute_cpus = plan.compute_cpus,
          .driver_cpu = plan.driver_cpu,
          .numa = plan.numa,
          .nic = plan.nic};
}

}  // namespace

Site settle(const Communicator& world, const SiteOptions& options) {
  Proposal proposal = propose(world, options, Devices::Skip);
  Site& site = proposal.site;
  const RankPlan& plan = proposal.plan;

  together(world, [&] {
    // The threads that MPI, CUDA and OpenBLAS have started may be on another rank's cores.
    bind_all_threads(busy_cpus(plan.compute_cpus, plan.driver_cpu));
    bind_this_thread({plan.driver_cpu});
  });
  try {
    if (proposal.sets_memory_policy) prefer_memory(plan.numa);
  } catch (const std::runtime_error& error) {
    // Containers often forbid this, and pages then still come from near the thread that touches them.
    site.notices.push_back(fmt::format("Memory is left where it is first touched: {}.", error.what()));
  }

  site.resources.threads = narrow(std::ssize(plan.compute_cpus));
  site.resources.driver_has_core = plan.driver_has_core;
  // Linux would give the thread on the driver's CPU every other time slice, while all ranks wait for a pivot.
  if (!site.gpu && !proposal.shares_drivers_cpu) site.yielding_cpu = plan.driver_cpu;
  site.resources.bind_thread = thread_binder(site, plan.compute_cpus);
  if (site.gpu) site.resources.gpu = site.gpu->ordinal;
  site.notices = merge_notices(world, site.notices, site.node, proposal.nodes);
  return site;
}

std::function<void(int)> thread_binder(const Site& site, std::vector<int> cpus) {
  return [cpus = std::move(cpus), yielding_cpu = site.yielding_cpu](int thread) {
    bind_this_thread({cpus.at(thread)});
    if (cpus.at(thread) == yielding_cpu) give_way();
  };
}

bool would_use_gpu(Device device) {
  return device == Device::Gpu || (device == Device::Auto && !survey_gpus().gpus.empty());
}

Placement plan_launch(const Communicator& world, const SiteOptions& options) {
  const Proposal proposal = propose(world, options, Devices::Find);
  const Site& site = proposal.site;
  const json own{{"plan", proposal.plan},
                 {"host", site.host},
                 {"visible_gpus", site.survey.gpus.size()},
                 {"gpu", site.gpu ? site.gpu->pci_id : ""}};

  Placement placement{.notices = merge_notices(world, site.notices, site.node, proposal.nodes)};
  for (const auto& text : world.gather(own.dump(), std::nullopt)) {
    const json other = json::parse(text);
    RankPlace place = place_of(narrow(std::ssize(placement.ranks)), other.at("plan").get<RankPlan>());
    place.host = other.at("host").get<std::string>();
    place.visible_gpus = other.at("visible_gpus").get<Index>();
    if (site.gpu) place.gpu = other.at("gpu").get<std::string>();
    placement.ranks.push_back(std::move(place));
  }
  return placement;
}

Placement plan_topology(const std::string& xml_file, int ranks, const std::vector<std::string>& gpus,
                        const SiteOptions& options) {
  constexpr int kMostRanks = 4096;
  if (ranks < 1 || ranks > kMostRanks)
    throw SiteError(fmt::format("--ranks must be from 1 to {}", kMostRanks));
  if (options.device == Device::Gpu && gpus.empty())
    throw SiteError("--device gpu needs --gpus with --topology");

  const Topology topology = topology_from_xml(xml_file);
  RankRequest each{.cpus = topology.allowed_cpus};
  for (const auto& gpu : gpus) each.gpus.push_back({.pci_id = canonical_pci_id(gpu)});
  if (options.device == Device::Cpu) each.gpus.clear();

  const NodePlan plan = plan_node(topology, {.ranks = std::vector(ranks, each)}, options);
  Placement placement{.notices = plan.notices};
  for (int rank = 0; rank < ranks; ++rank) {
    RankPlace& place = placement.ranks.emplace_back(place_of(rank, plan.ranks[rank]));
    place.visible_gpus = std::ssize(each.gpus);
    if (!each.gpus.empty()) place.gpu = each.gpus[plan.ranks[rank].gpu].pci_id;
  }
  return placement;
}

}  // namespace tandem::machine
