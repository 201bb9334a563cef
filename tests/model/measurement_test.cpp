#include "model/measurement.hpp"

#include <algorithm>

#include "model/prediction.hpp"
#include "support/catch.hpp"

namespace tandem::model {
namespace {

constexpr Index kFreeBytes = Index{1} << 28;

class PretendGpu final : public HostEngine {
 public:
  using HostEngine::HostEngine;
  [[nodiscard]] Space space() const override { return Space::Device; }
  [[nodiscard]] Index free_device_bytes() const override { return kFreeBytes; }
};

class PhaseList final : public Monitor {
 public:
  void enter(std::string_view phase, double /*quiet_seconds*/) override { phases.emplace_back(phase); }
  void poll(bool /*progressed*/) override {}

  std::vector<std::string> phases;
};

}  // namespace

TEST_CASE("The small solves of a measurement are watched for hangs") {
  PhaseList monitor;
  const Communicator self(MPI_COMM_SELF, &monitor);
  const machine::Site site{.node_memory_bytes = Index{1} << 30};
  measure(self, site, SolverParts::standard(self.handle(), site.resources));
  CHECK(std::ranges::count(monitor.phases, "the factorisation") > 0);
  CHECK(monitor.phases.back() == "the planning");
}

TEST_CASE("A measurement beside a GPU yields all that a shared, streamed solve needs") {
  const Communicator self(MPI_COMM_SELF);
  const machine::Site site{.gpu = Gpu{.name = "a pretend GPU"}, .ranks_on_gpu = 2};
  SolverParts parts = SolverParts::standard(self.handle(), site.resources);
  parts.make_engine = [](Scheduler& scheduler, WorkerPool& pool) {
    return std::make_unique<PretendGpu>(scheduler, pool);
  };
  Figures figures = measure(self, site, parts);
  CHECK(figures.on_gpu);
  CHECK(figures.gpu_bytes == kFreeBytes / 2);
  CHECK(figures.network.gb_per_s == 0);

  figures.network.gb_per_s = 10;
  const Prediction time = predict({20000, 256, {2, 2}}, {.budget = {kUnlimited, 2 * kFreeBytes}}, figures);
  CHECK(time.update > 0);
  CHECK(time.panel > 0);
  CHECK(time.back_solve > 0);
}

}  // namespace tandem::model
