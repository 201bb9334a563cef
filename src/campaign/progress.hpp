// Says how far a long test has come.
#pragma once

#include <string>

#include "tandem/problem.hpp"

namespace tandem {

enum class ProgressStyle { Bar, Lines };

/// Whether a person is watching standard output.
bool standard_output_is_terminal();

/// Decides when to speak and what to say during one test; the caller does the writing.
class Progress {
 public:
  /// `title` names the test, and `n` is its order.
  Progress(ProgressStyle style, std::string title, Index n);

  /// The text to write now that `fraction` of the flops is done. It is empty most of the time.
  std::string advance(double fraction, double seconds);

  /// The text that wipes the bar, if one was drawn.
  [[nodiscard]] std::string finish() const;

 private:
  ProgressStyle style_;
  std::string title_;
  double flops_;
  double next_seconds_;
  bool bar_drawn_ = false;
};

}  // namespace tandem
