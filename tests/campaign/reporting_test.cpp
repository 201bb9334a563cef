#include <algorithm>
#include <cmath>

#include "campaign/cluster.hpp"
#include "campaign/header.hpp"
#include "campaign/power.hpp"
#include "campaign/progress.hpp"
#include "campaign/run_sweep.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/scratch_folder.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

Sweep one_test(double threshold, Grid grid = {}) {
  return {.orders = {10}, .block_sizes = {4}, .grids = {grid}, .threshold = threshold};
}

// The log of a GPU run whose one test came out as `result`.
std::string log_of(const Result& result, double threshold) {
  const ScratchFolder folder;
  const Sweep sweep = one_test(threshold);
  Reporter reporter(OutputFile::create(folder / "log"), std::nullopt, std::nullopt);
  reporter.begin_run({.ranks = cluster(1, 1, 1)}, sweep);
  reporter.begin_test(0, sweep.test(0));
  reporter.end_test(judge(0, sweep.test(0), result, threshold));
  return load_input(folder / "log");
}

TEST_CASE("only a residual strictly below the threshold passes") {
  const auto verdict = [](double residual) { return judge(0, {}, {.check = Check{residual}}, 16).verdict; };
  CHECK(verdict(15.9) == Verdict::Passed);
  CHECK(verdict(16) == Verdict::Failed);
  CHECK(verdict(NAN) == Verdict::Failed);
  CHECK(judge(0, {}, {}, 0).verdict == Verdict::Unchecked);
}

TEST_CASE("a zero pivot or a failed allocation skips the test") {
  CHECK(judge(0, {}, {.status = Status::OutOfMemory}, 16).verdict == Verdict::Skipped);
  const std::string log = log_of({.status = Status::ZeroPivot, .zero_pivot = 6}, 16);
  CHECK(log.contains("skipped: the pivot of column 7 is exactly zero"));
  CHECK_FALSE(log.contains("WR"));
}

TEST_CASE("a solution that is not finite fails, whatever the check says") {
  CHECK(log_of({.status = Status::NotFinite, .check = Check{0}}, 16).contains("FAILED"));
  const std::string unchecked = log_of({.status = Status::NotFinite}, 0);
  CHECK(unchecked.contains("failed: a pivot or the solution is NaN"));
  CHECK_FALSE(unchecked.contains("WR"));
}

TEST_CASE("a GPU test's line gives the depth, the CPU's share and streaming") {
  CHECK(
      log_of({.update_depth = 512, .cpu_share = 0.25, .streamed = true}, 0)
          .ends_with(
              "Test 1 of 1: update depth 512, CPU's share of the flops 25.0%, streamed from host memory\n"));
}

TEST_CASE("a corruption fails a test whose residual passes, and is traced") {
  const std::string log = log_of({.check = Check{0.1}, .faults = {{0, true, 4, 8, 1e6}}}, 16);
  CHECK(log.contains("FAILED"));
  CHECK(log.contains("first on rank 0 of node0, GPU gpu0, while columns 5 to 8 were eliminated"));
}

TEST_CASE("power counts each GPU and node once, and only kinds that were metered in full") {
  const std::vector<RankInfo> inventory = cluster(2500, 4, 2);
  std::vector<RankTelemetry> ranks(inventory.size(), {.gpu_watts = 300, .gpu_mhz = 1700});
  for (std::size_t rank = 0; rank < ranks.size(); rank += 4) ranks[rank].cpu_watts = 200;
  CHECK(total_power(ranks, inventory).watts == 2500 * (2 * 300 + 200));

  ranks[4].cpu_watts.reset();
  ranks[5].gpu_mhz = 900;
  for (std::size_t rank = 5; rank < 45; rank += 4) ranks[rank].health.ecc_uncorrected = 1;
  const TestRecord test{.verdict = Verdict::Passed,
                        .result = Result{.seconds = 2, .gflops = 6e7},
                        .telemetry = Telemetry{total_power(ranks, inventory), ranks}};
  const std::vector<std::string> lines = describe_telemetry(test, inventory);
  REQUIRE(lines.size() == 11);
  CHECK(lines[0] == "metered GPUs 1500000 W and nothing else; 3000.0 kJ, 40.00 GFLOP/s per watt");
  CHECK(lines[1] == "GPU mean clock 900 to 1700 MHz");
  CHECK(lines[2] == "GPU gpu1 of node1 (rank 5) had 1 uncorrected ECC error");
  CHECK(lines[10] == "2 more GPUs had errors or slowdowns");

  ranks[4].cpu_watts = 200;
  ranks[1].gpu_watts.reset();
  CHECK(total_power(ranks, inventory).cpu_watts == 2500 * 200);
  CHECK_FALSE(total_power(ranks, inventory).watts);
}

