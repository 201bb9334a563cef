// The program is built for any processor of its architecture. On x86 that means half the usual vector width.
#pragma once

#include "tandem/index.hpp"

namespace tandem::host {

inline constexpr Index kQuad = 4;
/// The compiler keeps it in one or two vector registers.
using Quad = double __attribute__((vector_size(kQuad * sizeof(double))));

/// A Quad among a matrix's values, which need not be aligned for it.
struct [[gnu::packed, gnu::may_alias]] StoredQuad {
  Quad values;
};

inline StoredQuad& quad_at(double& first) { return reinterpret_cast<StoredQuad&>(first); }
inline const StoredQuad& quad_at(const double& first) { return reinterpret_cast<const StoredQuad&>(first); }

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(const Loop& loop) {
  return loop();
}
#endif

/// Calls `loop`, compiled for wider vectors if this processor has them.
template <class Loop>
auto with_wide_vectors(const Loop& loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace tandem::host
