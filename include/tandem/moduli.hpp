// The limits of FP64 emulation on INT8 tensor cores. Also compiled as CUDA C++17.
#pragma once

namespace tandem {

/// For Algorithm::moduli. The default is as accurate as FP64; each one less makes errors some 14 times
/// larger.
inline constexpr int kFewestModuli = 12;
inline constexpr int kDefaultModuli = 14;
inline constexpr int kMostModuli = 16;
/// The first GPUs with INT8 tensor cores, as a Gpu::compute_capability.
inline constexpr int kLeastCapabilityToEmulate = 75;

}  // namespace tandem
