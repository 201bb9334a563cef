// How the contents of GPU memory travel between ranks. Host memory always goes through MPI.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

enum class Transport {
  Auto,     ///< the fastest that a short checked exchange shows to work
  Staged,   ///< any MPI, through pinned host buffers
  CudaMpi,  ///< an MPI that takes device pointers
  Nccl,
};

inline constexpr std::array<std::string_view, 4> kTransportNames{"auto", "staged", "cuda-mpi", "nccl"};

inline std::string_view name_of(Transport transport) {
  return kTransportNames.at(static_cast<int>(transport));
}

inline std::optional<Transport> transport_named(std::string_view name) {
  const auto* const found = std::find(kTransportNames.begin(), kTransportNames.end(), name);
  if (found == kTransportNames.end()) return std::nullopt;
  return static_cast<Transport>(found - kTransportNames.begin());
}

struct TransportTrial {
  Transport transport = Transport::Staged;
  double bytes_per_second = 0;  ///< that the slowest rank sent; 0 if it was not measured
  std::string failure;          ///< why it cannot be used; empty if it can
};

/// The same on every rank.
struct TransportChoice {
  std::optional<Transport> used;  ///< none on CPUs or with one rank
  std::vector<TransportTrial> trials;
};

/// The transport that was asked for does not work.
struct TransportError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tandem
