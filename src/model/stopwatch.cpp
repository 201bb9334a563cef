#include "model/stopwatch.hpp"

#include <array>
#include <cmath>

#include "model/units.hpp"

namespace tandem::model {
namespace {

constexpr std::size_t kTrials = 3;
using Trials = std::array<double, kTrials>;

double median(Trials trials) {
  std::ranges::sort(trials);
  return trials[kTrials / 2];
}

Index repeats_per_trial(double duration, double seconds_each) {
  return std::max<Index>(1, std::llround(duration / kTrials / std::max(seconds_each, kMicro)));
}

}  // namespace

Stopwatch::Stopwatch(Scheduler& scheduler, Engine& engine)
    : scheduler_(scheduler),
      urgent_(engine.make_queue(Priority::Panel)),
      bulk_(engine.make_queue(Priority::Bulk)) {}

double Stopwatch::time_of(const Work& work, Index repeats) const {
  const Event begin = urgent_->stamp();
  for (Index i = 0; i < repeats; ++i) work(*urgent_);
  const Event end = urgent_->stamp();
  urgent_->finish();
  return (end.time() - begin.time()) / real(repeats);
}

double Stopwatch::alone(const Work& work, double duration) const {
  const double first = time_of(work, 1);  // may have to load kernels
  const Index repeats = repeats_per_trial(duration, std::min(first, time_of(work, 1)));
  Trials seconds{};
  for (double& trial : seconds) trial = time_of(work, repeats);
  return median(seconds);
}

double Stopwatch::keep_updating(const Work& update, const std::function<bool(Index)>& goes_on) const {
  const Event begin = bulk_->stamp();
  Event previous;
  for (Index done = 0; goes_on(done); ++done) {
    update(*bulk_);
    scheduler_.wait(std::exchange(previous, bulk_->record()));  // one ahead, so that the engine never idles
  }
  const Event end = bulk_->stamp();
  bulk_->finish();
  return end.time() - begin.time();
}

Urgent Stopwatch::beside(const Work& work, const Work& update, double duration) const {
  const double by_itself = alone(work, duration);
  const Index repeats = repeats_per_trial(duration, by_itself);
  Trials stretched{};
  Trials taken{};
  for (std::size_t trial = 0; trial < kTrials; ++trial) {
    // One update goes before the clocks start, and so the next is under way when the work begins.
    update(*bulk_);
    urgent_->follow(*bulk_);
    const Event begin = urgent_->stamp();
    for (Index i = 0; i < repeats; ++i) work(*urgent_);
    const Event end = urgent_->stamp();
    Index updates = 0;
    const double disturbed = keep_updating(update, [&](Index done) {
      updates = done;
      return !end.done();
    });
    // The same again without the work, at once: clocks and other loads drift.
    update(*bulk_);
    const double undisturbed = keep_updating(update, [&](Index done) { return done < updates; });
    stretched[trial] = (end.time() - begin.time()) / real(repeats);
    taken[trial] = (disturbed - undisturbed) / real(repeats);
  }
  const double in_company = std::max(by_itself, median(stretched));
  return {by_itself, in_company, std::clamp(median(taken), 0.0, in_company)};
}

}  // namespace tandem::model
