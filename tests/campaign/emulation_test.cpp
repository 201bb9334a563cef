#include "campaign/emulation.hpp"

#include "campaign/choices.hpp"
#include "campaign/cluster.hpp"
#include "campaign/run_sweep.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/scratch_folder.hpp"
#include "formats/text_checks.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

Sweep sweep_with(int moduli) {
  return {.orders = {10, 20}, .block_sizes = {4}, .grids = {{}}, .moduli = moduli, .repeats = 2};
}

// Reports the sweep's first `tests` as a GPU run would, into `folder`, and returns the log.
std::string report_tests(const ScratchFolder& folder, const Sweep& sweep, Index tests) {
  Reporter reporter(OutputFile::create(folder / "log"), OutputFile::create(folder / "r.jsonl"), std::nullopt);
  reporter.begin_run({.ranks = cluster(1, 1, 1)}, sweep);
  const Result result{.seconds = 1, .gflops = 50, .check = Check{0.1}, .emulated_share = 0.935};
  for (Index index = 0; index < tests; ++index) {
    reporter.begin_test(index, sweep.test(index));
    reporter.end_test(judge(index, sweep.test(index), result, sweep.threshold));
  }
  if (tests == sweep.size()) reporter.end_run({.passed = tests});
  return load_input(folder / "log");
}

TEST_CASE("the moduli reach every test, whatever else is chosen") {
  const Sweep sweep = complete_sweep({.moduli = 13}, {.orders = {100, 200}}, 2, true);
  CHECK(sweep.test(0).algorithm.moduli == 13);
  CHECK(sweep.test(1).algorithm.moduli == 13);
}

TEST_CASE("the log marks emulation in the header, under each row, and in the medians and the ranking") {
  const ScratchFolder folder;
  const std::string log = report_tests(folder, sweep_with(12), 4);
  CHECK(log.contains("Emulation: FP64 emulated with 12 moduli on INT8 tensor cores; not valid for TOP500"));
  CHECK(
      log.contains("5.0000e+01\nNot a native result: FP64 emulated with 12 moduli in 93.5% of the flops\n"));
  CHECK_FALSE(log.contains("5.0000e+01\nHPL_pdgesv"));
  CHECK(log.contains("spread 0.0%; FP64 emulated with 12 moduli\n"));
  CHECK(log.contains("by the median of 2 tests; FP64 emulated with 12 moduli\n"));
  CHECK_FALSE(report_tests(folder, sweep_with(0), 4).contains("mulat"));
}

TEST_CASE("a sweep resumes only with the moduli that it began with") {
  const int before = GENERATE(0, 12, 14);
  const int now = GENERATE(0, 14);
  CAPTURE(before, now);
  const ScratchFolder folder;
  report_tests(folder, sweep_with(before), 3);
  Provenance provenance{.ranks = cluster(1, 1, 1)};
  const auto resumed = [&] { return resume(folder / "r.jsonl", sweep_with(now), provenance); };
  if (before == now) {
    CHECK(resumed().earlier.value().tally.passed == 3);
  } else {
    CHECK(input_error_of(resumed).contains("a sweep cannot mix them"));
  }
}

TEST_CASE("all ranks refuse to emulate if one of them cannot, or was not asked to", "[.session]") {
  const Communicator world(MPI_COMM_WORLD);
  const bool is_last = world.rank() == world.size() - 1;
  const auto refusal = [&](int moduli, const std::optional<Gpu>& gpu) -> std::string {
    try {
      require_able_to_emulate(world, moduli, gpu);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  };
  const Gpu turing{.name = "T4", .compute_capability = 75};
  const Gpu volta{.name = "V100", .compute_capability = 70};
  CHECK(refusal(14, turing).empty());
  CHECK(refusal(0, volta).empty());
  CHECK(refusal(14, is_last ? volta : turing).contains("7.5 or later, and the V100 has 7.0"));
  CHECK(refusal(14, std::nullopt).contains("needs a GPU"));
  CHECK(refusal(is_last ? 14 : 0, turing).contains("the ranks differ"));
}

}  // namespace
}  // namespace tandem::test
