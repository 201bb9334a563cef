#include "machine/examination.hpp"

#include <cmath>
#include <thread>

#include "engine/host_engine.hpp"
#include "machine/diagnosis.hpp"
#include "machine/ping_pong.hpp"
#include "machine/workloads.hpp"
#include "solver/gpu.hpp"

namespace tandem::machine {
namespace {

using namespace std::chrono_literals;

/// The seconds that one quantity gets.
struct Allowance {
  double together = 0;
  double all_turns = 0;  ///< which a node's ranks divide
};

constexpr Allowance kGpuDgemmTime{3, 3};
constexpr Allowance kHostDgemmTime{1.5, 2};
constexpr Allowance kBriefTime{0.3, 0.8};
constexpr double kGpuWarmUpSeconds = 1;  ///< a GPU runs above its power limit at first

/// The updates that are timed: as deep as a large run's, and as wide as there is time for.
struct UpdateShape {
  Index depth = 0;
  Index least_edge = 0;  ///< the edge is a multiple of this
  Index most_edge = 0;
};

constexpr UpdateShape kGpuUpdate{2048, 1024, 16384};
constexpr UpdateShape kUpdatePerThread{256, 192, 1536};

// In doubles. The host's buffers must be far larger than its caches.
constexpr Index kLinkBuffer = Index{8} << 20;
constexpr Index kHostBuffersOfNode = Index{128} << 20;
constexpr Index kLeastHostBuffer = Index{4} << 20;
constexpr Index kBytes = sizeof(double);

Index room_for(Index edge, Index depth) { return (edge + 1) * (edge + 1 + 2 * depth); }

/// Reads a GPU's sensors on a thread of its own, for as long as it lives.
std::jthread watch(const GpuSensors& sensors, std::vector<GpuReading>& readings) {
  return std::jthread([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      readings.push_back(sensors.read());
      std::this_thread::sleep_for(100ms);
    }
  });
}

// A rank whose GPU did not open has no bench for it, and still takes part in every collective.
class Examination {
 public:
  Examination(const Communicator& world, const Site& site)
      : world_(world),
        node_(world.node()),
        site_(site),
        pool_(site.resources),
        scheduler_(pool_, site.gpu.has_value()) {}

  void measure_host(RankCheckup& checkup) {
    const double stretch = std::sqrt(site_.resources.threads);
    const Index affordable = site_.node_memory_bytes / kBytes / (4 * Index{node_.size()});
    const Index buffer = std::min(affordable, std::max(kLeastHostBuffer, kHostBuffersOfNode / node_.size()));
    const Index update = room_for(stretched(kUpdatePerThread.most_edge, stretch), kUpdatePerThread.depth);
    const Bench bench(scheduler_, std::make_unique<HostEngine>(scheduler_, pool_),
                      std::clamp(update, buffer, affordable), buffer);

    Workload copy = bench.copy_in();
    copy.amount *= 2;  // read and written, as STREAM counts
    checkup.host_memory = measure(&bench, copy, kBriefTime);
    checkup.host_dgemm =
        measure(&bench, sized_dgemm(&bench, kUpdatePerThread, stretch, kHostDgemmTime), kHostDgemmTime);
  }

  void measure_gpu(RankCheckup& checkup) {
    const std::unique_ptr<const Bench> owner = open_gpu(checkup.gpu_failure);
    const Bench* bench = owner.get();
    const auto measure_briefly = [&](Workload (Bench::*make)() const) {
      return measure(bench, bench != nullptr ? (bench->*make)() : Workload{}, kBriefTime);
    };
    const GpuSensors sensors(checkup.pci_id);

    const Workload dgemm = sized_dgemm(bench, kGpuUpdate, 1, kGpuDgemmTime);
    std::vector<GpuReading> readings;
    world_.barrier();
    rate(bench, dgemm, kGpuWarmUpSeconds);
    {
      const std::jthread watcher = watch(sensors, readings);
      checkup.gpu_dgemm.together = rate_together(bench, dgemm, kGpuDgemmTime);
    }
    checkup.under_load = typical_reading(readings);
    checkup.gpu_dgemm.alone = rate_alone(bench, dgemm, kGpuDgemmTime, checkup.gpu_dgemm.together);

    checkup.to_gpu = measure_briefly(&Bench::copy_in);
    checkup.from_gpu = measure_briefly(&Bench::copy_out);
    checkup.launch = measure_briefly(&Bench::launches);
    for (std::optional<double>* value : {&checkup.launch.alone, &checkup.launch.together}) {
      if (*value) *value = 1e6 / **value;  // from launches per second
    }
    world_.barrier();  // closing a GPU would disturb a rank that shares it
  }

