#include "campaign/reporter.hpp"

#include <fmt/core.h>

#include <utility>

#include "campaign/header.hpp"
#include "campaign/power.hpp"
#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"
#include "formats/results_file.hpp"

namespace tandem {

Reporter::Reporter(OutputFile log, std::optional<OutputFile> results, std::optional<OutputFile> terminal)
    : log_(std::move(log)), results_(std::move(results)), terminal_(std::move(terminal)) {}

void Reporter::begin_run(const Provenance& provenance, const Sweep& sweep) {
  tests_ = sweep.size();
  checks_ = sweep.checks();
  inventory_ = provenance.ranks;
  if (results_) results_->write(run_record(provenance, sweep));
  log_.write(run_header(provenance, sweep) + parameter_echo(sweep));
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

  std::string text;
  // With the check off, no verdict would stand under the row of a failed test, and scripts would take its
  // rate.
  if (test.result && (checks_ || test.verdict != Verdict::Failed)) {
    if (header_due_) text = result_header();
    header_due_ = checks_;
    text += result_block(test.problem, *test.result, test.verdict);
  }
  text += added_line(remarks(test));
  for (const std::string& line : describe_telemetry(test, inventory_))
    text += added_line(fmt::format("{}: {}", title(test.index), line));
  log_.write(text);
}

void Reporter::end_run(const Tally& tally) {
  if (results_) {
    results_->write(end_record(tally, std::chrono::system_clock::now()));
    results_->close();
  }
  log_.write(summary(tally, checks_));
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

}  // namespace tandem
