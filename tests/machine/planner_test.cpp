#include "machine/planner.hpp"

#include <fmt/core.h>

#include <random>
#include <set>

#include "helpers.hpp"
#include "support/catch.hpp"

namespace tandem::machine::test {
namespace {

// Synthetic topologies have no PCI devices, so a GPU is hung beside a core's package.
VisibleGpu add_gpu(Topology& topology, std::size_t core) {
  Position position = topology.cores[core].position;
  position.path.resize(2);
  const auto id = fmt::format("0000:{:02x}:00.0", topology.devices.size());
  topology.devices.push_back(
      {.id = id, .position = position, .local_to = position.path.back(), .is_gpu = true});
  return {.pci_id = id};
}

// Two packages of four cores with two PUs each, and a GPU on each package.
struct Node {
  Topology topology = synthetic_topology("pack:2 [numa] core:4 pu:2");
  std::vector<VisibleGpu> gpus{add_gpu(topology, 0), add_gpu(topology, 4)};
  NodeRequest request{.ranks = std::vector(2, RankRequest{topology.allowed_cpus, gpus})};

  [[nodiscard]] NodePlan plan(const SiteOptions& options = {}) const {
    return plan_node(topology, request, options);
  }
  void drop_gpus() {
    for (auto& rank : request.ranks) rank.gpus.clear();
  }
};

void check_rank(const Topology& topology, const RankRequest& rank, const RankPlan& plan) {
  const auto busy = busy_cpus(plan.compute_cpus, plan.driver_cpu);
  REQUIRE(!plan.compute_cpus.empty());
  CHECK(std::includes(rank.cpus.begin(), rank.cpus.end(), busy.begin(), busy.end()));
  CHECK(busy.size() == plan.cores.size());
  CHECK(plan.driver_has_core == (!rank.gpus.empty() && plan.cores.size() > 1));
  CHECK(plan.driver_has_core == (plan.driver_cpu != plan.compute_cpus.front()));
  for (const int core : plan.cores) CHECK(cpus_within(topology.cores[core], busy).size() == 1);
  const int home = topology.cores[plan.cores.front()].numa.value_or(-1);
  CHECK(std::count(plan.numa.begin(), plan.numa.end(), home) == 1);
}

}  // namespace

TEST_CASE_METHOD(Node, "Each rank gets a GPU and the package next to it") {
  const auto [ranks, notices] = plan();
  CHECK(ranks[1].gpu == 1);
  CHECK(ranks[1].ranks_on_gpu == 1);
  CHECK(ranks[1].driver_cpu == 8);
  CHECK(ranks[1].compute_cpus == std::vector{10, 12, 14});
  CHECK(ranks[1].numa == std::vector{1});
  CHECK(notices.empty());
}

TEST_CASE_METHOD(Node, "A bound rank takes the GPU next to its cores") {
  request.ranks[0].cpus = sequence(8, 15);
  request.ranks[1].cpus = sequence(0, 7);
  CHECK(plan().ranks[0].gpu == 1);
  CHECK(plan().ranks[1].gpu == 0);
}

TEST_CASE_METHOD(Node, "Ranks that see one GPU each do not share it") {
  request.ranks[0].gpus = {gpus[1]};
  request.ranks[1].gpus = {gpus[0]};
  const auto [ranks, notices] = plan();
  CHECK(ranks[0].gpu == 0);
  CHECK(ranks[0].ranks_on_gpu == 1);
  CHECK(ranks[0].driver_cpu == 8);
  CHECK(notices.empty());

  request.ranks[1].gpus = {{gpus[1].pci_id, "another MIG instance"}};
  CHECK(plan().ranks[0].ranks_on_gpu == 1);
}

TEST_CASE_METHOD(Node, "Too many or too few ranks get the line that is right") {
  request.ranks.push_back(request.ranks[0]);
  CHECK(plan().ranks[2].ranks_on_gpu == 2);
  CHECK(mentions(plan().notices, "3 ranks share 2 GPUs"));
  CHECK(mentions(plan().notices, "mpirun --map-by ppr:2:node --bind-to none"));
  request.ranks.resize(1);
  CHECK(mentions(plan().notices, "Only 1 of 2 GPUs"));
}

TEST_CASE_METHOD(Node, "One core beside a GPU gets the corrected srun line") {
  request.launcher = Launcher::Slurm;
  request.ranks[0].cpus = {0, 1};
  request.ranks[1].cpus = {8, 9};
  CHECK(!plan().ranks[0].driver_has_core);
  CHECK(mentions(plan().notices, "srun --ntasks-per-node=2 --cpus-per-task=8 --cpu-bind=none"));
}

TEST_CASE_METHOD(Node, "Threads follow the options, OMP_NUM_THREADS and the quota") {
  CHECK(plan({.threads_per_core = 2}).ranks[0].compute_cpus == std::vector{2, 4, 6, 3, 5, 7});
  CHECK(plan({.threads = 2}).ranks[0].compute_cpus == std::vector{2, 4});
  CHECK(mentions(plan({.threads = 7}).notices, "several threads on one CPU"));

  request.omp_threads = 1;
  CHECK(plan().ranks[0].compute_cpus == std::vector{2});
  CHECK(mentions(plan().notices, "OMP_NUM_THREADS=1 leaves 4 of 8 cores idle"));
  CHECK(plan({.threads = 3}).ranks[0].compute_cpus.size() == 3);
  request.omp_threads = 64;
  CHECK(plan().ranks[0].compute_cpus.size() == 6);

  request.cpu_quota = 6.5;
  CHECK(plan().ranks[1].compute_cpus == std::vector{10, 12});
  CHECK(mentions(plan().notices, "quota is 6.5 CPUs"));
  request.cpu_quota = 0.5;
  CHECK(plan().ranks[1].compute_cpus == std::vector{8});
  CHECK(!plan().ranks[1].driver_has_core);
}

TEST_CASE_METHOD(Node, "Ranks that share a core use different PUs of it") {
  drop_gpus();
  for (auto& rank : request.ranks) rank.cpus = {0, 1};
  CHECK(plan().ranks[0].compute_cpus == std::vector{0});
  CHECK(plan().ranks[1].compute_cpus == std::vector{1});
  CHECK(mentions(plan().notices, "2 ranks have 1 core"));
}

TEST_CASE_METHOD(Node, "The affinity options override the plan") {
  const auto [ranks, notices] =
      plan({.gpu_affinity = "1:0:3:2", .cpu_affinity = "0-3:4,6", .mem_affinity = "0-1:1"});
  CHECK(ranks[0].gpu == 1);
  CHECK(ranks[0].numa == std::vector{0, 1});
  CHECK(ranks[1].driver_cpu == 4);
  CHECK(ranks[1].compute_cpus == std::vector{6});
  CHECK(mentions(notices, "GPU 0000:01:00.0 is far"));
  CHECK(mentions(plan({.gpu_affinity = "0:0"}).notices, "another is idle"));
}

TEST_CASE_METHOD(Node, "An affinity that cannot be met is refused") {
  const auto message = [&](const SiteOptions& options) { return refusal([&] { return plan(options); }); };
  CHECK(mentions(message({.gpu_affinity = "0"}), "each of the node's 2 ranks"));
  CHECK(mentions(message({.gpu_affinity = "0:2"}), "GPUs open to it are 0-1"));
  CHECK(mentions(message({.gpu_affinity = "0,1:1"}), "one GPU for each rank"));
  CHECK(mentions(message({.cpu_affinity = "0:8-16"}), "CPUs open to it are 0-15"));
  CHECK(mentions(message({.cpu_affinity = "0:"}), "not a list"));
  CHECK(mentions(message({.mem_affinity = "0:2"}), "--mem-affinity"));
  CHECK(mentions(message({.threads = 0}), "at least 1"));
}

TEST_CASE("PCI ids are read in every tool's form") {
  for (const char* form : {"0000:3b:00.0", "00000000:3B:00.0", "3b:00.0"})
    CHECK(canonical_pci_id(form) == "0000:3b:00.0");
  for (const char* bad : {"", "0", "3b:00", "0000:3b:00.0x"})
    CHECK_THROWS_AS(canonical_pci_id(bad), SiteError);
}

TEST_CASE("Plans for random machines use every allowed core evenly") {
  const int seed = GENERATE(range(0, 400));
  std::mt19937 random(seed);
  const auto up_to = [&](std::size_t most) { return 1 + static_cast<int>(random() % most); };
  const int packages = 1 + up_to(3);
  const int memories = up_to(3);
  const int cores_per_memory = up_to(6);
  const auto shape =
      fmt::format("pack:{} l3:{} [numa] core:{} pu:{}", packages, memories, cores_per_memory, up_to(4));
  CAPTURE(seed, shape);
  Topology topology = synthetic_topology(shape);

  RankRequest each;
  const int sparseness = up_to(4);
  for (const int cpu : topology.allowed_cpus) {
    if (each.cpus.empty() || up_to(sparseness) == 1) each.cpus.push_back(cpu);
  }
  for (int gpus = up_to(6) - 1; gpus > 0; --gpus)
    each.gpus.push_back(add_gpu(topology, random() % topology.cores.size()));
  const auto plans = plan_node(topology, {.ranks = std::vector(up_to(10), each)}, {}).ranks;

  std::vector<int> tenants(topology.cores.size());
  std::set<std::size_t> core_counts;
  for (const auto& plan : plans) {
    check_rank(topology, each, plan);
    core_counts.insert(plan.cores.size());
    for (const int core : plan.cores) ++tenants[core];
    if (plan.gpu != kNoGpu) CHECK((plan.ranks_on_gpu - 1) * each.gpus.size() < plans.size());
  }
  CHECK(*core_counts.rbegin() - *core_counts.begin() <= 1);

  const Index allowed = std::count_if(topology.cores.begin(), topology.cores.end(), [&](const Core& core) {
    return !cpus_within(core, each.cpus).empty();
  });
  CHECK(std::ssize(tenants) - std::count(tenants.begin(), tenants.end(), 0) == allowed);
  CHECK((*std::max_element(tenants.begin(), tenants.end()) - 1) * allowed < std::ssize(plans));

  // No two ranks would both be nearer to their GPUs for trading a core.
  for (const auto& one : plans) {
    for (const auto& other : plans) {
      if (one.gpu == kNoGpu) continue;
      const auto gains = [&](const RankPlan& taker, const RankPlan& giver) {
        const PciDevice* gpu = &topology.devices[taker.gpu];
        return distance(topology.cores[giver.cores.back()], gpu) <
               distance(topology.cores[taker.cores.back()], gpu);
      };
      CHECK(!(gains(one, other) && gains(other, one)));
    }
  }
}

TEST_CASE("Ranks with random masks of their own stay inside them") {
  const int seed = GENERATE(range(0, 200));
  CAPTURE(seed);
  std::mt19937 random(seed);
  Node node;
  node.request.ranks.resize(1 + random() % 9, node.request.ranks.front());
  for (auto& rank : node.request.ranks) {
    const int first = static_cast<int>(random() % 16);
    rank.cpus = sequence(first, first + static_cast<int>(random() % (16 - first)));
  }
  const auto plans = node.plan().ranks;
  for (std::size_t rank = 0; rank < plans.size(); ++rank)
    check_rank(node.topology, node.request.ranks[rank], plans[rank]);
}

}  // namespace tandem::machine::test
