// Solves (I + ones) x = n + 1, whose solution is all ones, on every rank that it is started with.
#include <iostream>
#include <tandem/solver.hpp>

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  constexpr tandem::Index kOrder = 100;
  const auto element = [](tandem::Index i, tandem::Index j) -> double {
    if (j == kOrder) return kOrder + 1;
    return i == j ? 2 : 1;
  };
  const tandem::Request request{.problem = {.n = kOrder, .nb = 16, .grid = {1, ranks}}, .element = element};
  const tandem::Result result = tandem::Solver(MPI_COMM_WORLD, {}).solve(request);
  if (rank == 0) std::cout << "ranks " << ranks << ", x " << result.x.front() << '\n';
  return MPI_Finalize();
}
