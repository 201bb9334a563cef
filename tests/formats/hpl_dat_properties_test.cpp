// Random sweeps, written in random styles, from fixed seeds.
#include <fmt/format.h>

#include <random>

#include "formats/hpl_dat.hpp"
#include "formats/input_error.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

class RandomFile {
 public:
  explicit RandomFile(int seed) : random_(seed), newline_(pick({"\n", "\r\n", "\r"})) {
    text = pick({"", "\uFEFF"});
    for (Index titles = between(0, 3); titles > 0; --titles)
      text += pick({"A title", "# hash", "Zürich"}) + newline_;
    text += "HPL.out" + newline_;
    line({6});
    sweep.orders = list<Index>(0, kMaxOrder);
    sweep.block_sizes = list<Index>(1, 4096);
    const auto mapping = one<Mapping>(0, 1);
    const std::vector<int> ps = list<int>(1, 99);
    std::vector<Index> qs;
    for (const int p : ps) {
      qs.push_back(between(1, 99));
      sweep.grids.push_back({p, static_cast<int>(qs.back()), mapping});
    }
    line(qs);
    sweep.threshold = one<double>(-16, 16);
    sweep.pfacts = list<Order>(0, 2);
    sweep.nbmins = list<Index>(1, 64);
    sweep.ndivs = list<Index>(2, 8);
    sweep.rfacts = list<Order>(0, 2);
    sweep.broadcasts = list<Broadcast>(0, 6);
    sweep.lookaheads = list<Index>(0, 9);
    sweep.swap = one<Swap>(0, 2);
    sweep.swap_threshold = one<Index>(0, 999);
    sweep.l1_transposed = !one<bool>(0, 1);
    sweep.u_transposed = !one<bool>(0, 1);
    sweep.equilibration = one<bool>(0, 1);
    sweep.alignment = one<Index>(1, 64);
    if (between(0, 1) == 0) text.resize(text.size() - newline_.size());
  }

  Index between(Index least, Index most) {
    return least + static_cast<Index>(random_() % (most - least + 1));
  }

  std::string text;
  Sweep sweep;

 private:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  std::string blank() { return pick({" ", "\t", "    ", "\u00A0", " \u00A0\t"}); }

  void line(std::vector<Index> values) {
    if (between(0, 5) == 0) text += pick({"", "  ", "# 1 2 3", "  #note"}) + newline_;
    const bool commas = between(0, 3) == 0;
    if (!commas) values.insert(values.end(), between(0, 2), 77);
    const std::string separator = commas ? pick({",", ", "}) : blank();
    text += pick({"", " "}) + fmt::format("{}", fmt::join(values, separator));
    text += blank() + pick({"", "label", "# of things", "codes (0=a, 1=b) 2"}) + newline_;
  }

  template <class Value>
  Value one(Index least, Index most) {
    const Index value = between(least, most);
    line({value});
    return static_cast<Value>(value);
  }

  template <class Value>
  std::vector<Value> list(Index least, Index most) {
    std::vector<Index> written(one<Index>(1, 25));
    std::vector<Value> values;
    for (Index& value : written) {
      value = between(least, most);
      values.push_back(static_cast<Value>(value));
    }
    line(written);
    return values;
  }

  std::mt19937_64 random_;
  std::string newline_;
};

TEST_CASE("any sweep in any style reads back exactly") {
  for (int seed = 0; seed < 300; ++seed) {
    const RandomFile file(seed);
    CAPTURE(seed, file.text);
    const HplDat input = parse_hpl_dat(file.text, "random.dat");
    REQUIRE(input.sweep == file.sweep);
    REQUIRE(input.destination == Destination::StandardOutput);
    REQUIRE(input.notices.empty());
  }
}

TEST_CASE("a damaged file gives valid tests or an error that names a line") {
  int rejected = 0;
  constexpr int kFiles = 1500;
  for (int seed = 0; seed < kFiles; ++seed) {
    RandomFile file(seed);
    for (Index damages = file.between(1, 3); damages > 0; --damages) {
      const Index at = file.between(0, std::ssize(file.text) - 1);
      const char byte =
          seed % 2 == 0 ? static_cast<char>(file.between(0, 255)) : ",-#0\n"[file.between(0, 4)];
      file.text.replace(at, file.between(0, 8), file.between(0, 2), byte);
    }
    CAPTURE(seed, file.text);
    try {
      const Sweep sweep = parse_hpl_dat(file.text, "random.dat").sweep;
      const Problem problem = sweep.test(file.between(0, kMaxTests));
      REQUIRE((problem.n >= 0 && problem.n <= kMaxOrder && problem.nb >= 1));
      REQUIRE((problem.grid.p >= 1 && problem.grid.q >= 1));
      REQUIRE(
          (problem.algorithm.nbmin >= 1 && problem.algorithm.ndiv >= 2 && problem.algorithm.lookahead >= 0));
    } catch (const InputError& error) {
      REQUIRE(std::string_view(error.what()).contains("random.dat, line "));
      ++rejected;
    }
  }
  CHECK(rejected > 0);
  CHECK(rejected < kFiles);
}

}  // namespace
}  // namespace tandem::test
