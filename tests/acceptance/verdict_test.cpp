#include <fmt/core.h>

#include <fstream>
#include <random>
#include <set>

#include "acceptance/results.hpp"
#include "acceptance/summary.hpp"
#include "formats/input_error.hpp"
#include "formats/results_reader.hpp"
#include "formats/scratch_folder.hpp"
#include "support/catch.hpp"

namespace tandem::acceptance {
namespace {

using NameSet = std::set<std::string>;

Solve passed(std::vector<int> ranks, double gflops) {
  const std::string arithmetic = std::to_string(ranks.size());
  return {.ranks = std::move(ranks),
          .n = 1000,
          .verdict = Verdict::Passed,
          .gflops = gflops,
          .arithmetic = arithmetic,
          .digest = "x"};
}

/// The records of sound nodes with two GPUs each, for a test to spoil.
struct Run {
  explicit Run(int nodes, int first_node = 0) {
    opening.stages = {Stage::Gpu, Stage::Node, Stage::System};
    Round gpus{.stage = Stage::Gpu};
    Round alone{.stage = Stage::Node};
    std::vector<int> all;
    for (int rank = 0; rank < 2 * nodes; ++rank) {
      opening.members.push_back({.host = fmt::format("n{}", first_node + rank / 2),
                                 .cpu = "CPU",
                                 .gpu = "GPU",
                                 .pci_id = fmt::format("pci{}", rank % 2),
                                 .serial = fmt::format("S{}", 2 * first_node + rank)});
      gpus.solves.push_back(passed({rank}, 100));
      gpus.gpus.push_back({rank, {.ecc_errors = 0, .thermal_slowdown = false, .hardware_slowdown = false}});
      if (rank % 2 == 0) alone.solves.push_back(passed({rank, rank + 1}, 190));
      all.push_back(rank);
    }
    rounds = {gpus, gpus, gpus, alone, {.stage = Stage::System, .solves = {passed(all, 170.0 * nodes)}}};
  }

  /// As under --one-of.
  static Run of_node(int node, const std::string& hosts) {
    Run run(1, node);
    run.opening.stages.pop_back();
    run.rounds.pop_back();
    run.opening.one_of = hosts;
    run.opening.listed_as = run.opening.members.front().host;
    return run;
  }

  void set_gpu_rate(int rank, double gflops) {
    for (int round = 0; round < 3; ++round) rounds[round].solves[rank].gflops = gflops;
  }

  void tell(const auto& listener) const {
    listener(opening);
    for (const Round& round : rounds) listener(round);
    for (const Stage stage : opening.stages)
      listener(StageEnd{stage, std::ranges::count(rounds, stage, &Round::stage)});
  }

