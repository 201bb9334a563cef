#include "formats/hpl_dat.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/names.hpp"
#include "formats/text_checks.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

using Changes = std::map<int, std::string>;

// A whole file, with `changes` in place of the lines of those numbers.
std::string file_with(const Changes& changes, int lines = 31) {
  const auto clean = {"title",          "second title", "out.txt name", "6 device", "2 count",  "100 200 Ns",
                      "1 count",        "8 NBs",        "1 PMAP",       "2 count",  "1 2 Ps",   "4 2 Qs",
                      "16.0 threshold", "2 count",      "0 2 PFACTs",   "1 count",  "4 NBMINs", "1 count",
                      "3 NDIVs",        "1 count",      "1 RFACTs",     "1 count",  "6 BCASTs", "1 count",
                      "2 DEPTHs",       "2 SWAP",       "32 threshold", "1 L1",     "1 U",      "0 EQUIL",
                      "16 ALIGN"};
  std::string text;
  for (int line = 1; line <= lines; ++line) {
    text += (changes.contains(line) ? changes.at(line) : clean.begin()[line - 1]) + '\n';
  }
  return text;
}

HplDat parse_with(const Changes& changes, int lines = 31) {
  return parse_hpl_dat(file_with(changes, lines), "in.dat");
}

std::string error_with(const Changes& changes, int lines = 31) {
  return input_error_of([&] { parse_with(changes, lines); });
}

TEST_CASE("every line of a clean file is read") {
  const HplDat input = parse_with({});
  CHECK(input.sweep == Sweep{.orders = {100, 200},
                             .block_sizes = {8},
                             .grids = {{1, 4, Mapping::ColumnMajor}, {2, 2, Mapping::ColumnMajor}},
                             .threshold = 16,
                             .pfacts = {Order::Left, Order::Right},
                             .nbmins = {4},
                             .ndivs = {3},
                             .rfacts = {Order::Crout},
                             .broadcasts = {Broadcast::Native},
                             .lookaheads = {2},
                             .swap = Swap::Mix,
                             .swap_threshold = 32,
                             .l1_transposed = false,
                             .u_transposed = false,
                             .equilibration = false,
                             .alignment = 16});
  CHECK(input.destination == Destination::StandardOutput);
  CHECK(input.notices.empty());
}

TEST_CASE("the device chooses where the log goes") {
  CHECK(parse_with({{4, "7"}}).destination == Destination::StandardError);
  for (const char* device : {"8", "0", "file", "disk device out"}) {
    const HplDat input = parse_with({{4, device}});
    CHECK(input.destination == Destination::File);
    CHECK(input.output_file == "out.txt");
    CHECK(input.sweep == parse_with({}).sweep);
  }
}

TEST_CASE("other spellings read as the clean file does") {
  const Changes changes = GENERATE(
      Changes{{1, ""}}, Changes{{1, ""}, {2, ""}}, Changes{{1, "a\nthird title"}},
      Changes{{1, "2027 acceptance"}, {2, "4 nodes"}}, Changes{{6, "100,200 Ns"}},
      Changes{{6, "100 , 200, Ns"}}, Changes{{6, "+100 200 300 1e9 Ns"}}, Changes{{6, "100 200#300"}},
      Changes{{13, "1.6e1"}}, Changes{{13, "16"}}, Changes{{31, "16\n#####\n1 more\nnonsense"}});
  CAPTURE(changes.begin()->second);
  const HplDat input = parse_with(changes);
  CHECK(input.sweep == parse_with({}).sweep);
  CHECK(input.notices.empty());
}

TEST_CASE("a malformed value is an error that gives the line and quotes it") {
  const std::string found = GENERATE("1e5", "100,000", "100 000", "12k", "1000.0", "99999999999999999999",
                                     "1000000001", "-1", "{{N}}", "$N", "size", "1;2", "0x10");
  const std::string error = error_with({{5, "1"}, {6, found + " Ns"}});
  CHECK(error.contains("in.dat, line 6: found '" + found + "' for N; expected a whole number"));
}

TEST_CASE("values out of range and ambiguous lists are errors") {
  const Changes faults{{5, "0"},    {6, "100,000"},  {7, "10001"}, {8, "0"},  {11, "1 0"}, {12, "1,2,3"},
                       {13, "nan"}, {15, "0 {{P}}"}, {17, "0"},    {19, "1"}, {25, "-1"},  {26, "mix"}};
  for (const auto& [line, text] : faults) {
    CAPTURE(text);
    CHECK(error_with({{line, text}}).contains(fmt::format("line {}: found", line)));
  }
  CHECK(error_with({{5, "{{count}}"}}).contains("line 5: found '{{count}}'"));
  CHECK(error_with({{13, "16,5"}}).contains("found '16,5'"));
}

