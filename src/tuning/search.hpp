// The policy of `xhpl tune`: what to time next, for how long, and what to make of it. It knows nothing of
// HPL, clocks or MPI, so ranks that get the same answers from their Trials take the same course.
#pragma once

#include <map>
#include <optional>
#include <vector>

namespace tandem::tuning {

/// The number of a value on each axis of the search. All 0 is where it starts.
using Choice = std::vector<int>;

struct Sample {
  double gflops = 0;
  std::optional<double> watts;
};

/// Levels count from 0. Each takes longer than the one before, and is nearer to the real thing.
class Trials {
 public:
  Trials() = default;
  virtual ~Trials() = default;
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;

  /// How many values each axis has, the weightiest first.
  [[nodiscard]] virtual std::vector<int> axes() const = 0;
  [[nodiscard]] virtual int top_level() const = 0;
  /// The relative gain of `choice` over `leader` that a level may show however often it is repeated, and the
  /// real thing may not.
  [[nodiscard]] virtual double bias(const Choice& choice, const Choice& leader, int level) const = 0;
  /// The model's rate. None for a choice that cannot run, or would only repeat another.
  [[nodiscard]] virtual std::optional<double> promise(const Choice& choice) const = 0;
  /// The seconds that run() is expected to take.
  [[nodiscard]] virtual double cost(const Choice& choice, int level) const = 0;
  [[nodiscard]] virtual double seconds_left() const = 0;
  /// None if it could not be timed.
  virtual std::optional<Sample> run(const Choice& choice, int level) = 0;
};

struct Objective {
  bool efficiency = false;  ///< the rate per watt, in place of the rate
  std::optional<double> max_watts;

  [[nodiscard]] bool needs_power() const { return efficiency || max_watts; }
};

/// Its figures are scaled to the winner's at the highest level, through the rounds that they shared.
struct Standing {
  Choice choice;
  double gflops = 0;
  std::optional<double> watts;
  bool over_limit = false;
  int trials = 0;  ///< 0 if only the model has judged it
  int level = 0;   ///< the highest at which it was timed
};

/// Varies one axis at a time around a leader, and races the variants by successive halving. The changes that
/// gained are then tried together. The lead passes only for a gain that stands out from the noise.
class Search {
 public:
  Search(Trials& trials, const Objective& objective);

  /// Until nothing is left to try, or no time.
  void run();

  /// The leader, then those that were timed, best first, then those that the model ruled out. A leader
  /// that is over the limit follows those within it. It may be called while a trial runs.
  [[nodiscard]] std::vector<Standing> standings() const;
  /// The relative standard deviation of a trial; none until the leader has been timed twice in a round.
  [[nodiscard]] std::optional<double> noise() const;
  /// Choices that were worth a trial and for which there was no time.
  [[nodiscard]] int untried() const;

 private:
  /// Natural logarithms of a rate and a power, or differences of such.
  struct Logs {
    double rate = 0;
    double power = 0;
  };

  struct Entry {
    Logs gain;  ///< the weighted mean of its rounds, over the leader
    double weights = 0;
    double squared_weights = 0;
    int rounds = 0;
    int trials = 0;
    int level = 0;
    std::optional<double> most_watts;
    bool failed = false;
  };

  struct Trial {
    Choice choice;
    int level = 0;
    Logs logs;
  };

  using Field = std::vector<Choice>;

  [[nodiscard]] Field neighbours(bool ruled_out) const;
  [[nodiscard]] Field combinations() const;
  void race(Field field, double seconds);
  [[nodiscard]] Field affordable(const Field& field, double seconds) const;
  [[nodiscard]] bool has_just_timed_leader(int level) const;
  [[nodiscard]] double opening_cost(int level) const;
  [[nodiscard]] double round_cost(const Field& field, int level) const;
  /// Returns those that were timed.
  Field play_round(const Field& field, int level);
  std::optional<Logs> time(const Choice& choice, int level);
  [[nodiscard]] Field survivors(const Field& ranked, int level) const;
  void promote(const Choice& choice);

  [[nodiscard]] double merit(const Logs& logs) const;
  [[nodiscard]] double merit_of(const Choice& choice) const { return merit(entries_.at(choice).gain); }
  [[nodiscard]] bool is_over_limit(const Choice& choice) const;
  [[nodiscard]] bool is_better(const Choice& first, const Choice& second) const;
  [[nodiscard]] double doubt_of(const Choice& choice) const;
  [[nodiscard]] bool beats_leader(const Choice& choice) const;

  Trials& trials_;
  Objective objective_;
  std::vector<int> axes_;
  Choice leader_;
  std::map<Choice, Entry> entries_;  // all that were timed, and the leader
  std::optional<Logs> leader_logs_;  // in its round at the highest level
  int leader_level_ = 0;
  std::optional<Trial> latest_;
  std::vector<double> variances_;  // of a trial, as each round showed it
};

}  // namespace tandem::tuning
