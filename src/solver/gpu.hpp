// What cuda/ provides. A build without CUDA has no_gpu.cpp in its place.
#pragma once

#include "engine/engine.hpp"
#include "engine/profiler_ranges.hpp"
#include "transport/device_link.hpp"

namespace tandem {

class Communicator;

/// Opens Resources::gpu.
std::unique_ptr<Engine> make_gpu_engine(Scheduler& scheduler, WorkerPool& pool, const Resources& resources);

/// Empty if NCCL can be loaded.
std::string why_no_nccl();
/// A DirectTransports::make_link, on the GPU that is open.
std::unique_ptr<DeviceLink> make_nccl_link(const Communicator& line, bool trial);

ProfilerRanges profiler_ranges();

}  // namespace tandem