 private:
  static Index stretched(Index edge, double stretch) {
    return std::llround(static_cast<double>(edge) * stretch);
  }

  static std::optional<double> rate(const Bench* bench, const Workload& workload, double seconds) {
    return bench != nullptr ? std::optional(bench->rate(workload, seconds)) : std::nullopt;
  }

  std::unique_ptr<const Bench> open_gpu(std::string& failure) {
    try {
      std::unique_ptr<Engine> engine = make_gpu_engine(scheduler_, pool_, site_.resources);
      const Index affordable = engine->free_device_bytes() / kBytes / (2 * Index{site_.ranks_on_gpu});
      const Index count =
          std::clamp(affordable, kLinkBuffer, room_for(kGpuUpdate.most_edge, kGpuUpdate.depth));
      return std::make_unique<const Bench>(scheduler_, std::move(engine), count, kLinkBuffer);
    } catch (const std::bad_alloc&) {
      failure = "it has no free memory: see with nvidia-smi what holds it";
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
    return nullptr;
  }

  [[nodiscard]] double turn_seconds(const Allowance& allowance) const {
    return std::min(allowance.together, allowance.all_turns / node_.size());
  }

  // All ranks agree on the edge before it is stretched, so that their rates can be compared.
  [[nodiscard]] Workload sized_dgemm(const Bench* bench, const UpdateShape& shape, double stretch,
                                     const Allowance& allowance) const {
    Index edge = shape.most_edge;
    if (bench != nullptr) {
      const Index largest = bench->largest_edge(shape.depth);
      const Workload trial =
          bench->dgemm(std::min(largest, stretched(shape.least_edge, stretch)), shape.depth);
      rate(bench, trial, 0);  // loads the kernel
      const double step_seconds = std::min(0.1, turn_seconds(allowance) / 3);
      const double trials_per_step = step_seconds * bench->rate(trial, 0.1) / trial.amount;
      edge = std::min(
          {edge, stretched(shape.least_edge, std::sqrt(trials_per_step)), stretched(largest, 1 / stretch)});
    }
    edge = std::max<Index>(world_.reduce(edge, Reduction::Min) / shape.least_edge, 1) * shape.least_edge;
    if (bench == nullptr) return {};
    Workload dgemm =
        bench->dgemm(std::min(bench->largest_edge(shape.depth), stretched(edge, stretch)), shape.depth);
    rate(bench, dgemm, 0);
    return dgemm;
  }

  [[nodiscard]] std::optional<double> rate_together(const Bench* bench, const Workload& workload,
                                                    const Allowance& allowance) const {
    world_.barrier();
    return rate(bench, workload, allowance.together);
  }

  /// A node's only rank was already alone when it measured `together`.
  [[nodiscard]] std::optional<double> rate_alone(const Bench* bench, const Workload& workload,
                                                 const Allowance& allowance,
                                                 std::optional<double> together) const {
    if (node_.size() == 1) return together;
    std::optional<double> alone;
    for (int turn = 0; turn < node_.size(); ++turn) {
      node_.barrier();
      if (turn == node_.rank()) alone = rate(bench, workload, turn_seconds(allowance));
    }
    node_.barrier();
    return alone;
  }

  [[nodiscard]] Figure measure(const Bench* bench, const Workload& workload,
                               const Allowance& allowance) const {
    rate(bench, workload, 0);  // the first use of anything is slow
    const std::optional<double> together = rate_together(bench, workload, allowance);
    return {rate_alone(bench, workload, allowance, together), together};
  }

  const Communicator& world_;
  Communicator node_;
  const Site& site_;
  WorkerPool pool_;
  Scheduler scheduler_;
};

}  // namespace

std::vector<RankCheckup> examine(const Communicator& world, const Site& site) {
  const Gpu gpu = site.gpu.value_or(Gpu{});
  RankCheckup own{.rank = world.rank(),
                  .host = site.host,
                  .cpu = site.cpu_model,
                  .threads = site.resources.threads,
                  .blas = gather_blas_facts(),
                  .gpu = gpu.name,
                  .pci_id = gpu.pci_id,
                  .ranks_on_gpu = site.ranks_on_gpu};
  world.enter_phase("the measuring of each rank", site.gpu ? kSecondsToOpenGpus : kSecondsUnwatched);
  Examination examination(world, site);
  if (site.gpu) examination.measure_gpu(own);
  examination.measure_host(own);
  measure_mpi(world, site, own);
  std::vector<RankCheckup> all = gather_checkups(world, own);
  world.enter_phase("the report", kSecondsUnwatched);
  return all;
}

}  // namespace tandem::machine
