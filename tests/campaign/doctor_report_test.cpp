#include "campaign/doctor_report.hpp"

#include <algorithm>

#include "support/catch.hpp"

namespace tandem::test {
namespace {

TEST_CASE("the doctor's report on a thousand ranks is short and names the worst") {
  std::vector<machine::RankCheckup> ranks;
  machine::Finding common{.text = "Too hot."};
  for (int rank = 0; rank < 1000; ++rank) {
    ranks.push_back({.rank = rank,
                     .host = "WR" + std::to_string(rank / 8),
                     .host_dgemm = {rank == 17 ? 10 : 50, 40},
                     .mpi_latency = {rank == 800 ? 9 : 2, 3}});
    if (rank % 2 == 0) common.ranks.push_back(rank);
  }
  const std::string report = doctor_report(ranks, {.expected_gflops = 36000, .findings = {common}});
  CAPTURE(report);
  CHECK(std::ranges::count(report, '\n') < 12);
  CHECK(report.contains("10.0      50.0      50.0  W\\R2, rank 17\n"));
  CHECK(report.contains("9.00      2.00      2.00  W\\R100, rank 800\n"));
  CHECK(report.contains("about 36000 GFLOP/s"));
  CHECK(report.contains("and 497 more: Too hot."));
  CHECK_FALSE(report.contains("WR"));
  CHECK_FALSE(report.contains("GPU"));
}

}  // namespace
}  // namespace tandem::test
