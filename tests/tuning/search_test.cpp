#include "tuning/search.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "support/catch.hpp"

namespace tandem::tuning {
namespace {

using Factors = std::vector<std::vector<double>>;

double product(const Factors& factors, const Choice& choice) {
  double value = 1;
  for (std::size_t axis = 0; axis < factors.size(); ++axis) value *= factors[axis][choice[axis]];
  return value;
}

/// Each axis multiplies the rate and the power. A trial takes a second at level 0, and twice that a level up.
class Simulation final : public Trials {
 public:
  Simulation(Factors true_rates, double budget, double noise = 0, unsigned seed = 1)
      : rates(std::move(true_rates)), left(budget), noise_(noise), random_(seed) {}

  [[nodiscard]] std::vector<int> axes() const override {
    std::vector<int> sizes;
    for (const auto& axis : rates) sizes.push_back(static_cast<int>(axis.size()));
    return sizes;
  }
  [[nodiscard]] int top_level() const override { return 4; }
  [[nodiscard]] double bias(const Choice&, const Choice&, int level) const override {
    return level == 0 ? screening_bias : 0;
  }
  [[nodiscard]] std::optional<double> promise(const Choice& choice) const override {
    const double rate = 100 * product(promises, choice);
    return rate > 0 ? std::optional(rate) : std::nullopt;
  }
  [[nodiscard]] double cost(const Choice&, int level) const override { return 1 << level; }
  [[nodiscard]] double seconds_left() const override { return left; }

  std::optional<Sample> run(const Choice& choice, int level) override {
    left -= cost(choice, level);
    seconds_on[choice] += cost(choice, level);
    const double rate = 100 * product(rates, choice) * std::exchange(first_trials_pace, 1);
    if (rate == 0) return std::nullopt;
    return Sample{rate * std::exp(noise_ * normal_(random_)),
                  1000 * product(watts, choice) + warming * seconds_on[choice]};
  }

  Factors rates;
  Factors promises;
  Factors watts;
  double screening_bias = 0;
  double first_trials_pace = 1;
  double warming = 0;  ///< watts for each second that a choice has run
  double left;
  std::map<Choice, double> seconds_on;

