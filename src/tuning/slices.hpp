// Estimates a whole run from a few steps of its early, middle and late part.
//
// What is left of a factorisation is a factorisation of a smaller order, so each slice is the start of a
// solve. The model knows how a slice relates to its part of the run, and the slice shows by how much the
// model is off there.
#pragma once

#include "tuning/space.hpp"

namespace tandem::tuning {

struct Timing {
  double seconds = 0;  ///< of the timed part
  std::optional<double> watts;
};

/// What does the solving. Its answers are the same on all ranks.
class Stage {
 public:
  Stage() = default;
  virtual ~Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// Makes the setting's crew the one at work.
  virtual void staff(const Crew& crew) = 0;
  /// A slice, or without `stop_at_column` a whole solve with its check. None if memory ran out.
  virtual std::optional<Timing> solve(const Setting& setting, std::optional<Index> stop_at_column) = 0;
  [[nodiscard]] virtual double seconds_left() const = 0;
};

/// Level 0 screens with the middle and late slices alone. Level 1 adds the early one, each further level
/// doubles them all, and the top one is the whole run. Power is that of the early slice, where it peaks.
class SlicedTrials final : public Trials {
 public:
  /// The first three must outlive it. Throws InputError if the run is too short to meter its power.
  SlicedTrials(const Target& target, const Space& space, Stage& stage, const Objective& objective,
               double shortest_metered_seconds);

  [[nodiscard]] std::vector<int> axes() const override { return space_.sizes(); }
  [[nodiscard]] int top_level() const override { return static_cast<int>(levels_.size()) - 1; }
  [[nodiscard]] double bias(const Choice& choice, const Choice& leader, int level) const override;
  [[nodiscard]] std::optional<double> promise(const Choice& choice) const override;
  [[nodiscard]] double cost(const Choice& choice, int level) const override;
  [[nodiscard]] double seconds_left() const override { return stage_.seconds_left(); }
  /// Throws InputError if the plan itself finds no memory, or power is needed and not metered.
  std::optional<Sample> run(const Choice& choice, int level) override;

  [[nodiscard]] bool is_whole(int level) const { return !levels_.at(level).front().columns; }

  /// Gets each trial that has ended.
  std::function<void(const Choice&, int, const Sample&)> on_trial;

 private:
  struct Slice {
    Index order = 0;
    std::optional<Index> columns;  ///< none for the whole run
    Index stands_from = 0;         ///< for the part of the run in which what is left goes from this order
    Index stands_to = 0;           ///< to this one
  };

  [[nodiscard]] double predict(const Setting& setting, Index order, std::optional<Index> columns = {}) const;
  [[nodiscard]] double predict(const Choice& choice, const Slice& slice) const;
  [[nodiscard]] Index columns_lasting(const Setting& setting, Index order, double seconds) const;
  [[nodiscard]] double overhead(Index order) const;
  [[nodiscard]] bool start_alike(const Setting& first, const Setting& second, Index order) const;
  [[nodiscard]] bool is_cold(const Setting& setting, const Slice& slice) const;
  std::optional<Timing> time(const Setting& setting, Slice& slice);

  const Target& target_;
  const Space& space_;
  Stage& stage_;
  bool needs_power_;
  double shortest_metered_seconds_;
  std::vector<std::vector<Slice>> levels_;

  // Learnt from the trials so far, to keep to the budget.
  std::map<Choice, double> slowness_;  // measured over predicted seconds
  double usual_slowness_ = 1;
  std::map<Index, double> overheads_;  // of a slice, by order: all but the timed part
  double staffing_seconds_;

  Index warm_rows_ = 0;  // the most that a rank has had
};

}  // namespace tandem::tuning
