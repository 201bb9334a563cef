// What tools/bench holds xhpl against on CPUs, with OpenBLAS's own threads. Prints a rate in GFLOP/s on a
// line for each argument:
//   dgemm   the best of a few products of order 6000, or more on many threads, on random data
//   N       dgetrf of that order, credited with HPL's flops
#include <cblas.h>
#include <fmt/core.h>

#include <cmath>
#include <span>
#include <vector>

#include "engine/host_engine.hpp"
#include "grid/narrow.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
extern "C" void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* pivots, int* info);

namespace tandem {
namespace {

// The fastest of at least `runs`, and of as many as start within two seconds, on fresh random values.
template <class Work>
double best_seconds(Index rows, Index cols, int runs, const Work& work) {
  const Allocation memory = allocate_host_memory(rows * cols);
  double best = HUGE_VAL;
  for (const double give_up = now() + 2; runs > 0 || now() < give_up; --runs) {
    host::generate(View::vector(memory.get(), rows * cols).as_row_major(rows, cols), {.n = rows});
    const double start = now();
    work(memory.get());
    best = std::min(best, now() - start);
  }
  return best;
}

double dgemm_rate() {
  const Index order = std::max(6000, 600 * openblas_get_num_threads());
  const int n = narrow(order);
  const double seconds = best_seconds(3 * order, order, 2, [&](double* a) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, -1, a, n, a + order * order, n, 1,
                a + 2 * order * order, n);
  });
  return 2e-9 * std::pow(n, 3) / seconds;
}

double dgetrf_rate(Index order) {
  const int n = narrow(order);
  std::vector<int> pivots(n);
  const double seconds = best_seconds(order, order, 1, [&](double* a) {
    int info = 0;
    dgetrf_(&n, &n, a, &n, pivots.data(), &info);
    if (info != 0) throw std::runtime_error(fmt::format("dgetrf gave info {}", info));
  });
  return credited_flops(order) / seconds / 1e9;
}

}  // namespace
}  // namespace tandem

int main(int argc, char** argv) try {
  for (const std::string argument : std::span(argv, argc).subspan(1)) {
    fmt::print("{}\n",
               argument == "dgemm" ? tandem::dgemm_rate() : tandem::dgetrf_rate(std::stoll(argument)));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
