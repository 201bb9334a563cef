#include <algorithm>
#include <cmath>

#include "campaign/cluster.hpp"
#include "campaign/header.hpp"
#include "campaign/progress.hpp"
#include "campaign/run_sweep.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/scratch_folder.hpp"
#include "formats/text_checks.hpp"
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
  CHECK(holds(log, "skipped: the pivot of column 7 is exactly zero"));
  CHECK_FALSE(holds(log, "WR"));
}

TEST_CASE("a solution that is not finite fails, whatever the check says") {
  CHECK(holds(log_of({.status = Status::NotFinite, .check = Check{0}}, 16), "FAILED"));
  const std::string unchecked = log_of({.status = Status::NotFinite}, 0);
  CHECK(holds(unchecked, "failed: a pivot or the solution is NaN"));
  CHECK_FALSE(holds(unchecked, "WR"));
}

TEST_CASE("a GPU test's line gives the depth, the CPU's share and streaming") {
  CHECK(
      log_of({.update_depth = 512, .cpu_share = 0.25, .streamed = true}, 0)
          .ends_with(
              "Test 1 of 1: update depth 512, CPU's share of the flops 25.0%, streamed from host memory\n"));
}

TEST_CASE("a thousand ranks take a few lines, and an odd node stands out") {
  std::vector<RankInfo> ranks = cluster(250, 4, 4);
  for (int rank = 68; rank < 72; ++rank) ranks[rank].blas.kernel = "Prescott";
  const std::string text = describe_nodes(ranks);
  CHECK(std::ranges::count(text, '\n') == 6);
  CHECK(holds(text, "node0, node1, ..., node249 (249 nodes)\n"));
  CHECK(holds(text, "4 x T4 (16.00 GiB)"));
  CHECK(holds(text, "node17\n  CPU:     Xeon; 4 ranks; threads per rank: 4; OpenBLAS 1, Prescott kernel\n"));
}

TEST_CASE("the header says which inputs have no effect") {
  const auto header = [](int gpus, Grid grid) {
    return run_header({.ranks = cluster(1, 2, gpus)}, one_test(16, grid));
  };
  CHECK(holds(header(0, {1, 2}), "L1, U, EQUIL, ALIGN\n"));
  CHECK(holds(header(2, {2, 1}), "overrides NBMIN\n"));
  CHECK(holds(header(2, {1, 2}), "overrides NBMIN, and PFACT when P = 1\n"));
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
  CHECK(holds(bar, "[####............] 25.0%"));
  CHECK_FALSE(holds(bar, "\n"));
  CHECK(bar.starts_with(progress.finish() + "Test"));
}

}  // namespace
}  // namespace tandem::test
