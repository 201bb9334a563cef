#include "tuning/slices.hpp"

#include <algorithm>

#include "formats/hpl_dat.hpp"
#include "formats/text_checks.hpp"
#include "model/prediction.hpp"
#include "support/catch.hpp"
#include "tuning/outcome.hpp"
#include "tuning/targets.hpp"

namespace tandem::tuning {
namespace {

using Names = std::vector<std::string>;

constexpr Index kOrder = 60'000;

/// A machine that is a third slower than its model, and less so with DEPTH 2. Each thread draws 20 W.
class MadeUpStage final : public Stage {
 public:
  MadeUpStage(const Target& target, double budget) : left(budget), target_(target) {}

  [[nodiscard]] double seconds_of(const Setting& setting, std::optional<Index> stop_at_column = {}) const {
    const double pace =
        (setting.problem.algorithm.lookahead == 2 ? 1.4 : 1.5) * 4 / setting.crew.threads.value_or(4);
    return pace / speed * model::predict(setting.problem, {}, target_.figures, stop_at_column).seconds();
  }

  void staff(const Crew& crew) override { crew_ = crew; }
  std::optional<Timing> solve(const Setting& setting, std::optional<Index> stop_at_column) override {
    const double seconds = seconds_of(setting, stop_at_column);
    left -= seconds + 1e-9 * static_cast<double>(setting.problem.n * setting.problem.n);
    return Timing{seconds,
                  meters && seconds >= 2 ? std::optional(20.0 * crew_.threads.value_or(4)) : std::nullopt};
  }
  [[nodiscard]] double seconds_left() const override { return left; }

  double left;
  bool meters = true;
  double speed = 1;

 private:
  const Target& target_;
  Crew crew_;
};

struct Tuner {
  explicit Tuner(double budget, const Objective& wanted = {}, Index n = kOrder)
      : objective(wanted),
        space(target, make_plan(target, {.n = n}).problem, {}, {.threads = 4}, objective),
        stage(target, budget),
        trials(target, space, stage, objective, 2) {}

  Outcome tune() {
    Search search(trials, objective);
    search.run();
    return {.objective = objective, .ranking = ranking_of(search, space, trials)};
  }

  Objective objective;
  Target target = cluster_target(1, 2, 0);
  Space space;
  MadeUpStage stage;
  SlicedTrials trials;
};

Names searched(const Target& target, const Wishes& wishes = {}, const Staffing& staffing = {4},
               const Objective& objective = {}) {
  return Space(target, make_plan(target, wishes).problem, wishes, staffing, objective).searched();
}

TEST_CASE("only what has an effect on the machine is searched") {
  CHECK(searched(cluster_target(1, 1, 1)) == Names{"DEPTH", "RFACT", "NDIV"});
  CHECK(searched(cluster_target(1, 1, 0)) == Names{"NB", "DEPTH", "RFACT", "NBMIN", "PFACT", "NDIV"});
  CHECK(searched(cluster_target(2, 4, 4), {}, {4, 8}) ==
        Names{"grid", "NB", "threads", "PMAP", "DEPTH", "BCAST", "SWAP", "RFACT", "PFACT", "NDIV"});
  CHECK(searched(cluster_target(1, 4, 4), {.nb = 512, .p = 1}, {4, 8, true}) ==
        Names{"DEPTH", "BCAST", "RFACT", "NDIV"});
  CHECK(searched(cluster_target(1, 1, 1), {}, {4}, {.efficiency = true}) ==
        Names{"CPU share", "threads", "DEPTH", "RFACT", "NDIV"});
}

TEST_CASE("a broadcast is not varied on a grid of one column") {
  const Target target = cluster_target(1, 2, 0);
  const Space space(target, {kOrder, 256, {1, 2}}, {}, {}, {});
  const Names names = space.searched();
  Choice choice(names.size());
  choice[std::ranges::find(names, "BCAST") - names.begin()] = 1;
  CHECK(space.is_distinct(choice));
  choice[0] = 1;
  CHECK(space.describe(choice) == "grid 2x1, BCAST 6");
  CHECK_FALSE(space.is_distinct(choice));
}

TEST_CASE("each level estimates the whole run, and costs more than the one before") {
  Tuner tuner(1e6);
  const Choice plan(tuner.space.sizes().size());
  const double whole = tuner.stage.seconds_of(tuner.space.setting(plan));
  double cost = 0;
  for (int level = 0; level <= tuner.trials.top_level(); ++level) {
    tuner.trials.run(plan, level);  // may include a warm-up
    const double left = tuner.stage.left;
    CHECK(tuner.trials.run(plan, level).value().gflops == Approx(1e-9 * credited_flops(kOrder) / whole));
    CHECK(tuner.trials.cost(plan, level) == Approx(left - tuner.stage.left).epsilon(0.05));
    CHECK(tuner.trials.cost(plan, level) > cost);
    cost = tuner.trials.cost(plan, level);
    CHECK(tuner.trials.is_whole(level) == (level == tuner.trials.top_level()));
  }
  CHECK(tuner.trials.cost(plan, 0) < whole / 30);
}

TEST_CASE("slices find what the model cannot see, in less time than one run") {
  Tuner tuner(600);
  const Outcome outcome = tuner.tune();
  const Row& first = outcome.ranking.front();
  CHECK(first.setting.problem.algorithm.lookahead == 2);
  CHECK(first.basis == "slices");
  CHECK(tuner.stage.seconds_of(first.setting) > 600);
  CHECK(tuner.stage.left >= 0);
  CHECK(parse_hpl_dat(outcome_dat(outcome), "").sweep.lookaheads == std::vector<Index>{2});
}

TEST_CASE("a limit on power costs threads, or leaves no choice") {
  const Outcome limited = Tuner(5000, {.max_watts = 70}).tune();
  CHECK(limited.has_choice());
  CHECK(limited.ranking.front().setting.options() == "--threads 3");
  CHECK(outcome_dat(limited).contains("--threads 3"));
  CHECK(outcome_table(limited).contains("the plan (over the limit)"));
  CHECK_FALSE(Tuner(5000, {.max_watts = 10}).tune().has_choice());
  CHECK_FALSE(Tuner(0, {.max_watts = 1000}).tune().has_choice());
}

TEST_CASE("only a change to the first panel is suspected of gaining in slices alone") {
  const Tuner tuner(600);
  const Names names = tuner.space.searched();
  const auto bias_of = [&](const std::string& name) {
    const Choice plan(names.size());
    Choice choice = plan;
    choice[std::ranges::find(names, name) - names.begin()] = name == "NB" ? 2 : 1;  // NB 128 keeps the steps
    return tuner.trials.bias(choice, plan, 0);
  };
  CHECK(bias_of("NB") == 0);
  CHECK(bias_of("RFACT") > 0);
  CHECK(bias_of("grid") > 0);
}

TEST_CASE("a machine that outruns its model is still metered, and has its settings raced") {
  Tuner tuner(40, {.max_watts = 70}, 20'000);
  tuner.stage.speed = 10;
  const Outcome outcome = tuner.tune();
  CHECK(outcome.has_choice());
  CHECK(outcome.ranking.front().setting.crew.threads.value() < 4);
  CHECK(tuner.stage.left >= 0);
}

TEST_CASE("power that cannot be metered is refused") {
  CHECK(
      test::input_error_of([] { const Tuner tuner(600, {.efficiency = true}, 1000); }).contains("larger N"));
  Tuner blind(600, {.efficiency = true});
  blind.stage.meters = false;
  CHECK(test::input_error_of([&] { blind.tune(); }).contains("gave no power"));
}

}  // namespace
}  // namespace tandem::tuning
