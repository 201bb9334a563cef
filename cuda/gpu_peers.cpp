// What tools/bench holds xhpl against on a GPU. Prints a rate in GFLOP/s on a line for each argument:
//   dgemm   cuBLAS's NT product of 32768 x 32768 by 2048, on random data, held for 10 s
//   N       cusolverDnXgetrf of that order, credited with HPL's flops
#include <cusolverDn.h>
#include <fmt/core.h>

#include <span>
#include <vector>

#include "cuda/handles.hpp"
#include "cuda/kernels.hpp"
#include "engine/event.hpp"
#include "tandem/problem.hpp"

namespace tandem::cuda {
namespace {

void check_solver(cusolverStatus_t status, const char* what) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw std::runtime_error(fmt::format("{} gave status {}", what, int{status}));
}

DeviceMemory allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return DeviceMemory(memory);
}

double* randomize(const DeviceMemory& memory, Index rows, Index cols) {
  auto* values = static_cast<double*>(memory.get());
  generate(nullptr, View::vector(values, rows * cols, Space::Device).as_row_major(rows, cols), {.n = rows});
  return values;
}

template <class Work>
double seconds_of(const Work& work) {
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  const double start = now();
  work();
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  return now() - start;
}

double sustained_dgemm() {
  constexpr int kEdge = 32768;
  constexpr int kDepth = 2048;
  constexpr Index kRows = kEdge + 2 * kDepth;
  const DeviceMemory memory = allocate(sizeof(double) * kRows * kEdge);
  double* a = randomize(memory, kRows, kEdge);
  double* b = a + Index{kEdge} * kDepth;
  double* c = b + Index{kEdge} * kDepth;
  const BlasHandle blas = make_blas(nullptr);
  const auto multiply = [&] {
    const double minus_one = -1;
    const double one = 1;
    check(cublasDgemm(blas.get(), CUBLAS_OP_N, CUBLAS_OP_T, kEdge, kEdge, kDepth, &minus_one, a, kEdge, b,
                      kEdge, &one, c, kEdge),
          "cublasDgemm");
  };
  multiply();
  double flops = 0;
  double seconds = 0;
  while (seconds < 10) {
    seconds += seconds_of(multiply);
    flops += 2.0 * kEdge * kEdge * kDepth;
  }
  return flops / seconds / 1e9;
}

class Getrf {
 public:
  Getrf() {
    cusolverDnHandle_t handle = nullptr;
    check_solver(cusolverDnCreate(&handle), "cusolverDnCreate");
    solver_.reset(handle);
    rate(2048);  // loads the kernels
  }

  // The best of as many runs as fit in a second, up to five.
  double rate(Index n) {
    const DeviceMemory matrix = allocate(sizeof(double) * n * n);
    const DeviceMemory pivots = allocate(sizeof(Index) * n);
    const DeviceMemory info = allocate(sizeof(int));
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check_solver(cusolverDnXgetrf_bufferSize(solver_.get(), nullptr, n, n, CUDA_R_64F, matrix.get(), n,
                                             CUDA_R_64F, &device_bytes, &host_bytes),
                 "cusolverDnXgetrf_bufferSize");
    const DeviceMemory device_work = allocate(device_bytes);
    std::vector<char> host_work(host_bytes);

    double best = 0;
    double spent = 0;
    for (int run = 0; run < 5 && spent < 1; ++run) {
      randomize(matrix, n, n);
      const double seconds = seconds_of([&] {
        check_solver(
            cusolverDnXgetrf(solver_.get(), nullptr, n, n, CUDA_R_64F, matrix.get(), n,
                             static_cast<Index*>(pivots.get()), CUDA_R_64F, device_work.get(), device_bytes,
                             host_work.data(), host_bytes, static_cast<int*>(info.get())),
            "cusolverDnXgetrf");
      });
      spent += seconds;
      best = std::max(best, credited_flops(n) / seconds / 1e9);
    }
    int status = 0;
    check(cudaMemcpy(&status, info.get(), sizeof(status), cudaMemcpyDeviceToHost), "cudaMemcpy");
    if (status != 0) throw std::runtime_error(fmt::format("cusolverDnXgetrf gave info {}", status));
    return best;
  }

 private:
  Owned<cusolverDnHandle_t, cusolverDnDestroy> solver_;
};

}  // namespace
}  // namespace tandem::cuda

int main(int argc, char** argv) try {
  tandem::cuda::Getrf getrf;
  for (const std::string argument : std::span(argv, argc).subspan(1)) {
    fmt::print("{}\n",
               argument == "dgemm" ? tandem::cuda::sustained_dgemm() : getrf.rate(std::stoll(argument)));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
