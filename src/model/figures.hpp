// What the model knows of a machine: one rank's rates, while all ranks work.
#pragma once

#include <string>

#include "model/table.hpp"
#include "tandem/index.hpp"
#include "tandem/transport.hpp"

namespace tandem::model {

/// Work that runs at a higher priority than the trailing update, in microseconds per column of the step.
struct UrgentWork {
  Table alone;
  Table beside;  ///< while a DGEMM runs, for whose tiles it has to wait
  Table taken;   ///< by how much it delays that DGEMM
};

struct HostLink {
  double latency_us = 0;  ///< of the smallest copy, awaited
  double gb_per_s = 0;
  double duplex_gb_per_s = 0;  ///< each way, with both in use
};

struct Network {
  double latency_us = 0;
  double gb_per_s = 0;  ///< each way; 0 if unknown
  bool direct = false;  ///< a GPU's messages do not pass through the host

  /// A direct transport brings its own bandwidth, which may be far from that of MPI between hosts.
  void use_transport(const TransportChoice& transport);
};

/// What a solve on CPUs loses beyond its kernels and messages, in microseconds per column: threads that
/// hand work over, cold caches, and cores that copy messages or wait for another rank's.
struct Friction {
  double one_row = 0;  ///< with P = 1
  double several_rows = 0;
};

struct Figures {
  std::string description;
  bool on_gpu = false;

  Table update_gflops;               ///< by depth and the edge of a square
  UrgentWork panel;                  ///< copied out and factored, by width and the rows below its top block
  UrgentWork prepare;                ///< a chunk's row swaps and the solve for its U, by width and columns
  double memory_gb_per_s = 0;        ///< of the engine's memory, read plus written
  double back_solve_us_per_row = 0;  ///< within a diagonal block
  Network network;
  Friction friction;

  // Beside a GPU.
  UrgentWork shared_panel;  ///< like `panel`, with its leaves on the host as for P > 1, and no messages
  HostLink host_link;
  double cores_gflops = 0;
  Index gpu_bytes = 0;  ///< free for this rank

  bool always_exchanges = false;  ///< Tuning's; not saved

  /// Of the deepest and largest update.
  [[nodiscard]] double sustained_gflops() const { return update_gflops.values.back().back(); }
};

/// Ends with a newline.
std::string to_json_text(const Figures& figures);

/// Throws std::runtime_error, naming the figure that is missing or impossible.
Figures from_json_text(const std::string& text);

/// The same from a file. Throws InputError.
Figures read_figures(const std::string& path);

}  // namespace tandem::model
