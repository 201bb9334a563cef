#pragma once

#include "engine/engine.hpp"

namespace tandem {

/// The GFLOP/s of an update of `edge` x `edge` elements by `depth` columns, on random data in the
/// engine's memory, repeated for at least `seconds`.
double measure_dgemm(Engine& engine, Queue& queue, Index edge, Index depth, double seconds);

}  // namespace tandem