TEST_CASE("a setting ranks by its median, and not at all if a repeat failed") {
  Ranking ranking({.orders = {100}, .block_sizes = {1, 2, 3}, .grids = {{}}, .repeats = 3});
  std::string lines;
  for (const double gflops : {10, 90, 20, 99, 0, 99, 30, 31, 29})
    lines += ranking.add({gflops > 0 ? Verdict::Passed : Verdict::Failed, gflops, gflops / 10});
  CHECK(
      lines + ranking.table() ==
      "Tests 1 to 3: median 20.0 GFLOP/s, from 10.0 to 90.0, spread 400.0%\n"
      "Tests 4 to 6: no median, since 1 failed or did not run\n"
      "Tests 7 to 9: median 30.0 GFLOP/s, from 29.0 to 31.0, spread 6.7%\n\n"
      "Ranking: the best 2 of 3 settings, by the median of 3 tests; 1 left out for a failed or skipped test\n"
      "  GFLOP/s  Spread  Per watt    N  NB  Grid  Test\n"
      "     30.0    6.7%      3.00  100   3   1x1     7\n"
      "     20.0  400.0%      2.00  100   1   1x1     1\n");
}

TEST_CASE("a thousand ranks take a few lines, and an odd node stands out") {
  std::vector<RankInfo> ranks = cluster(250, 4, 4);
  for (int rank = 68; rank < 72; ++rank) ranks[rank].blas.kernel = "Prescott";
  const std::string text = describe_nodes(ranks);
  CHECK(std::ranges::count(text, '\n') == 6);
  CHECK(text.contains("node0, node1, ..., node249 (249 nodes)\n"));
  CHECK(text.contains("4 x T4 (16.00 GiB)"));
  CHECK(
      text.contains("node17\n  CPU:     Xeon; 4 ranks; threads per rank: 4; OpenBLAS 1, Prescott kernel\n"));
}

TEST_CASE("the header says which inputs have no effect") {
  const auto header = [](int gpus) {
    return run_header({.ranks = cluster(1, 2, gpus)}, one_test(16, {2, 1}));
  };
  CHECK(header(0).contains("L1, U, EQUIL, ALIGN\n"));
  CHECK(header(2).contains("overrides NBMIN, and PFACT when P = 1 or a panel is gathered\n"));
}

TEST_CASE("progress in a log is rare, and gives rate and time left") {
  Progress progress(ProgressStyle::Lines, "Test 1 of 1", 30'000);
  CHECK(progress.advance(0.1, 9).empty());
  CHECK(progress.advance(0.25, 45) == "Test 1 of 1: 25.0%, 100.0 GFLOP/s, 2 min 15 s left\n");
  int lines = 0;
  for (int second = 46; second < 3600; ++second)
    lines += progress.advance(second / 3600.0, second).empty() ? 0 : 1;
  CHECK(lines > 10);
  CHECK(lines < 30);
  CHECK(progress.finish().empty());
}

TEST_CASE("a bar stays on its line and is wiped") {
  Progress progress(ProgressStyle::Bar, "Test 1 of 1", 30'000);
  CHECK(progress.finish().empty());
  const std::string bar = progress.advance(0.25, 45);
  CHECK(bar.contains("[####............] 25.0%"));
  CHECK_FALSE(bar.contains("\n"));
  CHECK(bar.starts_with(progress.finish() + "Test"));
}

}  // namespace
}  // namespace tandem::test
