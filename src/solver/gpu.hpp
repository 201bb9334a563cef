// What cuda/ provides. A build without CUDA has no_gpu.cpp in its place.
#pragma once

#include "engine/engine.hpp"

namespace tandem {

/// Opens Resources::gpu.
std::unique_ptr<Engine> make_gpu_engine(Scheduler& scheduler, WorkerPool& pool, const Resources& resources);

}  // namespace tandem
