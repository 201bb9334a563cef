// How the ranks settle on a transport, with stand-ins for the direct ones.
#include "support/catch.hpp"
#include "support/matrices.hpp"
#include "support/rig.hpp"

namespace tandem::testing {
namespace {

// Ends at once, and delivers nothing.
class LossyLink final : public DeviceLink {
 public:
  void launch_shift(const Shift& shift) override { host::fill(shift.in.values, -1); }
  void launch_broadcast(View values, int /*root*/) override { host::fill(values, -1); }
  Index unfinished() override { return 0; }
};

// One rank's MPI is not CUDA-aware, and NCCL is the fastest but loses data.
Solver solver_on_faulty_machine(Transport wish) {
  SolverParts parts = rig_parts();
  parts.direct.obstacle = [](const Communicator& world, Transport transport, bool /*asked*/) {
    return std::string(transport == Transport::CudaMpi && world.rank() == 1 ? "not aware" : "");
  };
  parts.direct.make_link = [](const Communicator& /*line*/, bool /*trial*/) {
    return std::make_unique<LossyLink>();
  };
  Resources resources = rig_resources();
  resources.transport = wish;
  return Solver(std::make_unique<Solver::Impl>(MPI_COMM_WORLD, resources, parts));
}

}  // namespace

TEST_CASE("Auto passes over what does not work, and says why on all ranks", "[transport]") {
  Solver solver = solver_on_faulty_machine(Transport::Auto);
  const TransportChoice& choice = solver.transport();
  CHECK(choice.used == Transport::Staged);
  REQUIRE(choice.trials.size() == 3);
  CHECK(choice.trials[0].bytes_per_second > 0);
  CHECK(choice.trials[1].failure == "not aware");
  CHECK(choice.trials[2].failure == "a test message arrived with wrong values");
  require_as_lapack(solver, random_system(40, 1), {.nb = 4, .grid = grids().front()});
}

TEST_CASE("Asking for a transport that does not work is an error on all ranks", "[transport]") {
  CHECK_THROWS_AS(solver_on_faulty_machine(Transport::CudaMpi), TransportError);
  CHECK_THROWS_AS(solver_on_faulty_machine(Transport::Nccl), TransportError);
}

TEST_CASE("Auto takes the fastest of those that work", "[transport]") {
  Resources resources = rig_resources();
  resources.transport = Transport::Auto;
  const Solver solver(std::make_unique<Solver::Impl>(MPI_COMM_WORLD, resources, rig_parts()));
  const std::vector<TransportTrial>& trials = solver.transport().trials;
  for (const TransportTrial& trial : trials) CHECK(trial.bytes_per_second > 0);
  CHECK(solver.transport().used == std::ranges::max(trials, {}, &TransportTrial::bytes_per_second).transport);
}

}  // namespace tandem::testing
