#include <algorithm>
#include <filesystem>

#include "support/catch.hpp"
#include "tuning/modernise.hpp"
#include "tuning/targets.hpp"

namespace tandem::tuning {
namespace {

HplDat old_file() {
  return {.destination = Destination::File,
          .output_file = "8",
          .sweep = {.orders = {1000, 30'000, 500'000},
                    .block_sizes = {2, 3},
                    .grids = {{4, 8, Mapping::ColumnMajor}, {2, 2, Mapping::ColumnMajor}},
                    .threshold = -0.1,
                    .pfacts = {Order::Left, Order::Right},
                    .nbmins = {2},
                    .broadcasts = {Broadcast::Long},
                    .lookaheads = {0},
                    .swap = Swap::Long,
                    .swap_threshold = 7,
                    .u_transposed = false,
                    .equilibration = false,
                    .alignment = 4}};
}

std::string change_of(const Modernised& made, const std::string& name) {
  const auto found = std::ranges::find_if(
      made.changes, [&](const std::string& text) { return text.starts_with(name + ' '); });
  return found == made.changes.end() ? "" : *found;
}

TEST_CASE("a written file reads back as it was, in netlib's 31 lines") {
  const HplDat file = old_file();
  const std::string text = format_hpl_dat(file, "One", std::string(400, 'x'));
  CHECK(std::ranges::count(text, '\n') == 31);
  CHECK_FALSE(text.contains(std::string(251, 'x')));
  const HplDat read = parse_hpl_dat(text, "HPL.dat");
  CHECK(read.sweep == file.sweep);
  CHECK(read.destination == file.destination);
  CHECK(read.output_file == file.output_file);
  CHECK(read.notices.empty());
}

TEST_CASE("modernising explains each change, and keeps the rest") {
  const HplDat old = old_file();
  const Modernised made = modernise(old, cluster_target(1, 1, 1), {}, true);
  const Sweep& sweep = made.file.sweep;
  CHECK(sweep.orders == std::vector<Index>{1000, 30'000});
  CHECK(sweep.variants() == 1);
  CHECK(change_of(made, "N").contains("do not fit"));
  CHECK(change_of(made, "NB").contains("2, 3 -> "));
  CHECK(change_of(made, "Grid").contains("4x8, 2x2 -> 1x1: the old file was for 32 ranks"));
  CHECK(change_of(made, "DEPTH").contains("0 -> 1"));
  CHECK(change_of(made, "PFACT").contains("0, 2 -> 0: it has no effect"));
  CHECK(made.changes.size() == 5);

  CHECK(made.file.output_file == old.output_file);
  CHECK(sweep.threshold == old.sweep.threshold);
  CHECK(sweep.broadcasts == old.sweep.broadcasts);
  CHECK(sweep.alignment == old.sweep.alignment);
  CHECK(modernise(made.file, cluster_target(1, 1, 1), {}, true).changes.empty());
}

TEST_CASE("modernising sizes N anew if asked, or if none fits") {
  HplDat old = old_file();
  const Target target = cluster_target(1, 2, 0);
  CHECK(change_of(modernise(old, target, {.goal = {.seconds = 60}}, false), "N").contains("within 1 min"));
  old.sweep.orders = {500'000};
  CHECK(change_of(modernise(old, target, {}, true), "N").contains("no old N fits"));
  old.sweep.orders.assign(30, 100);
  CHECK(modernise(old, target, {}, true).file.sweep.orders.size() == kNetlibValuesPerList);
}

TEST_CASE("every example is read without a notice, and says whether it was measured or planned") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(TANDEM_EXAMPLES)) {
    if (entry.path().extension() != ".dat") continue;
    INFO(entry.path().string());
    const std::string text = load_input(entry.path());
    const HplDat file = parse_hpl_dat(text, entry.path());
    CHECK(file.notices.empty());
    CHECK(file.sweep.checks());
    CHECK(text.contains("Measured") != text.contains("Planned"));
    ++count;
  }
  CHECK(count >= 8);
}

TEST_CASE("the examples for GPUs fit them without streaming") {
  const auto [name, ranks, gibibytes] = GENERATE(table<std::string, int, Index>({{"h100-1", 1, 77},
                                                                                 {"h100-8", 8, 76},
                                                                                 {"cluster", 256, 76},
                                                                                 {"power8-p100", 4, 15},
                                                                                 {"power8-t4", 4, 14}}));
  const std::string path = std::string(TANDEM_EXAMPLES) + '/' + name + ".dat";
  const Problem problem = parse_hpl_dat(load_input(path), path).sweep.test(0);
  CHECK(grid_size(problem.grid) == ranks);
  CHECK(memory_needed(problem, 0, true, {.budget = {kUnlimited, gibibytes * test::kGiB}}).host <
        test::kGiB / 8);
}

}  // namespace
}  // namespace tandem::tuning
