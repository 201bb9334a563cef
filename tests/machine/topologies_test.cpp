// Plans for the real machines in $TANDEM_DATA_DIR/topologies. The tag hides them from a plain run.
#include "helpers.hpp"
#include "machine/planner.hpp"
#include "machine/text.hpp"
#include "support/catch.hpp"

namespace tandem::machine::test {
namespace {

std::filesystem::path folder() {
  return std::filesystem::path(value_of(current_environment(), "TANDEM_DATA_DIR")) / "topologies";
}

Placement plan(const std::string& machine, int ranks, const std::vector<std::string>& gpus = {},
               const SiteOptions& options = {}) {
  return plan_topology(folder() / (machine + ".xml"), ranks, gpus, options);
}

std::vector<int> cpus(const RankPlace& place) { return busy_cpus(place.compute_cpus, place.driver_cpu); }

std::vector<int> join(std::vector<int> first, const std::vector<int>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return sorted_set(first);
}

}  // namespace

TEST_CASE("POWER8: GPUs differ only in their domain, and eight PUs are one core", "[.topologies]") {
  const std::vector<std::string> gpus{"0002:01:00.0", "0003:01:00.0", "0006:01:00.0", "0007:01:00.0"};
  const auto [ranks, notices] = plan("power8-smt8-4gpu", 4, gpus);
  for (int rank = 0; rank < 4; ++rank) {
    CHECK(ranks[rank].gpu.value_or("") == gpus[rank]);
    CHECK(cpus(ranks[rank]) == sequence(40 * rank, 40 * rank + 32, 8));
    CHECK(ranks[rank].numa == std::vector{rank / 2});
    CHECK(ranks[rank].nic == (rank < 2 ? "mlx5_0" : "mlx5_1"));
  }
  CHECK(notices.empty());
  CHECK(plan("power8-smt8-4gpu", 4, gpus, {.threads_per_core = 4}).ranks[3].compute_cpus.size() == 16);
}

TEST_CASE("POWER8: CPU numbers have gaps, and domains have letters", "[.topologies]") {
  const auto ranks =
      plan("power8-sparse-4gpu", 4, {"000B:01:00.0", "0002:01:00.0", "000a:01:00.0", "0003:01:00.0"}).ranks;
  CHECK(cpus(ranks[0]) == std::vector{80, 88});
  CHECK(cpus(ranks[1]) == std::vector{0, 8});
  CHECK(cpus(ranks[2]) == std::vector{96, 104});
  CHECK(cpus(ranks[3]) == std::vector{16, 24});
  CHECK(ranks[0].nic.empty());
}

TEST_CASE("POWER9: forbidden cores and the GPUs' NUMA nodes are left alone", "[.topologies]") {
  const auto ranks =
      plan("power9-gpumem-cgroup-4gpu", 4, {"0004:04:00.0", "0004:05:00.0", "0035:03:00.0", "0035:04:00.0"})
          .ranks;
  const std::vector first{8, 48, 96, 136};
  for (int rank = 0; rank < 4; ++rank) {
    CHECK(cpus(ranks[rank]) == sequence(first[rank], first[rank] + 36, 4));
    CHECK(ranks[rank].numa == std::vector{rank < 2 ? 0 : 8});
  }
  CHECK(plan("power9-gpumem-cgroup-4gpu", 1).ranks[0].numa == std::vector{0, 8});
}

TEST_CASE("Two GPUs on one socket divide it, and the other socket too", "[.topologies]") {
  const auto [ranks, notices] = plan("xeon-2gpu-one-socket", 2, {"04:00.0", "07:00.0"});
  CHECK(cpus(ranks[0]) == join(sequence(0, 8), sequence(18, 26)));
  CHECK(cpus(ranks[1]) == join(sequence(9, 17), sequence(27, 35)));
  CHECK(ranks[1].driver_cpu == 9);
  CHECK(ranks[1].numa == std::vector{0});
  CHECK(ranks[1].nic == "mlx5_0");
  CHECK(notices.empty());
}

TEST_CASE("A cgroup on the far socket is obeyed, with a notice", "[.topologies]") {
  const auto [ranks, notices] = plan("derived-cgroup-far-socket", 2, {"04:00.0", "07:00.0"});
  CHECK(cpus(ranks[0]) == sequence(18, 21));
  CHECK(cpus(ranks[1]) == sequence(22, 25));
  CHECK(ranks[0].numa == std::vector{1});
  CHECK(mentions(notices, "is far from all cores"));
}

TEST_CASE("EPYC: each rank has its GPU's NUMA node and a spare one of that socket", "[.topologies]") {
  const auto ranks = plan("epyc-2s-nps4-4gpu", 4, {"06:00.0", "16:00.0", "96:00.0", "e6:00.0"}).ranks;
  const std::vector own{1, 2, 6, 7};
  const std::vector spare{0, 3, 4, 5};
  const std::vector<std::string> nics{"mlx5_0", "mlx5_3", "mlx5_4", "mlx5_5"};
  const auto cores_of = [](int numa) { return sequence(16 * numa, 16 * numa + 15); };
  for (int rank = 0; rank < 4; ++rank) {
    CHECK(cpus(ranks[rank]) == join(cores_of(own[rank]), cores_of(spare[rank])));
    CHECK(ranks[rank].driver_cpu == 16 * own[rank]);
    CHECK(ranks[rank].numa == std::vector{own[rank]});
    CHECK(ranks[rank].nic == nics[rank]);
  }
}

TEST_CASE("DGX-2: sixteen ranks share four cores, each on its GPU's side", "[.topologies]") {
  std::vector<std::string> gpus;
  for (const auto& bus : split("34 36 39 3b 57 59 5c 5e b7 b9 bc be e0 e2 e5 e7", ' '))
    gpus.push_back(bus + ":00.0");
  const auto [ranks, notices] = plan("dgx2-16gpu", 16, gpus);
  for (int rank = 0; rank < 16; ++rank) {
    CHECK(cpus(ranks[rank]) == std::vector{(rank < 8 ? 0 : 24) + rank % 2});
    CHECK(ranks[rank].gpu.value_or("") == "0000:" + gpus[rank]);
  }
  CHECK(mentions(notices, "16 ranks have 4 cores"));
}

TEST_CASE("A GPU that the topology does not show gets all cores", "[.topologies]") {
  const auto place = plan("gh200-no-io", 1, {"0009:01:00.0"}).ranks[0];
  CHECK(cpus(place) == sequence(0, 71));
  CHECK(place.numa == std::vector{0});
  CHECK(mentions(plan("xeon-2gpu-one-socket", 1, {"99:00.0"}).notices, "does not show GPU 0000:99:00.0"));
}

TEST_CASE("Without GPUs two ranks get a socket each", "[.topologies]") {
  const Placement placement = plan("xeon-cpu-only", 2);
  CHECK(placement_table(placement) ==
        "Rank  Host  GPU  NUMA  NIC     Driver CPU  Threads  Compute CPUs\n"
        "0     -     -    0     hfi1_0  0           18       0-17\n"
        "1     -     -    1     hfi1_0  18          18       18-35\n");
  CHECK(mentions(placement_json(placement), "\"gpu\": null"));
}

TEST_CASE("On every machine, any number of ranks uses the same allowed cores", "[.topologies]") {
  for (const auto& file : std::filesystem::directory_iterator(folder())) {
    if (file.path().extension() != ".xml") continue;
    CAPTURE(file.path());
    const Topology topology = topology_from_xml(file.path());
    for (const int ranks : {1, 3, 7, 200}) {
      std::vector<int> used;
      for (const auto& place : plan_topology(file.path(), ranks, {}, {}).ranks)
        used = join(used, cpus(place));
      CHECK(join(used, topology.allowed_cpus) == topology.allowed_cpus);
      CHECK(std::all_of(topology.cores.begin(), topology.cores.end(), [&](const Core& core) {
        return cpus_within(core, used).empty() == cpus_within(core, topology.allowed_cpus).empty();
      }));
    }
  }
}

TEST_CASE("A file that is no topology is refused by name") {
  const FakeRoot root;
  root.write("bad.xml", "not XML");
  for (const char* name : {"bad.xml", "missing.xml"}) {
    CHECK(mentions(refusal([&] { return plan_topology(root.path() / name, 1, {}, {}); }), name));
  }
}

}  // namespace tandem::machine::test
