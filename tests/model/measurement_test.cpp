#include "model/measurement.hpp"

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

}  // namespace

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
