#include "solver/gpu.hpp"

namespace tandem {

GpuSurvey survey_gpus() { return {}; }

std::unique_ptr<Engine> make_gpu_engine(Scheduler& /*scheduler*/, WorkerPool& /*pool*/,
                                        const Resources& /*resources*/) {
  throw std::runtime_error("this build has no CUDA engine: configure it where the CUDA toolkit is installed");
}

std::string why_no_nccl() { return "this build has no CUDA engine"; }

std::unique_ptr<DeviceLink> make_nccl_link(const Communicator& /*line*/, bool /*trial*/) {
  throw TransportError(why_no_nccl());
}

ProfilerRanges profiler_ranges() { return {}; }

}  // namespace tandem
