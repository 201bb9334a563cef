// Version 1 of the format, to the byte. If a change needs more than a new key here, it breaks stored files.
#include "formats/results_file.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace tandem::test {
namespace {

constexpr std::chrono::system_clock::time_point kTime{std::chrono::milliseconds{86'400'250}};

std::string record(const std::string& fields) {
  return R"({"format":"tandem-hpl-results","format_version":1,"record":)" + fields + "}\n";
}

TEST_CASE("the run record holds the provenance, whatever its bytes") {
  const Provenance provenance{
      .start = kTime,
      .build = {"0.1.0", "abc", "GNU 12", "Open MPI"},
      .command = {"xhpl", "a.dat"},
      .environment = {{"OMP_NUM_THREADS", "2"}},
      .input = InputFile{"a.dat", "Z\xFCrich\n"},
      .limits = {.caps = {.host = kUnlimited, .gpu = 9}, .cpu_share = 0.5},
      .ranks = {{"n1",
                 0,
                 "Xeon",
                 2,
                 {"OpenBLAS", "Haswell"},
                 7,
                 0,
                 {0, "H100", "0000:3b:00.0", "GPU-1", 90, 132, 80},
                 79,
                 5,
                 "d",
                 "r",
                 "c"}},
      .notices = {"note"},
      .transport = {Transport::Staged, {{Transport::Staged, 2, ""}, {Transport::Nccl, 0, "no"}}}};
  CHECK(run_record(provenance, {.orders = {10, 20}, .block_sizes = {4}, .grids = {{1, 2}}}) ==
        record(R"("run","mode":"run",)"
               R"("start":"1970-01-02T00:00:00.250Z","version":"0.1.0","commit":"abc",)"
               R"("compiler":"GNU 12","mpi":"Open MPI","command":["xhpl","a.dat"],)"
               R"("environment":{"OMP_NUM_THREADS":"2"},"input":{"path":"a.dat","text":"Z)"
               "\uFFFD"
               R"(rich\n"},"sweep":{"tests":2,"repeats":1,)"
               R"("n":[10,20],"nb":[4],"one_nb_each":false,"p":[1],"q":[2],)"
               R"("pmap":"Row-major","threshold":16.0,"pfact":["Crout"],"nbmin":[8],"ndiv":[2],)"
               R"("rfact":["Right"],"bcast":["1ringM"],"depth":[1],"swap":"Mix","swap_threshold":64,)"
               R"("update_depth":null,"moduli":0},"choices":null,)"
               R"("limits":{"host_bytes":null,"gpu_bytes":9,"cpu_share":0.5,)"
               R"("gpu_sms":null,"locate_faults":false},)"
               R"("ranks":[{"host":"n1","node":0,"node_available_bytes":7,"cpu":"Xeon",)"
               R"("threads":2,"blas":"OpenBLAS","blas_kernel":"Haswell","dgemm_gflops":null,)"
               R"("gpu":{"name":"H100","pci_id":"0000:3b:00.0","uuid":"GPU-1","serial":null,)"
               R"("compute_capability":90,)"
               R"("multiprocessors":132,"memory_bytes":80,"available_bytes":79,"dgemm_gflops":5.0,)"
               R"("driver":"d","runtime":"r","cublas":"c"}}],"notices":["note"],"transport":"staged",)"
               R"("transport_trials":[{"transport":"staged","bytes_per_second":2.0,"failure":null},)"
               R"({"transport":"nccl","bytes_per_second":null,"failure":"no"}])"));
}