 private:
  double noise_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
};

std::vector<Standing> standings_of(Simulation& simulation, const Objective& objective = {}) {
  Search search(simulation, objective);
  search.run();
  return search.standings();
}

Factors landscape() {
  return {{1, 0.8, 1.06}, {1, 1.04, 0.97, 0.9, 0.99}, {1, 0.95, 1}, {1, 1.02}, {1, 0.99, 0.98}};
}

TEST_CASE("the search combines the gains of several axes, and spends least on the losers") {
  Simulation simulation(landscape(), 600);
  const std::vector<Standing> standings = standings_of(simulation);
  CHECK(standings.front().choice == Choice{2, 1, 0, 1, 0});
  CHECK(standings.front().gflops == Approx(100 * 1.06 * 1.04 * 1.02));
  for (const Standing& standing : standings)
    CHECK(standing.gflops == Approx(100 * product(landscape(), standing.choice)));
  CHECK(std::is_sorted(standings.begin() + 1, standings.end(),
                       [](auto& a, auto& b) { return a.gflops > b.gflops + 1e-9; }));
  CHECK(simulation.seconds_on[{1, 0, 0, 0, 0}] < simulation.seconds_on[{2, 0, 0, 0, 0}] / 2);
}

TEST_CASE("no budget is overdrawn, and none leads to a worse choice without noise") {
  for (int budget = 0; budget < 400; budget += 1 + budget / 10) {
    Simulation simulation(landscape(), budget);
    const Standing first = standings_of(simulation).front();
    INFO(budget);
    CHECK(simulation.left >= 0);
    CHECK(product(landscape(), first.choice) >= (budget > 30 ? 1.06 : 1));
    CHECK((first.trials > 0) == (budget > 1));
  }
}

TEST_CASE("a gain that may be peculiar to short trials must show in longer ones") {
  const int budget = GENERATE(8, 100);
  Simulation simulation({{1, 1.03}}, budget);
  simulation.screening_bias = 0.04;
  CHECK(standings_of(simulation).front().choice == Choice{budget == 8 ? 0 : 1});
}

TEST_CASE("a short budget goes to untried settings, not to the leader or to a loser") {
  Simulation simulation({{1, 0.99}, {1, 0.99}, {1, 0.99}, {1, 1.015}}, 12);
  CHECK(standings_of(simulation).front().choice == Choice{0, 0, 0, 1});
}

TEST_CASE("one disturbed trial neither flatters a loser nor hides a gain") {
  Simulation simulation({{1, 0.99}, {1, 0.99}, {1, 1.015}}, 40);
  simulation.first_trials_pace = 0.88;
  const std::vector<Standing> standings = standings_of(simulation);
  CHECK(standings.front().choice == Choice{0, 0, 1});
  for (const Standing& standing : standings)
    CHECK(standing.gflops == Approx(100 * product(simulation.rates, standing.choice)));
}

TEST_CASE("an ample budget is not used up for its own sake") {
  Simulation simulation(landscape(), 1e6, 0.01);
  standings_of(simulation);
  CHECK(simulation.left > 1e6 - 1e4);
}

TEST_CASE("noise neither hides a real gain nor unseats a leader that is best") {
  constexpr int kSeeds = 100;
  int near_best = 0;
  int unseated = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Simulation hilly(landscape(), 600, 0.01, seed);
    near_best += product(landscape(), standings_of(hilly).front().choice) > 1.1 ? 1 : 0;
    Simulation flat(Factors(6, {1, 0.99, 0.98}), 100, 0.03, seed);
    unseated += standings_of(flat).front().choice != Choice(6) ? 1 : 0;
  }
  CHECK(near_best >= 90);
  CHECK(unseated <= 15);
}

TEST_CASE("what the model rules out is listed but never timed, and what fails is dropped") {
  Simulation simulation({{1, 2, 2, 0, 1.1}}, 1000);
  simulation.promises = {{1, 0.5, 0, 1, 0.95}};
  const std::vector<Standing> standings = standings_of(simulation);
  REQUIRE(standings.size() == 3);
  CHECK(standings.front().choice == Choice{4});
  CHECK(standings.back().choice == Choice{1});
  CHECK(standings.back().trials == 0);
  CHECK_FALSE(simulation.seconds_on.contains({1}));
  CHECK_FALSE(simulation.seconds_on.contains({2}));
}

TEST_CASE("power changes the choice") {
  Simulation simulation({{1, 0.95, 0.7}, {1, 0.9, 1.05}}, 2000);
  simulation.watts = {{1, 0.8, 0.65}, {1, 0.85, 1.2}};
  SECTION("efficiency") {
    const Standing first = standings_of(simulation, {.efficiency = true}).front();
    CHECK(first.choice == Choice{1, 1});
    CHECK(first.watts.value() == Approx(680));
  }
  SECTION("a limit that one change meets") {
    CHECK(standings_of(simulation, {.max_watts = 970}).front().choice == Choice{1, 2});
  }
  SECTION("a limit that takes two") {
    CHECK(standings_of(simulation, {.max_watts = 600}).front().choice == Choice{2, 1});
  }
  SECTION("a limit that nothing meets") {
    CHECK(standings_of(simulation, {.max_watts = 500}).front().over_limit);
  }
}

TEST_CASE("a leader that warms past the limit gives way to a setting within it") {
  for (int budget = 10; budget < 400; budget += 10) {
    Simulation simulation({{1, 1.01, 0.8}}, budget);
    simulation.watts = {{1, 1, 0.8}};
    simulation.warming = 2;
    const std::vector<Standing> standings = standings_of(simulation, {.max_watts = 1020});
    INFO(budget);
    CHECK_FALSE(standings.front().over_limit);
  }
}

}  // namespace
}  // namespace tandem::tuning
