#include "machine/meter.hpp"

#include <algorithm>
#include <cmath>

namespace tandem::machine {
namespace {

using Seconds = std::chrono::duration<double>;

// A long test is read less often: the error at its ends stays a small part of it.
constexpr double kShortestInterval = 0.2;
constexpr double kLongestInterval = 1;
constexpr double kIntervalsPerTest = 50;
constexpr double kMostParts = 100;

double steady_seconds() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace

Meter::Meter(const MeterSources& sources, const std::function<void()>& bind_thread) {
  if (sources.gpu) gpu_.emplace(*sources.gpu, sources.nvml);
  if (sources.powercap) {
    cpus_.emplace(*sources.powercap, "package");
    dram_.emplace(*sources.powercap, "dram");
  }
  first_ = samples_.emplace_back(read(true));
  if (!(gpu_ && gpu_->found()) && !first_.cpu_joules && !first_.dram_joules) return;
  thread_ = std::jthread([this, bind_thread](const std::stop_token& stop) {
    try {
      if (bind_thread) bind_thread();
      watch(stop);
    } catch (const std::exception&) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
  });
}

Sample Meter::read(bool with_ecc) {
  // The counters of energy come first, close to the sample's time.
  return {.time = steady_seconds(),
          .cpu_joules = cpus_ ? cpus_->joules() : std::nullopt,
          .dram_joules = dram_ ? dram_->joules() : std::nullopt,
          .gpu = gpu_ ? gpu_->load() : GpuLoad{},
          .ecc = gpu_ && with_ecc ? gpu_->errors() : EccCounts{}};
}

void Meter::record(bool with_ecc) {
  const std::scoped_lock one_reader(reading_);
  const Sample sample = read(with_ecc);
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  add_slowdowns(health_, samples_.back().gpu, sample.gpu, sample.time - samples_.back().time);
  if (with_ecc) set_new_errors(health_, first_.ecc, sample.ecc);
  samples_.push_back(sample);
}

void Meter::watch(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, Seconds(kShortestInterval), [&] { return stop.stop_requested(); })) {
    const double now = steady_seconds();
    const double timed = running_ ? now - started_ : 0;
    if (now - samples_.back().time < std::min(timed / kIntervalsPerTest, kLongestInterval)) continue;
    lock.unlock();
    // Only a test's ends need the counts of errors. A sweep of tiny tests is always near one.
    record(timed < kShortestInterval);
    lock.lock();
  }
}

void Meter::on_clock(bool running) {
  const std::scoped_lock lock(mutex_);
  running_ = running;
  if (!running) return;
  started_ = steady_seconds();
  started_on_calendar_ = std::chrono::system_clock::now();
  // What is kept must reach back to the last count of errors.
  const auto counted = std::find_if(samples_.rbegin(), samples_.rend(),
                                    [](const Sample& sample) { return sample.ecc.uncorrected.has_value(); });
  samples_.erase(samples_.begin(), (counted == samples_.rend() ? samples_.end() : counted.base()) - 1);
}

double Meter::steady_time_of(std::chrono::system_clock::time_point time) const {
  return started_ + std::max(0.0, Seconds(time - started_on_calendar_).count());
}

RankTelemetry Meter::during(std::chrono::system_clock::time_point start, double seconds) {
  record(true);
  const std::optional<double> limit = gpu_ ? gpu_->limit_watts() : std::nullopt;
  const std::scoped_lock lock(mutex_);
  // Ranks leave the starting barrier at different moments, so the slowest one's seconds may reach past now.
  const double begin = steady_time_of(start);
  RankTelemetry rank = summarise(samples_, begin, std::min(begin + seconds, samples_.back().time));
  rank.gpu_limit_watts = limit;
  return rank;
}

std::vector<RankTelemetry> Meter::series(std::chrono::system_clock::time_point start, double seconds) {
  const std::scoped_lock lock(mutex_);
  const double parts = std::min(kMostParts, std::floor(seconds / kShortestMeteredSeconds));
  const auto edge = [&](double part) {
    return std::min(steady_time_of(start) + seconds * part / parts, samples_.back().time);
  };
  std::vector<RankTelemetry> series(static_cast<std::size_t>(parts));
  for (int part = 0; part < parts; ++part) series[part] = summarise(samples_, edge(part), edge(part + 1));
  return series;
}

GpuHealth Meter::health() {
  record(true);
  const std::scoped_lock lock(mutex_);
  return health_;
}

}  // namespace tandem::machine
