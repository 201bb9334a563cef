#include "acceptance/stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acceptance/network.hpp"
#include "acceptance/results.hpp"
#include "acceptance/trial.hpp"
#include "engine/event.hpp"
#include "solver/quiet_seconds.hpp"

namespace tandem::acceptance {
namespace {

template <class Value>
void append(std::vector<Value>& all, std::vector<Value>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

class Stages {
 public:
  explicit Stages(const Campaign& campaign)
      : campaign_(campaign), ranks_(campaign.crew.ranks), scribe_(campaign.scribe) {}

  /// Whether the next stage can follow.
  bool run(Stage stage) {
    stage_ = stage;
    if (scribe_ != nullptr) scribe_->begin_stage(stage);
    wait_for_others();
    const Problems& problems = campaign_.problems;
    if (stage == Stage::Gpu) {
      run_gpus();
    } else if (stage == Stage::Node) {
      solve(ranks_.node(), campaign_.session, problems.node);
    } else if (stage == Stage::Network) {
      run_network();
    } else {
      solve(ranks_, campaign_.session, problems.system);
    }
    if (scribe_ != nullptr) scribe_->end_stage();
    return !any(broken_);
  }

 private:
  void run_gpus() {
    const std::vector<RankInfo>& inventory = campaign_.provenance.ranks;
    const Communicator alone = ranks_.split(ranks_.rank(), 0);
    if (!first_on_gpu(inventory)[ranks_.rank()]) {
      repeat([] { return Round{}; });
      return;
    }
    SessionOptions options = campaign_.session;
    options.limits.caps.host = MemoryBudget(inventory, options.limits).fair_share(ranks_.rank()).host;
    options.limits.cpu_share = 0;  // or the cores would make up for a slow GPU
    solve(alone, options, campaign_.problems.gpu);
  }

  void run_network() {
    const std::vector<int> nodes = number_nodes(campaign_.provenance.ranks);
    start_ = now();
    for (const int turn : turns_for(std::ranges::max(nodes) + 1)) {
      Round own;
      if (const auto link = measure_link(campaign_.crew, nodes, turn)) own.links.push_back(*link);
      hand_in(own, false);
    }
  }

  void solve(const Communicator& part, const SessionOptions& options, const Problem& problem) {
    Scribe* const scribe = stage_ >= Stage::System ? scribe_ : nullptr;
    const auto on_progress = [&](double fraction, double seconds) {
      if (scribe != nullptr) scribe->advance(fraction, seconds);
    };
    campaign_.with_session(part, options, [&](Session& session) {
      Trial trial(session, campaign_.crew.launch_rank, campaign_.provenance, problem,
                  campaign_.problems.threshold);
      repeat([&] {
        if (stage_ == Stage::Gpu) return solve_on_own_gpu(trial, problem);
        if (scribe != nullptr) scribe->begin_test(problem);
        const TestRecord test = trial.run(tests_, on_progress);
        if (stage_ >= Stage::System) ++tests_;
        if (scribe != nullptr) scribe->end_test(test);
        return trial.account_of(test);
      });
    });
  }

  // An uncorrected error usually ends in a failed CUDA call. No other rank waits for this one, so the
  // failure can go on record, with the GPU's name, where in any other stage it has to abort the job.
  Round solve_on_own_gpu(Trial& trial, const Problem& problem) {
    if (broken_) return {};
    try {
      return trial.account_of(trial.run(0, {}));
    } catch (const std::runtime_error& failure) {
      broken_ = true;
      return trial.account_of({0, problem, Verdict::Failed, failure.what()});
    }
  }

  // It stops early if nothing could be solved, which the verdict then shows.
  void repeat(const std::function<Round()>& work) {
    const Settings& settings = campaign_.settings;
    wait_for_others();
    ranks_.barrier();
    start_ = now();
    const auto within = [&](double seconds) { return any(now() - start_ < seconds); };
    const auto round = [&](bool soak) {
      const Round own = work();
      hand_in(own, soak);
      return any(!own.solves.empty() && own.solves.front().verdict != Verdict::Skipped);
    };
    while (stage_ == Stage::Gpu && within(settings.soak_seconds)) {
      if (!round(true)) return;
    }
    for (Index done = 1; round(false); ++done) {
      if (stage_ == Stage::BurnIn ? !within(settings.burn_in_seconds) : done == settings.repeats_of(stage_))
        return;
    }
  }

  void hand_in(const Round& own, bool soak) {
    wait_for_others();
    const bool has_news = !own.solves.empty() || !own.links.empty();
    const std::vector<std::string> lines = ranks_.gather(has_news ? line_of(own) : "", 0);
    if (scribe_ == nullptr) return;
    Round all{.stage = stage_, .soak = soak, .seconds = now() - start_};
    for (const std::string& line : lines) {
      if (line.empty()) continue;
      Round part = round_of(line);
      append(all.solves, part.solves);
      append(all.gpus, part.gpus);
      append(all.links, part.links);
    }
    if (stage_ == Stage::Network || !all.solves.empty()) scribe_->add(all);
  }

  // A rank that has finished, or sits out, must allow as much time as the one that it waits for may need.
  void wait_for_others() const {
    ranks_.enter_phase(fmt::format("the {} stage", name_of(stage_)), campaign_.quiet_seconds);
  }

  [[nodiscard]] bool any(bool holds) const { return ranks_.reduce(holds ? 1 : 0, Reduction::Max) != 0; }

  const Campaign& campaign_;
  const Communicator& ranks_;
  Scribe* scribe_;
  Stage stage_ = Stage::Gpu;
  double start_ = 0;
  bool broken_ = false;  // this rank's GPU
  Index tests_ = 0;      // of the whole system
};

}  // namespace

double longest_silence(const Problems& problems, const RankInfo& own) {
  double longest = 0;
  for (const Problem& problem : {problems.gpu, problems.node, problems.system})
    longest = std::max(longest, quiet_seconds(problem, Tuning::of(own.has_gpu()), own.gpu_gflops).setup);
  return longest;
}

void run_stages(const Campaign& campaign, const std::vector<Stage>& stages) {
  Stages runner(campaign);
  for (const Stage stage : stages) {
    if (!runner.run(stage)) return;
  }
}

}  // namespace tandem::acceptance
