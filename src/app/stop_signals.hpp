// SIGTERM and SIGINT, put off until the program has said how far it got.
#pragma once

#include <array>
#include <csignal>
#include <functional>
#include <string_view>

namespace tandem {

/// Catches the two signals while it lives. One at a time.
class StopSignals {
 public:
  /// `last_words` gets the signal's name.
  explicit StopSignals(std::function<void(std::string_view)> last_words);
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  /// If a signal has come, speaks and then dies of it.
  void obey() const;

  /// Speaks of an end that no signal brought. The caller must then end the process, or SIGALRM will.
  void speak(std::string_view cause) const;

 private:
  std::function<void(std::string_view)> last_words_;
  std::array<struct sigaction, 2> earlier_{};
};

}  // namespace tandem
