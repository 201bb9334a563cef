#pragma once

#include "transport/carrier.hpp"

namespace tandem {

/// CUDA-aware MPI and NCCL, for a rank on that Gpu::ordinal.
DirectTransports direct_transports(int gpu);

}  // namespace tandem
