// Sends one rank through the code for P > 1, and prints its GFLOP/s at the order given. That shows the cost
// of the shared leaf, the gathered panels and the row exchange where there is only one GPU.
#include <fmt/core.h>

#include <span>

#include "machine/site.hpp"
#include "solver/solver_impl.hpp"

namespace tandem {
namespace {

double rate(Index n) {
  const machine::Site site = machine::settle(Communicator(MPI_COMM_WORLD), {});
  SolverParts parts = SolverParts::standard(MPI_COMM_WORLD, site.resources);
  parts.tuning.always_exchanges = true;
  Solver solver(std::make_unique<Solver::Impl>(MPI_COMM_WORLD, site.resources, parts));
  const Index nb = default_block_size(n, {}, site.gpu.has_value());
  const Result result = solver.solve(
      {.problem = {.n = n, .nb = nb}, .sharing = {{kUnlimited, solver.gpu_bytes_available()}, 0.0}});
  if (result.status == Status::OutOfMemory) throw std::bad_alloc();
  if (!result.check || !result.check->passes(16)) throw std::runtime_error("the solve failed");
  return result.gflops;
}

}  // namespace
}  // namespace tandem

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: exchange-alone N");
  int provided = 0;
  tandem::check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
  fmt::print("{}\n", tandem::rate(std::stoll(std::span(argv, argc)[1])));
  tandem::check_mpi(MPI_Finalize(), "MPI_Finalize");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