TEST_CASE("a test record holds NaN and infinity") {
  const Result result{.seconds = 2,
                      .gflops = 3,
                      .start = kTime,
                      .end = kTime,
                      .phases = {1, 2, 3, 4, 5, 6, 7},
                      .update_depth = 8,
                      .check = Check{NAN, -HUGE_VAL, 1, 2, HUGE_VAL, 4, 5},
                      .cpu_share = 0.25,
                      .streamed = true,
                      .balance = {{8, 0.5, 1, 2, 3, 4}},
                      .compute_seconds = {1.5}};
  CHECK(test_record({5, {.n = 10, .nb = 4, .grid = {1, 2}}, Verdict::Failed, "why", result}) ==
        record(
            R"("test","index":5,"verdict":"failed","reason":"why","variant":"WR11R2C8","n":10,"nb":4,)"
            R"("p":1,"q":2,"pmap":"Row-major","pfact":"Crout","nbmin":8,"ndiv":2,"rfact":"Right",)"
            R"("bcast":"1ringM","depth":1,"swap":"Mix","swap_threshold":64,"moduli":0,)"
            R"("start":"1970-01-02T00:00:00.250Z","end":"1970-01-02T00:00:00.250Z","seconds":2.0,)"
            R"("gflops":3.0,"residual":"NaN","norms":{"r_inf":"-Infinity","a_inf":1.0,"a_one":2.0,)"
            R"("x_inf":"Infinity","x_one":4.0,"b_inf":5.0},"phase_seconds":{"setup":1.0,"panel":2.0,)"
            R"("broadcast":3.0,"swap":4.0,"update":5.0,"back_solve":6.0,"check":7.0},"update_depth":8,)"
            R"("cpu_share":0.25,"emulated_share":0.0,"streamed":true,"balance":[{"column":8,"cpu_share":0.5,)"
            R"("gpu_gflops":1.0,"cpu_gflops":2.0,"gpu_wait_seconds":3.0,"cpu_wait_seconds":4.0}],)"
            R"("rank_seconds":[{"compute":1.5,"wait":0.5}],"faults":[],"telemetry":null)"));
}

TEST_CASE("the records of an emulated run have a version that the first release refuses") {
  const Sweep sweep{.orders = {10}, .block_sizes = {4}, .grids = {{}}, .moduli = 13};
  const std::string test =
      test_record({0, sweep.test(0), Verdict::Passed, "", Result{.emulated_share = 0.75}});
  CHECK(test.contains(R"("emulated_share":0.75)"));
  for (const std::string& line : {run_record({}, sweep), resumed_record({}, sweep), test}) {
    CHECK(line.contains(R"("format_version":2)"));
    CHECK(line.contains(R"("moduli":13)"));
  }
}

TEST_CASE("telemetry tells what was not measured from none") {
  const RankTelemetry rank{.gpu_watts = 499.996, .gpu_celsius = 70, .health = {.ecc_uncorrected = 0}};
  TestRecord test{0,
                  {},
                  Verdict::Passed,
                  "",
                  Result{.seconds = 2, .gflops = 1000},
                  Telemetry{{.gpu_watts = 500, .watts = 500}, {rank}, {rank}}};
  CHECK(test_record(test).ends_with(
      R"("telemetry":{"watts":500.0,"joules":1000.0,"gflops_per_watt":2.0,"gpu_watts":500.0,)"
      R"("cpu_watts":null,"dram_watts":null,"ranks":[{"gpu_watts":500.0,"gpu_peak_watts":null,)"
      R"("gpu_limit_watts":null,"gpu_mhz":null,"gpu_lowest_mhz":null,"gpu_celsius":70.0,"cpu_watts":null,)"
      R"("dram_watts":null,"ecc_corrected":null,"ecc_uncorrected":0,"thermal_slowdown_seconds":null,)"
      R"("hardware_slowdown_seconds":null,"power_cap_seconds":null}],"series":[{"gpu_watts":500.0,)"
      R"("gpu_mhz":null,"gpu_celsius":70.0,"cpu_watts":null}]}})"
      "\n"));
  test.verdict = Verdict::Failed;
  CHECK(test_record(test).contains(R"("gflops_per_watt":null)"));
}

TEST_CASE("a skipped test has no rate") {
  const std::string line = test_record({0, {}, Verdict::Skipped, "why"});
  CHECK(line.contains(R"("verdict":"skipped","reason":"why")"));
  CHECK_FALSE(line.contains("gflops"));
}

TEST_CASE("the end record holds the tally") {
  CHECK(end_record({1, 2, 3, 4}, kTime) ==
        record(R"("end","end":"1970-01-02T00:00:00.250Z","passed":1,"unchecked":2,"failed":3,"skipped":4)"));
}

}  // namespace
}  // namespace tandem::test
