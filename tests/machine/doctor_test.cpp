// The doctor's rules on recorded measurements, and its reading of NVML on a stand-in.
#include <set>

#include "helpers.hpp"
#include "machine/diagnosis.hpp"
#include "machine/ping_pong.hpp"
#include "support/catch.hpp"

namespace tandem::machine::test {
namespace {

std::vector<RankCheckup> healthy_gpus(int count) {
  RankCheckup each{.cpu = "Xeon",
                   .threads = 16,
                   .blas = {"Cooperlake", "SkylakeX"},
                   .gpu = "H100",
                   .ranks_on_gpu = 1,
                   .under_load = {5, 16, 5, 16, 1650, 70, 699, 700, 700, false, false, false, 1},
                   .cuda_aware_mpi = true,
                   .gpu_dgemm = {54000, 50000},
                   .to_gpu = {55, 30},
                   .from_gpu = {55, 30},
                   .launch = {8, 9},
                   .host_dgemm = {1000, 800},
                   .host_memory = {100, 50},
                   .mpi_latency = {2, 3},
                   .mpi_bandwidth = {20, 10}};
  std::vector<RankCheckup> ranks;
  for (; each.rank < count; ++each.rank) ranks.push_back(each);
  return ranks;
}

void check_only_finding(const std::vector<RankCheckup>& ranks, const std::string& words,
                        const std::vector<int>& culprits) {
  const std::vector<Finding> findings = diagnose(ranks, {}).findings;
  REQUIRE(findings.size() == 1);
  CAPTURE(findings.front().text, words);
  CHECK(mentions(findings.front().text, words));
  CHECK(findings.front().ranks == culprits);
}

TEST_CASE("Healthy ranks at their power cap have an estimate and no finding") {
  auto ranks = healthy_gpus(GENERATE(1, 2, 1000));
  const Diagnosis diagnosis = diagnose(ranks, {});
  CHECK(diagnosis.findings.empty());
  CHECK(diagnosis.notes.empty());
  CHECK(diagnosis.expected_gflops.value() == Approx(46500.0 * static_cast<double>(ranks.size())));
  for (RankCheckup& rank : ranks) rank.gpu.clear();
  CHECK(diagnose(ranks, {}).expected_gflops.value() == Approx(720.0 * static_cast<double>(ranks.size())));
}

TEST_CASE("Each fault is found once, on its rank") {
  using Fault = std::pair<const char*, void (*)(RankCheckup&)>;
  const std::vector<Fault> faults{
      {"generation 5 x8 and not 5 x16",
       [](RankCheckup& r) { r.under_load.link_width = 8, r.to_gpu = {27, 27}; }},
      {"generation 4 x16 and not 5",
       [](RankCheckup& r) { r.under_load.link_generation = 4, r.to_gpu = {27, 27}; }},
      {"too hot",
       [](RankCheckup& r) { r.under_load.thermal_slowdown = r.under_load.hardware_slowdown = true; }},
      {"power brake",
       [](RankCheckup& r) { r.under_load.power_brake = r.under_load.hardware_slowdown = true; }},
      {"hardware protection", [](RankCheckup& r) { r.under_load.hardware_slowdown = true; }},
      {"nvidia-smi -pl 700", [](RankCheckup& r) { r.under_load.limit_watts = 400; }},
      {"2 processes outside", [](RankCheckup& r) { r.under_load.processes = 3; }},
      {"slow each other down", [](RankCheckup& r) { r.gpu_dgemm.together = 40000; }},
      {"GPU DGEMM is under", [](RankCheckup& r) { r.gpu_dgemm = {45000, 43000}; }},
      {"GPU to host is under", [](RankCheckup& r) { r.from_gpu = {20, 15}; }},
      {"Host DGEMM is under", [](RankCheckup& r) { r.host_dgemm = {500, 400}; }},
      {"Host memory is under", [](RankCheckup& r) { r.host_memory = {50, 25}; }},
      {"MPI bandwidth is under", [](RankCheckup& r) { r.mpi_bandwidth = {1, std::nullopt}; }},
      {"Set OPENBLAS_CORETYPE=SkylakeX", [](RankCheckup& r) { r.blas.kernel = "PRESCOTT"; }},
      {"Unset it", [](RankCheckup& r) { r.blas = {"Haswell", "SkylakeX", true}; }},
      {"its POWER8 kernel", [](RankCheckup& r) { r.blas = {"POWER8", "power9"}; }}};
  for (const auto& [words, inflict] : faults) {
    auto ranks = healthy_gpus(2);
    inflict(ranks[1]);
    check_only_finding(ranks, words, {1});
  }
}

TEST_CASE("What only looks like a fault gives no finding") {
  auto ranks = healthy_gpus(4);
  RankCheckup& odd = ranks[2];
  SECTION("copies that do not take the narrow PCIe link") { odd.under_load.link_width = 2; }
  SECTION("one disturbed measurement") { odd.host_dgemm.alone = 100; }
  SECTION("another model") { odd.gpu = "T4", odd.gpu_dgemm = {250, 250}; }
  SECTION("fewer threads") { odd.threads = 4, odd.host_dgemm = {250, 200}; }
  SECTION("a raised power limit") { odd.under_load.limit_watts = 750; }
  SECTION("an equal kernel by another name") { odd.blas = {"Zen", "Haswell", true}; }
  SECTION("an unknown kernel") { odd.blas.kernel = "NeoverseV2"; }
  CHECK(diagnose(ranks, {}).findings.empty());
}

TEST_CASE("Ranks that share a GPU have the placement's finding and no other") {
  auto ranks = healthy_gpus(2);
  for (RankCheckup& rank : ranks) {
    rank.under_load.processes = rank.ranks_on_gpu = 2;
    rank.gpu_dgemm.together = 24000;
  }
  const Diagnosis diagnosis = diagnose(ranks, {"2 ranks share 1 GPU"});
  REQUIRE(diagnosis.findings.size() == 1);
  CHECK(diagnosis.findings.front().text == "2 ranks share 1 GPU");
  CHECK(mentions(diagnosis.notes, "below the estimate"));
}

TEST_CASE("GPUs that cannot be used share a finding and leave no estimate") {
  auto ranks = healthy_gpus(4);
  for (const int rank : {0, 3}) {
    ranks[rank].gpu_failure = "this build has no code for the GPU";
    ranks[rank].gpu_dgemm = {};
  }
  check_only_finding(ranks, "no code for the GPU", {0, 3});
  CHECK_FALSE(diagnose(ranks, {}).expected_gflops);
}

TEST_CASE("Hidden sensors and an MPI that is not CUDA-aware are notes") {
  auto ranks = healthy_gpus(2);
  ranks[0].under_load = {};
  ranks[0].cuda_aware_mpi = false;
  const Diagnosis diagnosis = diagnose(ranks, {});
  CHECK(diagnosis.findings.empty());
  for (const char* words : {"CUDA-aware", "PCIe link", "throttling", "other processes"})
    CHECK(mentions(diagnosis.notes, words));
}

TEST_CASE("A moment's reading does not count, and a lasting one does") {
  std::vector<GpuReading> readings(20, healthy_gpus(1).front().under_load);
  readings[0].link_generation = 1;
  readings[0].hardware_slowdown = true;
  for (Index i = 15; i < 20; ++i) readings[i].thermal_slowdown = true;
  const GpuReading typical = typical_reading(readings);
  CHECK(typical.link_generation == 5);
  CHECK(typical.hardware_slowdown == false);
  CHECK(typical.thermal_slowdown == true);
  CHECK_FALSE(typical_reading({{}, {}}).thermal_slowdown.has_value());
}

TEST_CASE("The sensors give what NVML tells and nothing else") {
  const GpuReading reading = GpuSensors("0000:01:00.0", FAKE_NVML).read();
  CHECK(reading.link_width == 8);
  CHECK(reading.clock_mhz == 1650);
  CHECK(reading.limit_watts == 700);
  CHECK(reading.processes == 2);
  CHECK(reading.thermal_slowdown == true);
  CHECK(reading.hardware_slowdown == false);
  CHECK_FALSE(reading.link_generation);  // not supported
  CHECK_FALSE(reading.best_link_width);  // zero
  CHECK_FALSE(reading.watts);            // no such function
  CHECK_FALSE(GpuSensors("0000:02:00.0", FAKE_NVML).read().link_width);
  CHECK_FALSE(GpuSensors("0000:01:00.0", "libno-such-driver.so").read().link_width);
}

TEST_CASE("Every rank has a partner on another node, and no node has two pairs in a turn") {
  const int node_count = GENERATE(2, 3, 125);
  const int per_node = GENERATE(1, 3, 8);
  std::vector<int> nodes(static_cast<std::size_t>(node_count) * per_node);
  for (int rank = 0; rank < std::ssize(nodes); ++rank) nodes[rank] = rank % node_count;
  std::set<int> paired;
  std::set<std::pair<int, Index>> busy;
  for (const RankPair& pair : pair_ranks(nodes)) {
    CHECK(paired.insert(pair.first).second);
    CHECK(paired.insert(pair.second).second != pair.spare);
    for (const int rank : {pair.first, pair.second}) CHECK(busy.insert({nodes[rank], pair.turn}).second);
    CHECK(pair.turn <= Index{2} * per_node);
  }
  CHECK(paired.size() == nodes.size());
  CHECK(pair_ranks({0}).empty());
}

}  // namespace
}  // namespace tandem::machine::test
