// Three ranks compute on their cores, and are metered as if they shared the stand-in driver's GPU.
#include "campaign/session.hpp"

#include <dlfcn.h>

#include <thread>

#include "support/catch.hpp"

namespace tandem::test {
namespace {

TEST_CASE("a session meters a long test, and counts a shared GPU once", "[.session]") {
  // It has the real library's name inside, so the session then finds it loaded.
  const std::unique_ptr<void, int (*)(void*)> driver(dlopen(FAKE_NVML, RTLD_LAZY), dlclose);
  REQUIRE(driver);
  const Communicator world(MPI_COMM_WORLD);
  Solver solver(world.handle(), {});
  const machine::Site site{.gpu = Gpu{.name = "T4", .pci_id = "0000:03:00.0"}};
  Session session(world, site, solver, {.limits = {.cpu_share = 0}});
  CHECK(session.inventory().back().gpu_serial == "1320000000003");
  CHECK(session.meters_power());

  Request request{.problem = {.n = 300, .nb = 16, .grid = {1, 2}}};
  CHECK_FALSE(session.solve(request).telemetry);

  request.on_progress = [](double, double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(kShortestMeteredSeconds + 0.1 - seconds));
  };
  const Telemetry telemetry = session.solve(request).telemetry.value();
  CHECK(telemetry.power.gpu_watts > 250);
  CHECK(telemetry.power.gpu_watts < 350);
  CHECK(telemetry.power.watts >= telemetry.power.gpu_watts);

  const std::vector<GpuHealth> health = session.health();
  if (world.rank() != 0) return;
  REQUIRE(telemetry.ranks.size() == 2);
  CHECK(telemetry.ranks[1].gpu_celsius == 88);
  CHECK(telemetry.ranks[1].gpu_limit_watts == 700);
  CHECK(telemetry.ranks[1].health.ecc_corrected > 0);
  CHECK(telemetry.ranks[1].health.ecc_uncorrected == 0);
  CHECK(telemetry.series.at(0).gpu_mhz > 1649);
  REQUIRE(health.size() == 3);
  CHECK(health[2].thermal_slowdown_seconds > kShortestMeteredSeconds);
  CHECK(health[2].hardware_slowdown_seconds == 0);
}

}  // namespace
}  // namespace tandem::test
