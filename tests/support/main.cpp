// The main function of every test program. Each runs alone or under mpirun.
#define CATCH_CONFIG_RUNNER
#include <mpi.h>

#include "support/catch.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes Catch2 ends the program, which fails the test
int main(int argc, char** argv) {
  int provided = 0;
  if (MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) return 1;
  const int status = Catch::Session().run(argc, argv);
  // The other ranks may be waiting for one that left a test early.
  if (status != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  return MPI_Finalize() == MPI_SUCCESS ? 0 : 1;
}
