// Preloaded into xhpl on a 1 x 2 grid, it stops rank 1 as that joins its process row, which has colour 0.
#include <mpi.h>

#include <csignal>

extern "C" int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* newcomm) {
  if (color == 0 && key == 1 && std::raise(SIGSTOP) != 0) return MPI_ERR_OTHER;
  return PMPI_Comm_split(comm, color, key, newcomm);
}