TEST_CASE("an unknown code is replaced as netlib does, with a notice") {
  const HplDat input =
      parse_with({{9, "2"}, {15, "0 3"}, {21, "-1"}, {23, "7"}, {26, "8"}, {27, "-5"}, {30, "2"}, {31, "0"}});
  const Sweep& sweep = input.sweep;
  CHECK(sweep.grids.front().mapping == Mapping::RowMajor);
  CHECK(sweep.pfacts.back() == Order::Right);
  CHECK(sweep.rfacts.front() == Order::Right);
  CHECK(sweep.broadcasts.front() == Broadcast::RingModified);
  CHECK(sweep.swap == Swap::Long);
  CHECK(sweep.swap_threshold == 0);
  CHECK(sweep.equilibration);
  CHECK(sweep.alignment == 4);
  REQUIRE(input.notices.size() == 8);
  CHECK(input.notices[3] == "in.dat, line 23: BCAST 7 is not a known code; using 1, 1ringM");
}

TEST_CASE("fewer values than the count are run, with a notice") {
  const HplDat input = parse_with({{5, "3"}, {12, "4 Qs (2 was slow)"}});
  CHECK(input.sweep.orders == std::vector<Index>{100, 200});
  CHECK(input.sweep.grids.size() == 1);
  REQUIRE(input.notices.size() == 2);
  CHECK(input.notices[0].contains("line 6"));
  CHECK(input.notices[1].contains("line 12"));
}

TEST_CASE("a file may end after line 25 and no sooner") {
  for (int lines = 1; lines < 25; ++lines)
    CHECK(error_with({}, lines).contains(fmt::format("line {}: the file ends", lines)));
  for (int lines = 25; lines < 31; ++lines) CHECK(parse_with({}, lines).notices.size() == 1);
  const Sweep sweep = parse_with({}, 25).sweep;
  CHECK(sweep.swap == Swap::Long);
  CHECK((sweep.l1_transposed && sweep.u_transposed && sweep.equilibration));
  CHECK(sweep.alignment == 4);
}

TEST_CASE("input that is no text file is refused with the cause") {
  CHECK(error_with({{1, std::string("\xFF\xFEt\0i\0", 6)}}).contains("UTF-16"));
  CHECK(error_with({}, 0).contains("the file ends"));
  CHECK(input_error_of([] { load_input("/dev/zero"); }).contains("larger than 1.00 MiB"));
  CHECK(input_error_of([] { load_input("/"); }).contains("Is a directory"));
  CHECK(input_error_of([] { load_input("no-such.dat"); }).contains("No such file"));
}

TEST_CASE("a sweep has a limit on its tests") {
  const std::string values = fmt::format("{}", fmt::join(std::vector(kMaxValuesPerList, 7), " "));
  const std::string count = std::to_string(kMaxValuesPerList);
  CHECK(parse_with({{5, count}, {6, values}}).sweep.size() == 4 * kMaxValuesPerList);
  const Sweep huge = parse_with({{5, count}, {6, values}, {7, count}, {8, values}}).sweep;
  CHECK(input_error_of([&] { return huge.size(); }).contains("more than 100000000 tests"));
}

TEST_CASE("tests come in netlib's order") {
  Sweep sweep = parse_with({{7, "2"},
                            {8, "8 9"},
                            {16, "2"},
                            {17, "4 5"},
                            {18, "2"},
                            {19, "2 3"},
                            {20, "2"},
                            {21, "1 0"},
                            {22, "2"},
                            {23, "6 0"},
                            {24, "2"},
                            {25, "2 0"}})
                    .sweep;
  REQUIRE(sweep.size() == 512);
  // Every list has two values, so each power of two changes one parameter, from the innermost outward.
  const auto expected = {"WC26C3L4 100 8 1", "WC26C2L5 100 8 1", "WC26C2R4 100 8 1",
                         "WC26L2L4 100 8 1", "WC20C2L4 100 8 1", "WC06C2L4 100 8 1",
                         "WC26C2L4 100 9 1", "WC26C2L4 200 8 1", "WC26C2L4 100 8 2"};
  Index index = 1;
  for (const std::string test : expected) {
    const Problem problem = sweep.test(index);
    CHECK(fmt::format("{} {} {} {}", variant_code(problem), problem.n, problem.nb, problem.grid.p) == test);
    index *= 2;
  }
}

}  // namespace
}  // namespace tandem::test
