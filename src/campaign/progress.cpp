#include "campaign/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "formats/netlib_text.hpp"
#include "formats/quantities.hpp"

namespace tandem {
namespace {

constexpr double kFirstBarSeconds = 1;
constexpr double kBarInterval = 0.25;
constexpr double kShortestLineInterval = 10;
constexpr double kLongestLineInterval = 300;
constexpr int kBarWidth = 16;
constexpr std::string_view kWipeLine = "\r\033[K";

}  // namespace

bool standard_output_is_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return false;
  if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr) return true;
  // Open MPI gives every rank a pseudo-terminal, so ask where the launcher's own output goes.
  std::error_code unreadable;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/1", getppid()), unreadable);
  const bool is_terminal = target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
  // A wrapper script between the two has the rank's own pseudo-terminal, which proves nothing.
  return is_terminal && target != std::filesystem::read_symlink("/proc/self/fd/1", unreadable);
}

Progress::Progress(ProgressStyle style, std::string title, Index n)
    : style_(style),
      title_(std::move(title)),
      flops_(credited_flops(n)),
      next_seconds_(style == ProgressStyle::Bar ? kFirstBarSeconds : kShortestLineInterval) {}

std::string Progress::advance(double fraction, double seconds) {
  if (seconds < next_seconds_ || fraction <= 0 || fraction >= 1) return "";
  const std::string state =
      fmt::format("{:4.1f}%, {:.1f} GFLOP/s, {} left", 100 * fraction, fraction * flops_ / seconds / 1e9,
                  show_duration(seconds / fraction - seconds));
  if (style_ == ProgressStyle::Lines) {
    next_seconds_ = seconds + std::clamp(seconds / 4, kShortestLineInterval, kLongestLineInterval);
    return added_line(fmt::format("{}: {}", title_, state));
  }
  next_seconds_ = seconds + kBarInterval;
  bar_drawn_ = true;
  const std::string filled(std::lround(fraction * kBarWidth), '#');
  return fmt::format("{}{} [{:.<{}}] {}", kWipeLine, title_, filled, kBarWidth, state);
}

std::string Progress::finish() const { return std::string(bar_drawn_ ? kWipeLine : ""); }

}  // namespace tandem
