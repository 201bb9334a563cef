#include "app/stop_signals.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace tandem {
namespace {

constexpr std::array kSignals{SIGTERM, SIGINT};
// A process that is stuck in a call never gets to look at the flag. SIGALRM then ends it.
constexpr unsigned kSecondsToObey = 10;

std::atomic<int> caught = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void note(int signal) {
  if (caught.exchange(signal) == 0) alarm(kSecondsToObey);
}

void set_action(int signal, const struct sigaction* action, struct sigaction* earlier) {
  if (sigaction(signal, action, earlier) != 0)
    throw std::system_error(errno, std::generic_category(), "sigaction");
}

}  // namespace

StopSignals::StopSignals(std::function<void(std::string_view)> last_words)
    : last_words_(std::move(last_words)) {
  struct sigaction action{};
  action.sa_handler = note;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    set_action(kSignals.at(i), nullptr, &earlier_.at(i));
    // A shell has its background jobs ignore SIGINT.
    if (earlier_.at(i).sa_handler != SIG_IGN) set_action(kSignals.at(i), &action, nullptr);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals.at(i), &earlier_.at(i), nullptr);
}

void StopSignals::speak(std::string_view cause) const {
  alarm(kSecondsToObey);
  last_words_(cause);
}

void StopSignals::obey() const {
  const int signal = caught;
  if (signal == 0) return;
  last_words_(signal == SIGINT ? "SIGINT" : "SIGTERM");
  if (std::signal(signal, SIG_DFL) != SIG_ERR) static_cast<void>(std::raise(signal));
  std::_Exit(128 +
             signal);  // as a shell reports it; the first process of a container outlives its own signal
}

}  // namespace tandem
