// What `xhpl tune` varies on a given machine.
#pragma once

#include "tuning/planner.hpp"
#include "tuning/search.hpp"

namespace tandem::tuning {

/// A rank's compute threads, where they differ from the launch's.
struct Crew {
  std::optional<int> threads;
  std::optional<int> threads_per_core;

  friend bool operator==(const Crew&, const Crew&) = default;
};

struct Setting {
  Problem problem;
  Crew crew;
  std::optional<double> cpu_share;

  /// What a run needs on its command line, besides the HPL.dat.
  [[nodiscard]] std::string options() const;
};

/// The threads that a rank has, and could have.
struct Staffing {
  int threads = 1;
  int most_threads_per_core = 1;
  bool is_fixed = false;  ///< by the user
};

class Space {
 public:
  /// Around `plan`. What `wishes` or the target fix is not varied.
  Space(const Target& target, const Problem& plan, const Wishes& wishes, const Staffing& staffing,
        const Objective& objective);

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] std::vector<int> sizes() const;
  [[nodiscard]] Setting setting(const Choice& choice) const;
  /// False if it changes something that has no effect on its grid.
  [[nodiscard]] bool is_distinct(const Choice& choice) const;
  /// "NB 192, DEPTH 0"
  [[nodiscard]] std::string describe(const Choice& choice) const;

  [[nodiscard]] std::vector<std::string> searched() const;
  [[nodiscard]] const std::vector<std::string>& skipped() const { return skipped_; }

 private:
  struct Change {
    std::string value;
    std::function<void(Setting&)> apply;
    std::function<bool(const Grid&)> has_effect = [](const Grid&) { return true; };
  };

  struct Dimension {
    std::string name;
    std::vector<Change> changes;  // from a choice of 1
  };

  void add(const std::string& name, std::vector<Change> changes);
  void add_algorithm(const std::vector<Grid>& grids, bool on_gpu);
  void add_cores(const Target& target, const Staffing& staffing, const Objective& objective);
  template <class Visit>
  void for_each_change(const Choice& choice, Visit visit) const;

  Setting start_;
  int threads_;  // of the launch
  std::vector<Dimension> dimensions_;
  std::vector<std::string> skipped_;
};

}  // namespace tandem::tuning
