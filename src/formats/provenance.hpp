// What a run was made with and on.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/sweep.hpp"
#include "tandem/hardware.hpp"

namespace tandem {

/// What one rank found at the start of the run.
struct RankInfo {
  std::string host;
  int node = 0;  ///< shared by the ranks of one node
  std::string cpu_model;
  int threads = 0;
  BlasInfo blas;
  Index node_bytes_available = 0;  ///< to all of the node's ranks together
  double cpu_gflops = 0;           ///< DGEMM's rate; 0 if it was not measured

  Gpu gpu;                        ///< with an empty name in a CPU run
  Index gpu_bytes_available = 0;  ///< to all of the GPU's ranks together
  double gpu_gflops = 0;
  std::string cuda_driver;
  std::string cuda_runtime;
  std::string cublas;
  std::string gpu_serial;  ///< as on the board's label; empty if NVML does not tell

  [[nodiscard]] bool has_gpu() const { return !gpu.name.empty(); }
};

struct Build {
  std::string version;
  std::string commit;
  std::string compiler;
  std::string mpi;
};

struct InputFile {
  std::string path;
  std::string text;
};

/// The options that change what a test does and are not part of a Sweep.
struct Limits {
  Memory caps{kUnlimited, kUnlimited};  ///< per rank
  std::optional<double> cpu_share;
  std::optional<int> gpu_sms;
  bool locates_faults = false;
};

/// What the command line left to the program, which chooses by measuring.
struct Choices {
  std::string options;  ///< "-N quick --nb auto"
  Sweep sweep;          ///< before the choices
};

struct Provenance {
  std::chrono::system_clock::time_point start;
  Build build;
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  std::optional<InputFile> input;
  Limits limits;
  std::vector<RankInfo> ranks;
  std::vector<std::string> notices;
  TransportChoice transport;
  std::optional<Choices> choices;
};

}  // namespace tandem
