// What a report needs of some results files.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "acceptance/assessment.hpp"
#include "formats/provenance.hpp"
#include "formats/test_record.hpp"

namespace tandem::report {

using Time = std::chrono::system_clock::time_point;
using Measured = std::optional<double>;

struct Parameter {
  const char* key;
  const char* title;
};

inline constexpr std::array<Parameter, 13> kParameters{{{"n", "N"},
                                                        {"nb", "NB"},
                                                        {"p", "P"},
                                                        {"q", "Q"},
                                                        {"pmap", "PMAP"},
                                                        {"pfact", "PFACT"},
                                                        {"nbmin", "NBMIN"},
                                                        {"ndiv", "NDIV"},
                                                        {"rfact", "RFACT"},
                                                        {"bcast", "BCAST"},
                                                        {"depth", "DEPTH"},
                                                        {"swap", "SWAP"},
                                                        {"swap_threshold", "Swap threshold"}}};

/// The value of each of kParameters, as the file spells it. The first four are numbers.
struct Setting {
  std::array<std::string, kParameters.size()> values;
  int moduli = 0;  ///< 0 for native FP64

  [[nodiscard]] bool is_emulated() const { return moduli > 0; }
  [[nodiscard]] const std::string& n() const { return values[0]; }
  [[nodiscard]] const std::string& nb() const { return values[1]; }
  [[nodiscard]] std::string grid() const { return values[2] + " × " + values[3]; }
  [[nodiscard]] const std::string& swap() const { return values[11]; }

  friend auto operator<=>(const Setting&, const Setting&) = default;
};

struct Test {
  Index index = 0;
  Verdict verdict = Verdict::Skipped;
  std::string reason;
  std::string variant;
  Setting setting;

  // The rest is empty for a test that was skipped.
  std::optional<Time> start;
  Measured seconds;
  Measured gflops;
  Measured residual;
  Measured cpu_share;  ///< on GPUs only
  double emulated_share = 0;
  Measured joules;
  Measured gflops_per_watt;
  Power power;
  acceptance::Sensors sensors;  ///< the worst of all ranks

  /// Whether its rate may be quoted.
  [[nodiscard]] bool counts() const { return verdict == Verdict::Passed || verdict == Verdict::Unchecked; }
};

/// What is kept of one test only, since it is large.
struct CloseUp {
  Test test;
  Measured threshold;
  std::vector<std::pair<std::string, double>> phase_seconds;
  std::vector<StepBalance> balance;
  std::vector<RankTelemetry> series;
  std::map<std::string, double> busy_seconds;  ///< of each host's busiest rank
};

/// What `xhpl tune` expects of a setting. It is never a result.
struct Estimate {
  Setting setting;
  std::string change;
  std::string basis;
  Index trials = 0;
  Measured gflops;
  Measured watts;
  bool over_limit = false;
};

struct Tuning {
  std::string objective;
  Measured max_watts;
  double budget_seconds = 0;
  double seconds = 0;
  Measured noise;
  Index untried = 0;
  std::string hpl_dat;
  std::string options;
  std::vector<Estimate> ranking;
};

/// One start of xhpl.
struct Launch {
  Provenance provenance;  ///< without its `transport`
  std::string transport;
  std::map<int, acceptance::Sensors> sensors;  ///< by rank: the worst of all tests, and the sum of errors
};

struct Run {
  std::string file;
  std::string mode;
  int moduli = 0;
  std::vector<Launch> launches;  ///< more than one if it was resumed
  Time last_seen;
  std::optional<Index> planned_tests;  ///< of a plain run
  Measured threshold;
  std::vector<Test> tests;  ///< of an acceptance run, only the whole system's before the burn-in
  Tally tally;              ///< of all its tests
  Index trials = 0;
  Index failed_trials = 0;
  std::optional<Tuning> tuning;
  bool ended = false;
  std::string signal;  ///< that stopped it

  [[nodiscard]] bool is_acceptance() const { return mode == "accept"; }
  [[nodiscard]] bool is_tuning() const { return mode == "tune"; }
  [[nodiscard]] const Provenance& provenance() const { return launches.front().provenance; }
  [[nodiscard]] bool is_complete() const { return ended && tally.total() >= planned_tests.value_or(0); }
};

struct Results {
  std::vector<std::string> files;
  std::vector<Run> runs;
  std::optional<CloseUp> best;  ///< the fastest native test that counts
  std::optional<CloseUp> best_emulated;
  std::vector<std::string> losses;  ///< sentences on files that are empty or end in a torn line

  // For acceptance runs, which are never mixed with others.
  std::optional<acceptance::Assessment> assessment;
  acceptance::Criteria criteria;
  std::vector<acceptance::Opening> openings;

  [[nodiscard]] bool has_emulation() const {
    return std::ranges::any_of(runs, [](const Run& run) { return run.moduli > 0; });
  }
};

/// The files that `paths` name, each once. A folder stands for the .jsonl files in it. Throws InputError.
std::vector<std::string> list_files(const std::vector<std::string>& paths);

/// Throws InputError, as read_results does, and if there is no run or acceptance runs are mixed with others.
Results load_results(const std::vector<std::string>& files);

}  // namespace tandem::report