  Opening opening;
  std::vector<Round> rounds;
};

Assessment judge(const std::vector<Run>& runs, const Criteria& criteria = {}) {
  Evidence evidence;
  for (const Run& run : runs) {
    run.tell([&](const auto& record) { evidence.add(record); });
    evidence.end_run();
  }
  return assess(criteria, evidence);
}

Finding row(const Assessment& assessment, const std::string& key) {
  const auto found = std::ranges::find(assessment.findings, key, &Finding::key);
  REQUIRE(found != assessment.findings.end());
  return *found;
}

NameSet culprits(const Assessment& assessment) {
  NameSet names;
  for (const Finding& finding : assessment.findings) {
    for (const Culprit& culprit : finding.culprits) names.insert(finding.key + ": " + identify(culprit));
  }
  return names;
}

std::vector<std::string> lines_of(const Run& run) {
  std::vector<std::string> lines;
  run.tell([&]<class Kind>(const Kind& record) {
    if constexpr (std::is_same_v<Kind, Opening>) {
      lines.push_back(opening_lines({}, std::nullopt, record));
    } else {
      lines.push_back(line_of(record));
    }
  });
  lines.push_back(line_of(judge({run})));
  return lines;
}

Assessment judge_file(const std::vector<std::string>& lines) {
  const test::ScratchFolder folder;
  {
    std::ofstream file(folder / "r");
    for (const std::string& line : lines) file << line;
  }
  Evidence evidence;
  read_results(folder / "r", [&](const Record& record) { take_record(evidence, record); });
  return assess(evidence.criteria(), evidence);
}

}  // namespace

TEST_CASE("each rate is held to its floor") {
  const Run run(3);
  CHECK(judge({run}).decision == Decision::Healthy);
  CHECK(judge({run}, {.max_spread = 0.01, .nodes = 3}).decision == Decision::Incomplete);  // one node round
  const std::pair<std::optional<double> Criteria::*, double> rates[]{{&Criteria::min_gpu_gflops, 100},
                                                                     {&Criteria::min_node_gflops, 190},
                                                                     {&Criteria::min_system_gflops, 510},
                                                                     {&Criteria::min_rpeak_share, 0.5}};
  for (const auto& [floor, measured] : rates) {
    Criteria criteria{.rpeak_gflops = 1020};
    criteria.*floor = measured;
    CHECK(judge({run}, criteria).decision == Decision::Accepted);
    criteria.*floor = measured * 1.0001;
    CHECK(judge({run}, criteria).decision == Decision::Rejected);
  }
  CHECK(judge({run}, {.nodes = 3, .gpus = 6}).decision == Decision::Healthy);
  CHECK(culprits(judge({run}, {.nodes = 2, .gpus = 7})) == NameSet{"nodes: the system", "gpus: the system"});
}

TEST_CASE("exactly the parts that are too far behind are named") {
  std::mt19937 random(8);
  for (int trial = 0; trial < 20; ++trial) {
    Run run(10);
    NameSet slow;
    for (int rank = 0; rank < 20; ++rank) {
      const bool is_slow = slow.size() < 9 && random() % 5 == 0;
      run.set_gpu_rate(rank, (is_slow ? 91 : 98) + static_cast<double>(random() % 200) / 100);
      run.rounds[random() % 3].solves[rank].gflops /= 2;  // one disturbance
      if (is_slow)
        slow.insert(fmt::format("max-behind-median: n{}, rank {}, GPU pci{}, serial S{}", rank / 2, rank,
                                rank % 2, rank));
    }
    const Assessment assessment = judge({run});
    REQUIRE(culprits(assessment) == slow);
    REQUIRE(std::ranges::count(assessment.gpus, true, &GpuFigures::flagged) == std::ssize(slow));
  }
}

TEST_CASE("peers") {
  Run run(2);
  SECTION("the best is a harder standard than the median") {
    run.set_gpu_rate(0, 110);
    CHECK(judge({run}).passes());
    CHECK(row(judge({run}, {.max_behind_best = 0.05}), "max-behind-best").culprits.size() == 3);
  }
  SECTION("of two, the slower is behind by the whole gap") {
    run.rounds[3].solves[1].gflops = 0.94 * 190;
    CHECK(culprits(judge({run})) == NameSet{"max-behind-median: n1, ranks 2-3"});
  }
  SECTION("the soak is not rated, but its failures count") {
    run.rounds[0].soak = run.rounds[1].soak = true;
    run.rounds[0].solves[0].gflops = run.rounds[1].solves[0].gflops = 1;
    CHECK(judge({run}).passes());
    run.rounds[0].solves[0].verdict = Verdict::Failed;
    CHECK(row(judge({run}), "residuals").outcome == Outcome::Missed);
  }
  SECTION("other hardware is no peer") {
    run.opening.members[3].gpu = "another model";
    run.set_gpu_rate(3, 10);
    CHECK(judge({run}).passes());
    CHECK(judge({run}, {.max_behind_median = 0.05}).decision == Decision::Incomplete);
  }
  SECTION("another problem is no excuse") {
    run.rounds[0].solves[3].n = 500;
    CHECK(judge({run}).decision == Decision::Incomplete);
  }
  SECTION("spread") {
    run.rounds[1].solves[2].gflops = 97;
    CHECK(row(judge({run}, {.max_spread = 0.02}), "max-spread").culprits.front().serial == "S2");
  }
}

TEST_CASE("wrong solutions are traced") {
  Run run(2);
  SECTION("to the minority") {
    run.rounds[2].solves[1].digest = "y";
    CHECK(culprits(judge({run})) == NameSet{"same-bits: n0, rank 1, GPU pci1, serial S1"});
    CHECK(judge({run}, {.same_bits = Demand::Ignored}).passes());
    run.rounds[2].solves[1].arithmetic = "with other libraries";
    CHECK(judge({run}).passes());
  }
  SECTION("to both of two") {
    run.rounds[3].solves[1].digest = "y";
    CHECK(culprits(judge({run})) == NameSet{"same-bits: n0, ranks 0-1", "same-bits: n1, ranks 2-3"});
  }
  SECTION("to the GPU or the CPU that the checksums name") {
    Solve& solve = run.rounds[4].solves[0];
    solve.verdict = Verdict::Failed;
    CHECK(culprits(judge({run})) == NameSet{"residuals: the system"});
    solve.faults = {{.rank = 3, .on_gpu = true}, {.rank = 0, .on_gpu = false}};
    CHECK(culprits(judge({run})) ==
          NameSet{"residuals: n1, rank 3, GPU pci1, serial S3", "residuals: n0, rank 0"});
  }
}

TEST_CASE("sensors count where the hardware has them, or where they are required") {
  Run run(2);
  run.rounds[0].gpus[1].sensors.ecc_errors = run.rounds[1].gpus[1].sensors.ecc_errors = 1;
  run.rounds[1].gpus[2].sensors.hardware_slowdown = true;
  CHECK(row(judge({run}), "ecc").culprits.at(0).problem == "2 new uncorrected ECC errors");
  CHECK(row(judge({run}), "slowdown").culprits.at(0).serial == "S2");

  for (int round = 0; round < 3; ++round) run.rounds[round].gpus.resize(1);
  CHECK(judge({run}).decision == Decision::Incomplete);
  for (Round& round : run.rounds) round.gpus.clear();
  CHECK(judge({run}).decision == Decision::Healthy);
  CHECK(judge({run}, {.ecc = Demand::Required}).decision == Decision::Incomplete);
}

TEST_CASE("a node is judged by its best link") {
  Run run(3);
  CHECK(judge({run}, {.min_network_gb_per_s = 1}).decision == Decision::Incomplete);
  run.rounds.push_back({.stage = Stage::Network, .links = {{0, 2, 5}, {0, 4, 12}, {2, 4, 5.5}}});
  CHECK(culprits(judge({run}, {.min_network_gb_per_s = 10})) ==
        NameSet{"min-network-gb-per-s: n1", "max-network-behind: n1"});
}

TEST_CASE("per-node runs are merged") {
  std::vector<Run> runs{Run::of_node(0, "n[0-2]"), Run::of_node(1, "n[0-2]"), Run::of_node(2, "n[0-2]")};
  const Criteria contract{.min_node_gflops = 150};
  CHECK(judge(runs, contract).decision == Decision::Accepted);
  SECTION("a slow one") {
    runs[1].rounds[3].solves[0].gflops = 160;
    CHECK(culprits(judge(runs, contract)) == NameSet{"max-behind-median: n1, ranks 0-1"});
  }
  SECTION("an absent one, even if it is in another run") {
    runs.pop_back();
    CHECK(culprits(judge(runs)) == NameSet{"present: n2"});
    runs.emplace_back(3);
    CHECK(judge(runs, contract).decision == Decision::Incomplete);
  }
  SECTION("one whose ranks share a GPU") {
    runs[2].opening.members[1].pci_id = "pci0";
    CHECK(culprits(judge(runs)) == NameSet{"present: n2"});
  }
  SECTION("the run across nodes is needed if they left it a stage") {
    runs[0].opening.deferred = {Stage::System};
    CHECK(judge(runs, contract).decision == Decision::Incomplete);
    runs.emplace_back(3);
    const Assessment assessment = judge(runs, {.min_system_gflops = 500, .nodes = 3, .gpus = 6});
    CHECK(assessment.decision == Decision::Accepted);
  }
  SECTION("it must have had every node, and does not pass by itself") {
    for (Run& run : runs) run.opening.deferred = {Stage::System};
    Run across(2);
    across.opening.stages = {Stage::System};
    across.opening.deferred = {Stage::Gpu, Stage::Node};
    across.rounds = {across.rounds.back()};
    CHECK(judge({across}, {.min_system_gflops = 1}).decision == Decision::Incomplete);
    runs.push_back(across);
    const Assessment assessment = judge(runs, {.min_system_gflops = 1, .nodes = 3});
    CHECK(assessment.decision == Decision::Incomplete);
    CHECK(culprits(assessment) == NameSet{"complete: n2"});
  }
  SECTION("one that had less of a burn-in than the others, or none") {
    for (const int node : {0, 1}) {
      runs[node].opening.stages.push_back(Stage::BurnIn);
      runs[node].opening.burn_in_seconds = node == 0 ? 3600 : 60;
      runs[node].rounds.push_back({.stage = Stage::BurnIn, .solves = {passed({0, 1}, 190)}});
    }
    CHECK(culprits(judge(runs, contract)) == NameSet{"complete: n1", "complete: n2"});
  }
}

TEST_CASE("of differing criteria the stricter holds") {
  const Criteria first{
      .min_gpu_gflops = 5, .max_behind_median = kAnyDistance, .max_spread = 0.1, .ecc = Demand::Ignored};
  const Criteria second{.min_gpu_gflops = 7, .max_spread = 0.2, .nodes = 3};
  const Criteria both{.min_gpu_gflops = 7, .max_spread = 0.1, .nodes = 3};
  CHECK(stricter(first, second) == both);
  CHECK(stricter(second, first) == both);
  CHECK(stricter(first, first) == first);
}

TEST_CASE("a file gives the run's own verdict, and no pass if any line is lost") {
  Run run(2);
  run.opening.criteria = {.min_gpu_gflops = 50, .ecc = Demand::Required};
  const std::vector<std::string> lines = lines_of(run);
  CHECK(judge_file(lines).decision == Decision::Accepted);
  for (Index lost = 1; lost < std::ssize(lines); ++lost) {
    std::vector<std::string> rest = lines;
    rest.erase(rest.begin() + lost);
    CHECK(judge_file(rest).decision == Decision::Incomplete);
    rest.resize(lost);
    CHECK(judge_file(rest).decision == Decision::Incomplete);
  }
  CHECK(judge_file({}).decision == Decision::Incomplete);

  run.set_gpu_rate(1, 20);
  run.rounds[3].solves[0] = {
      .ranks = {0, 1}, .verdict = Verdict::Failed, .residual = std::nan(""), .faults = {{.rank = 1}}};
  CHECK(summary(judge_file(lines_of(run))) == summary(judge({run}, run.opening.criteria)));
}

TEST_CASE("records that make no sense are refused") {
  const std::map<std::string, std::string> damage{{R"("ranks":[0])", R"("ranks":[4])"},
                                                  {R"("ranks":[1])", R"("ranks":[])"},
                                                  {R"("gflops":100.0)", R"("gflops":"NaN")"},
                                                  {R"("stage":"node")", R"("stage":"rack")"},
                                                  {R"("nodes":null)", R"("nodes":null,"min-joy":3)"},
                                                  {R"("min-gpu-gflops":null)", R"("min-gpu-gflops":"NaN")"}};
  for (const auto& [sound, damaged] : damage) {
    std::string text;
    for (const std::string& line : lines_of(Run(2))) text += line;
    text.replace(text.find(sound), sound.size(), damaged);
    CHECK_THROWS_AS(judge_file({text}), InputError);
  }
}

TEST_CASE("a long burn-in takes bounded room, and keeps its worst moments") {
  Evidence evidence;
  evidence.add(Run(1).opening);
  for (int i = 0; i < 20'000; ++i) {
    Round round{.stage = Stage::BurnIn, .seconds = 1.0 * i, .solves = {passed({0, 1}, i == 777 ? 1 : 100)}};
    round.solves[0].digest = std::to_string(i);
    if (i % 10 == 0) round.solves[0].verdict = Verdict::Failed;
    evidence.add(round);
  }
  CHECK(evidence.runs()[0].series.begin()->second.digests.size() == Series::kMostDigests);
  const Course course = assess({}, evidence).burn_ins.at(0);
  CHECK(course.failed == 2000);
  CHECK(course.failure_seconds.size() == Series::kMostFailureTimes);
  CHECK(course.points.size() <= Series::kMostPoints);
  CHECK(course.points.back().seconds > 19'900);
  CHECK(std::ranges::min(course.points, {}, &Point::slowest_gflops).slowest_gflops == 1);
}

TEST_CASE("one slow GPU is found among 10,000") {
  Run run(5000);
  run.set_gpu_rate(7777, 94);
  CHECK(culprits(judge({run})) == NameSet{"max-behind-median: n3888, rank 7777, GPU pci1, serial S7777"});
}

}  // namespace tandem::acceptance
