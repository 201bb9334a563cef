#include "machine/samples.hpp"

#include <algorithm>
#include <cmath>

namespace tandem::machine {
namespace {

constexpr double kLongerThanAClockChange = 0.1;

// Sensors are read a few times a second, so the value at a moment lies between those of two samples.
template <class Read>
std::optional<double> value_at(std::span<const Sample> samples, double time, Read read) {
  const Sample* before = nullptr;
  for (const Sample& sample : samples) {
    const std::optional<double> value = read(sample);
    if (!value) continue;
    if (sample.time == time) return value;
    if (sample.time > time) {
      if (before == nullptr) return std::nullopt;
      return std::lerp(read(*before).value_or(0), *value,
                       (time - before->time) / (sample.time - before->time));
    }
    before = &sample;
  }
  return std::nullopt;
}

template <class Read>
std::optional<double> mean_watts(std::span<const Sample> samples, double begin, double end, Read joules) {
  const auto first = value_at(samples, begin, joules);
  const auto last = value_at(samples, end, joules);
  // A counter that stands still is a virtual machine's, and one that goes back was reset.
  if (!first || !last || *last <= *first) return std::nullopt;
  return (*last - *first) / (end - begin);
}

struct Gauge {
  std::optional<double> mean;
  std::optional<double> lowest;
  std::optional<double> highest;
};

// Of the samples inside the stretch, each weighted by the time since the one before it.
Gauge gauge(std::span<const Sample> samples, double begin, double end,
            std::optional<double> GpuLoad::* field) {
  Gauge gauge;
  double sum = 0;
  double covered = begin;
  for (const Sample& sample : samples) {
    const std::optional<double> value = sample.gpu.*field;
    if (!value || sample.time <= begin || sample.time > end) continue;
    sum += *value * (sample.time - covered);
    covered = sample.time;
    gauge = {sum / (covered - begin), std::min(*value, gauge.lowest.value_or(*value)),
             std::max(*value, gauge.highest.value_or(*value))};
  }
  return gauge;
}

}  // namespace

void add_slowdowns(GpuHealth& health, const GpuLoad& before, const GpuLoad& now, double seconds) {
  if (!now.slowdowns) return;
  const auto add = [&](std::optional<double>& total, bool slowed) {
    total = total.value_or(0) + (slowed ? seconds : 0);
  };
  // The board's flag is also up for a moment whenever the clock changes, so once alone proves nothing.
  const bool lasts = now.slowdowns->hardware && before.slowdowns && before.slowdowns->hardware &&
                     seconds >= kLongerThanAClockChange;
  add(health.thermal_slowdown_seconds, now.slowdowns->thermal);
  add(health.hardware_slowdown_seconds, lasts || now.slowdowns->power_brake);
  add(health.power_cap_seconds, now.slowdowns->power_cap);
}

void set_new_errors(GpuHealth& health, const EccCounts& before, const EccCounts& now) {
  // A count that fell was reset, and what it had reached is unknown.
  const auto added = [](std::optional<Index> first, std::optional<Index> last) {
    return first && last && *last >= *first ? std::optional(*last - *first) : std::nullopt;
  };
  health.ecc_corrected = added(before.corrected, now.corrected);
  health.ecc_uncorrected = added(before.uncorrected, now.uncorrected);
}

RankTelemetry summarise(std::span<const Sample> samples, double begin, double end) {
  const Gauge power = gauge(samples, begin, end, &GpuLoad::watts);
  const Gauge clock = gauge(samples, begin, end, &GpuLoad::mhz);
  RankTelemetry rank{
      .gpu_watts = mean_watts(samples, begin, end, [](const Sample& sample) { return sample.gpu.joules; }),
      .gpu_peak_watts = power.highest,
      .gpu_mhz = clock.mean,
      .gpu_lowest_mhz = clock.lowest,
      .gpu_celsius = gauge(samples, begin, end, &GpuLoad::celsius).highest,
      .cpu_watts = mean_watts(samples, begin, end, [](const Sample& sample) { return sample.cpu_joules; }),
      .dram_watts = mean_watts(samples, begin, end, [](const Sample& sample) { return sample.dram_joules; })};
  if (!rank.gpu_watts && end - begin >= kShortestWithoutCounter) rank.gpu_watts = power.mean;

  EccCounts errors_before;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    if (i > 0 && sample.time > begin && sample.time <= end) {
      const Sample& before = samples[i - 1];
      add_slowdowns(rank.health, before.gpu, sample.gpu, sample.time - std::max(before.time, begin));
    }
    if (!sample.ecc.uncorrected) continue;
    if (sample.time <= begin) errors_before = sample.ecc;
    if (sample.time >= end) {
      set_new_errors(rank.health, errors_before, sample.ecc);
      break;
    }
  }
  return rank;
}

}  // namespace tandem::machine
