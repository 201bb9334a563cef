// A job in which the ranks named on the command line throw, while the others wait for them.
#include <algorithm>
#include <stdexcept>
#include <string>

#include "app/job.hpp"

int main(int argc, char** argv) {
  if (MPI_Init(&argc, &argv) != MPI_SUCCESS) return 2;
  {
    const tandem::Job job;
    job.guard([&] {
      if (std::count(argv + 1, argv + argc, std::to_string(job.world().rank())) > 0) {
        throw std::runtime_error("the planted fault");
      }
      job.world().barrier();
    });
  }
  return MPI_Finalize() == MPI_SUCCESS ? 0 : 2;
}
