#include "campaign/reporter.hpp"

#include <fmt/core.h>

#include <utility>

#include "campaign/header.hpp"
#include "campaign/power.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "formats/results_file.hpp"

namespace tandem {
namespace {

// A node that crashes loses what is in its cache, but a disk takes milliseconds to answer.
constexpr double kSecondsWorthASync = 5;

}  // namespace

Reporter::Reporter(OutputFile log, std::optional<OutputFile> results, std::optional<OutputFile> terminal)
    : log_(std::move(log)), results_(std::move(results)), terminal_(std::move(terminal)) {}

void Reporter::begin_run(const Provenance& provenance, const Sweep& sweep,
                         const std::optional<EarlierTests>& earlier) {
  tests_ = sweep.size();
  checks_ = sweep.checks();
  inventory_ = provenance.ranks;
  ranking_ = earlier ? earlier->ranking : Ranking(sweep);
  std::string text = run_header(provenance, sweep);
  if (results_) text += labelled_line("Results", results_->name());
  if (earlier) {
    const Tally& tally = earlier->tally;
    finished_ = tally.total();
    text += labelled_line("Resumed",
                          fmt::format("after {} of {}, of which {} failed and {} did not run", finished_,
                                      show_count(tests_, "test"), tally.failed, tally.skipped));
    if (earlier->ended) results_.reset();
  }
  if (results_) results_->write(earlier ? resumed_record(provenance, sweep) : run_record(provenance, sweep));
  log_.write(text + parameter_echo(sweep));
}

void Reporter::begin_test(Index index, const Problem& problem) {
  progress_.emplace(terminal_ ? ProgressStyle::Bar : ProgressStyle::Lines, title(index), problem.n);
}

void Reporter::advance(double fraction, double seconds) {
  fraction_ = fraction;
  (terminal_ ? *terminal_ : log_).write(progress_->advance(fraction, seconds));
}

void Reporter::end_test(const TestRecord& test) {
  ++finished_;
  fraction_ = 0;
  if (terminal_) terminal_->write(progress_->finish());
  if (results_) results_->write(test_record(test));
  if (results_ && test.result && test.result->seconds > kSecondsWorthASync) results_->sync();

  std::string text;
  // With the check off, no verdict would stand under the row of a failed test, and scripts would take its
  // rate.
  if (test.result && (checks_ || test.verdict != Verdict::Failed)) {
    if (header_due_) text = result_header();
    header_due_ = checks_;
    text += result_block(test.problem, *test.result, test.verdict);
  }
  text += added_line(remarks(test));
  for (const auto& lines : {faults(test), describe_telemetry(test, inventory_)}) {
    for (const std::string& line : lines) text += added_line(fmt::format("{}: {}", title(test.index), line));
  }
  text += ranking_->add({test.verdict, test.result ? test.result->gflops : 0, test.gflops_per_watt()});
  log_.write(text);
}

void Reporter::end_run(const Tally& tally) {
  if (results_) {
    results_->write(end_record(tally, std::chrono::system_clock::now()));
    results_->close();
  }
  log_.write(ranking_->table() + summary(tally, checks_));
  log_.close();
}

void Reporter::interrupt(std::string_view signal) {
  if (results_) {
    results_->write(interrupted_record(signal, finished_, fraction_, std::chrono::system_clock::now()));
    results_->close();
  }
  if (terminal_ && progress_) terminal_->write(progress_->finish());
  std::string text =
      fmt::format("Stopped by {} with {} of {} finished", signal, finished_, show_count(tests_, "test"));
  if (finished_ < tests_) text += fmt::format(" and {:.1f}% of the next", 100 * fraction_);
  if (results_ && results_->is_claimed())
    text += fmt::format("; to go on, add --resume {}", results_->name());
  log_.write(added_line(text));
  log_.close();
}

std::string Reporter::title(Index index) const { return fmt::format("Test {} of {}", index + 1, tests_); }

std::string Reporter::remarks(const TestRecord& test) const {
  const Problem& problem = test.problem;
  if (!test.reason.empty()) {
    return fmt::format("{} (N = {}, NB = {}, {} x {}) {}: {}", title(test.index), problem.n, problem.nb,
                       problem.grid.p, problem.grid.q,
                       test.verdict == Verdict::Skipped ? "skipped" : "failed", test.reason);
  }
  const Result& result = *test.result;
  std::string text = fmt::format("{}: update depth {}", title(test.index), result.update_depth);
  if (inventory_.front().has_gpu())
    text += fmt::format(", CPU's share of the flops {:.1f}%", 100 * result.cpu_share);
  if (result.streamed) text += ", streamed from host memory";
  return text;
}

std::vector<std::string> Reporter::faults(const TestRecord& test) const {
  // A wrong value spreads, so the later faults are mostly the first one's echo.
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> lines;
  if (!test.result) return lines;
  for (const Fault& fault : test.result->faults) {
    if (lines.size() == kMostNamed) break;
    const RankInfo& rank = inventory_.at(fault.rank);
    lines.push_back(
        fmt::format("corruption {} on rank {} of {}, {}, while columns {} to {} were eliminated: {:.1e} "
                    "times the rounding bound",
                    lines.empty() ? "first" : "then", fault.rank, rank.host,
                    fault.on_gpu ? "GPU " + rank.gpu.pci_id : "CPU", fault.first_column + 1, fault.end_column,
                    fault.error));
  }
  return lines;
}

}  // namespace tandem
