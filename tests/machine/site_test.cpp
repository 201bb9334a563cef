// Placement on this machine, on any number of ranks.
#include <sys/resource.h>

#include <thread>

#include "helpers.hpp"
#include "machine/agreement.hpp"
#include "machine/binding.hpp"
#include "machine/text.hpp"
#include "support/catch.hpp"

namespace tandem::machine::test {
namespace {

std::string mask_in_proc() { return word_after(read_file("/proc/thread-self/status"), "Cpus_allowed_list:"); }

}  // namespace

TEST_CASE("Threads end up where the plan says") {
  const Communicator world(MPI_COMM_WORLD);
  const auto before = thread_cpus();
  const SiteOptions options{.device = Device::Cpu};
  const Placement placement = plan_launch(world, options);
  REQUIRE(std::ssize(placement.ranks) == world.size());
  CHECK(thread_cpus() == before);

  const RankPlace& place = placement.ranks[world.rank()];
  const Site site = settle(world, options);
  CHECK(mask_in_proc() == std::to_string(place.driver_cpu));
  REQUIRE(site.resources.threads == std::ssize(place.compute_cpus));
  for (int thread = 0; thread < site.resources.threads; ++thread) {
    std::string mask;
    int niceness = 0;
    std::thread([&] {
      site.resources.bind_thread(thread);
      niceness = getpriority(PRIO_PROCESS, 0);
      mask = mask_in_proc();
    }).join();
    CHECK(mask == std::to_string(place.compute_cpus[thread]));
    const bool gives_way =
        thread == 0 && std::ranges::count(placement.ranks, place.driver_cpu, &RankPlace::driver_cpu) == 1;
    CHECK(niceness == std::min(getpriority(PRIO_PROCESS, 0) + (gives_way ? 10 : 0), PRIO_MAX - 1));
  }
  CHECK(!site.gpu);
  CHECK(site.node == 0);
  CHECK(site.ranks_on_node == world.size());
  CHECK(site.node_memory_bytes > 0);
  CHECK(site.notices == placement.notices);
  bind_all_threads(before);
}

TEST_CASE("A memory preference is read back, or refused with a reason") {
  std::optional<std::vector<int>> nodes;
  std::string error;
  std::thread([&] {
    try {
      prefer_memory({0});
      nodes = memory_policy_nodes();
    } catch (const std::runtime_error& refused) {  // as in a container
      error = refused.what();
    }
  }).join();
  CHECK((nodes == std::vector{0} || mentions(error, "NUMA nodes 0")));
  CHECK_THROWS_AS(prefer_memory({1000}), std::runtime_error);
}

TEST_CASE("One rank's fault becomes every rank's error") {
  const Communicator world(MPI_COMM_WORLD);
  const int last = world.size() - 1;
  const auto message = refusal([&] {
    together(world, [&] {
      if (world.rank() == last) throw std::runtime_error("a fault");
    });
  });
  CHECK(message == "rank " + std::to_string(last) + " on " + host_name() + ": a fault");
  CHECK(mentions(refusal([&] { return settle(world, {.device = Device::Cpu, .cpu_affinity = "x"}); }),
                 "rank 0 on " + host_name() + ": --cpu-affinity"));
}

TEST_CASE("Equal notices are merged, and the others say where they are from") {
  const Communicator world(MPI_COMM_WORLD);
  std::vector<std::string> own{"Everywhere."};
  if (world.rank() > 0) own.emplace_back("Not on the first.");
  const auto merged = merge_notices(world, own, world.rank(), world.size());  // as if each were a node
  std::vector<std::string> expected{"Everywhere."};
  if (world.size() > 1) {
    const auto others = world.size() > 2 ? " and " + counted(world.size() - 2, "other node") : "";
    expected.push_back("On " + host_name() + others + ": Not on the first.");
  }
  CHECK(merged == expected);
}

}  // namespace tandem::machine::test
