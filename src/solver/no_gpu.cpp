#include "solver/gpu.hpp"

namespace tandem {

GpuSurvey survey_gpus() { return {}; }

std::unique_ptr<Engine> make_gpu_engine(Scheduler& /*scheduler*/, WorkerPool& /*pool*/,
                                        const Resources& /*resources*/) {
  throw std::runtime_error("this build has no CUDA engine: configure it where the CUDA toolkit is installed");
}

}  // namespace tandem
