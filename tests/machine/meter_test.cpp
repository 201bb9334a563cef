#include "machine/meter.hpp"

#include <dlfcn.h>

#include <cmath>

#include "machine/helpers.hpp"
#include "support/catch.hpp"

namespace tandem::machine::test {
namespace {

using namespace std::chrono_literals;

bool is_near(std::optional<double> value, double expected, double tolerance = 1e-9) {
  return value && std::abs(*value - expected) <= tolerance;
}

void write_zone(const FakeRoot& root, const std::string& zone, const std::string& name, Index microjoules) {
  root.write(zone + "/name", name + '\n');
  root.write(zone + "/max_energy_range_uj", "100000000\n");
  root.write(zone + "/energy_uj", std::to_string(microjoules) + '\n');
}

// One a second from 0 to 20, of a GPU that works at 500 W and 80 C from 4 to 16, and idles otherwise.
std::vector<Sample> busy_from_4_to_16() {
  std::vector<Sample> samples;
  double joules = 7000;
  for (int second = 0; second <= 20; ++second) {
    const bool busy = second > 4 && second <= 16;
    const double watts = busy ? 500 : 50;
    joules += watts;
    samples.push_back({.time = 1.0 * second,
                       .gpu = {joules, watts, busy ? 1500.0 + second : 300, busy ? 80 : 99, Slowdowns{}},
                       .ecc = {7, 3}});
  }
  return samples;
}

TEST_CASE("RAPL adds up the packages, each once, across a wrap") {
  const FakeRoot root;
  const auto write_all = [&](Index microjoules) {
    write_zone(root, "intel-rapl:0", "package-0", microjoules);
    write_zone(root, "intel-rapl:1", "package-1", (microjoules + 99'000'000) % 100'000'000);
    write_zone(root, "intel-rapl:0:0", "core", microjoules);
    write_zone(root, "intel-rapl:0:1", "dram", microjoules / 2);
    write_zone(root, "intel-rapl:2", "psys", microjoules);
    write_zone(root, "intel-rapl-mmio:0", "package-0", microjoules);
  };
  write_all(0);
  RaplCounter cpus(root.path(), "package");
  RaplCounter dram(root.path(), "dram");
  write_all(4'000'000);
  CHECK(is_near(cpus.joules(), 8));
  CHECK(is_near(dram.joules(), 2));

  std::filesystem::remove(root.path() / "intel-rapl:1/energy_uj");
  CHECK_FALSE(cpus.joules());
  CHECK_FALSE(RaplCounter(root.path(), "package").joules());
  write_all(5'000'000);
  CHECK(is_near(cpus.joules(), 10));
  CHECK_FALSE(RaplCounter(root.path() / "absent", "package").joules());
}

TEST_CASE("figures cover the timed part and nothing around it") {
  std::vector<Sample> samples = busy_from_4_to_16();
  samples[3].gpu.slowdowns = samples[17].gpu.slowdowns = Slowdowns{.thermal = true};
  samples[2].ecc = {0, 0};
  samples[18].ecc = {9, 9};
  const RankTelemetry rank = summarise(samples, 4, 16);
  CHECK(is_near(rank.gpu_watts, 500));
  CHECK(is_near(rank.gpu_mhz, 1510.5));
  CHECK(rank.gpu_lowest_mhz == 1505);
  CHECK(rank.gpu_celsius == 80);
  CHECK(rank.health.thermal_slowdown_seconds == 0);
  CHECK(rank.health.ecc_uncorrected == 0);
  CHECK_FALSE(rank.cpu_watts);
  CHECK(is_near(summarise(samples, 3.5, 5.5).gpu_watts, (25 + 750) / 2.0));
}

TEST_CASE("errors and slowdowns are counted, but not a change of clock") {
  std::vector<Sample> samples = busy_from_4_to_16();
  samples[6].gpu.slowdowns = Slowdowns{.hardware = true};
  CHECK(summarise(samples, 4, 16).health.hardware_slowdown_seconds == 0);
  samples[7].gpu.slowdowns = Slowdowns{.thermal = true, .hardware = true};
  samples[12].gpu.slowdowns = Slowdowns{.power_brake = true};
  samples[16].ecc = {};
  samples[17].ecc = {9, 4};
  const GpuHealth health = summarise(samples, 4, 16).health;
  CHECK(health.hardware_slowdown_seconds == 2);
  CHECK(health.thermal_slowdown_seconds == 1);
  CHECK(health.ecc_corrected == 2);
  CHECK(health.ecc_uncorrected == 1);
}

TEST_CASE("what the sensors cannot support is not measured") {
  std::vector<Sample> samples = busy_from_4_to_16();
  for (Sample& sample : samples) {
    sample.gpu.joules = 1;  // stuck
    sample.gpu.slowdowns.reset();
    if (sample.time > 10) sample.ecc = {0, 0};  // reset
  }
  const RankTelemetry rank = summarise(samples, 4, 16);
  CHECK(is_near(rank.gpu_watts, 500));
  CHECK_FALSE(summarise(samples, 4, 8).gpu_watts);
  CHECK_FALSE(rank.health.thermal_slowdown_seconds);
  CHECK_FALSE(rank.health.ecc_uncorrected);
}

TEST_CASE("a meter without sensors measures nothing") {
  Meter meter({.gpu = "0000:02:00.0", .powercap = "/no/such/folder", .nvml = FAKE_NVML});
  CHECK_FALSE(meter.has_sensors());
  CHECK_FALSE(meter.health().ecc_uncorrected);
}

TEST_CASE("starting and stopping the clock reads no sensor") {
  Meter meter({.gpu = "0000:03:00.0", .nvml = FAKE_NVML});
  const std::unique_ptr<void, int (*)(void*)> library(dlopen(FAKE_NVML, RTLD_LAZY), dlclose);
  auto* const readings = reinterpret_cast<int (*)()>(dlsym(library.get(), "readings_by_this_thread"));
  const int before = readings();
  for (int test = 0; test < 300; ++test) {
    meter.on_clock(true);
    std::this_thread::sleep_for(1ms);
    meter.on_clock(false);
  }
  CHECK(readings() == before);
  CHECK(meter.health().thermal_slowdown_seconds > 0.3);
  CHECK(readings() > before);
}

}  // namespace
}  // namespace tandem::machine::test
