// What `xhpl doctor` records and concludes, as plain values.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/health.hpp"

namespace tandem::machine {

/// One quantity on one rank; empty where it was not measured.
struct Figure {
  std::optional<double> alone;     ///< while the node's other ranks rest
  std::optional<double> together;  ///< while all ranks do the same
};

struct RankCheckup {
  int rank = 0;
  std::string host;
  std::string cpu;
  int threads = 0;
  BlasFacts blas;

  std::string gpu;  ///< the model; empty in a CPU run
  std::string pci_id;
  int ranks_on_gpu = 0;
  std::string gpu_failure;  ///< why it could not be used, if so
  GpuReading under_load;

  std::optional<bool> cuda_aware_mpi;  ///< empty if the library does not say
  std::optional<int> partner;          ///< in the MPI measurements
  bool partner_on_node = false;

  Figure gpu_dgemm;
  Figure to_gpu;
  Figure from_gpu;
  Figure launch;
  Figure host_dgemm;
  Figure host_memory;
  Figure mpi_latency;
  Figure mpi_bandwidth;
};

struct Quantity {
  Figure RankCheckup::* figure;
  std::string_view key;  ///< in JSON
  std::string_view name;
  std::string_view unit;
  bool is_delay = false;  ///< less is better
};

inline constexpr std::array kQuantities{
    Quantity{&RankCheckup::gpu_dgemm, "gpu_dgemm_gflops", "GPU DGEMM", "GFLOP/s"},
    Quantity{&RankCheckup::to_gpu, "to_gpu_gb_per_s", "Host to GPU", "GB/s"},
    Quantity{&RankCheckup::from_gpu, "from_gpu_gb_per_s", "GPU to host", "GB/s"},
    Quantity{&RankCheckup::launch, "launch_us", "Launch latency", "us", true},
    Quantity{&RankCheckup::host_dgemm, "host_dgemm_gflops", "Host DGEMM", "GFLOP/s"},
    Quantity{&RankCheckup::host_memory, "host_memory_gb_per_s", "Host memory", "GB/s"},
    Quantity{&RankCheckup::mpi_latency, "mpi_latency_us", "MPI latency", "us", true},
    Quantity{&RankCheckup::mpi_bandwidth, "mpi_gb_per_s", "MPI bandwidth", "GB/s"}};

struct Finding {
  std::string text;        ///< cause and fix
  std::vector<int> ranks;  ///< those that it is about; empty if the text says where it holds
};

struct Diagnosis {
  std::optional<double> expected_gflops;  ///< of a large run; empty unless every rank was measured
  std::vector<Finding> findings;
  std::vector<std::string> notes;  ///< worth knowing, with nothing to fix
};

/// Collective. Every rank's checkup, in rank order, on rank 0.
std::vector<RankCheckup> gather_checkups(const Communicator& world, const RankCheckup& own);

/// The file of `xhpl doctor --json`; ends with a newline.
std::string checkup_json(const std::vector<RankCheckup>& ranks, const Diagnosis& diagnosis);

}  // namespace tandem::machine
