#include "app/common_options.hpp"

#include "formats/quantities.hpp"

namespace tandem {
namespace {

using machine::Bind;
using machine::Device;

Device device(Text text) {
  if (text == "auto") return Device::Auto;
  if (text == "cpu") return Device::Cpu;
  if (text == "gpu") return Device::Gpu;
  throw Unexpected("auto, cpu or gpu");
}

Bind binding(Text text) {
  if (text != "auto" && text != "keep") throw Unexpected("auto or keep");
  return text == "auto" ? Bind::Auto : Bind::Keep;
}

// Under a second, a healthy rank that the system keeps waiting would pass for a stuck one.
double stall_seconds(Text text) {
  const double seconds = convert::duration(text);
  if (seconds > 0 && seconds < 1) throw Unexpected("0, or at least a second");
  return seconds;
}

}  // namespace

std::optional<double> convert::share(Text text) {
  if (text == "auto") return std::nullopt;
  const auto value = parse_real(text);
  if (!value || *value < 0 || *value > 1) throw Unexpected("auto or a fraction from 0 to 1");
  return value;
}

Transport convert::transport(Text text) {
  return require(transport_named(text), "auto, staged, cuda-mpi or nccl");
}

void add_options(const Options& options, machine::SiteOptions& site) {
  const Options group = options.under("Placement");
  group.value("--device", "auto|cpu|gpu", "What to compute on; auto takes GPUs where there are any",
              [&](Text text) { site.device = device(text); });
  group.value("--threads", "COUNT", "Compute threads per rank; else OMP_NUM_THREADS, else one per core",
              [&](Text text) { site.threads = convert::count(text); });
  group.value("--threads-per-core", "COUNT", "Compute threads on each core (1)",
              [&](Text text) { site.threads_per_core = convert::count(text); });
  group.value("--bind", "auto|keep", "Widen a launcher's default binding (auto), or keep any binding",
              [&](Text text) { site.bind = binding(text); });
  group.value("--gpu-affinity", "A:B:...", "The GPU of each rank of a node, as in 0:1:2:3",
              [&](Text text) { site.gpu_affinity = text; });
  group.value("--cpu-affinity", "A:B:...", "The CPUs of each rank of a node, as in 0-15:16-31",
              [&](Text text) { site.cpu_affinity = text; });
  group.value("--mem-affinity", "A:B:...", "The NUMA nodes of each rank of a node, as in 0:0:1:1",
              [&](Text text) { site.mem_affinity = text; });
}

void add_options(const Options& options, Limits& limits) {
  const Options group = options.under("Limits for each rank");
  group.value("--cpu-share", "auto|FRACTION",
              "The cores' part of the updates beside a GPU; 0 is the GPU alone",
              [&](Text text) { limits.cpu_share = convert::share(text); });
  group.value("--gpu-memory", "SIZE", "The most GPU memory to take, as in 16G; the rest is streamed",
              [&](Text text) { limits.caps.gpu = convert::size(text); });
  group.value("--host-memory", "SIZE", "The most host memory to take",
              [&](Text text) { limits.caps.host = convert::size(text); });
  group.value("--gpu-sms", "COUNT", "Confine the GPU's work to this many multiprocessors",
              [&](Text text) { limits.gpu_sms = convert::count(text); });
}

void add_options(const Options& options, ClusterOptions& cluster) {
  const Options group = options.under("Between ranks");
  group.value("--transport", "NAME", "For GPU memory: staged, cuda-mpi, nccl, or the fastest (auto)",
              [&](Text text) { cluster.transport = convert::transport(text); });
  add_stall_timeout(group, cluster.stall_seconds);
}

void add_stall_timeout(const Options& options, double& seconds) {
  options.value("--stall-timeout", "TIME",
                "End a job that makes no progress for this long (5m); 0 never does",
                [&](Text text) { seconds = stall_seconds(text); });
}

void add_options(const Options& options, LinkOptions& link) {
  options.value("--link-gbs", "RATE", "The network's GB/s for each rank, each way",
                [&](Text text) { link.gb_per_s = convert::real(text, 1e-6, 1e9); });
  options.value("--link-latency-us", "TIME", "The network's latency",
                [&](Text text) { link.latency_us = convert::real(text, 0, 1e9); });
}

}  // namespace tandem
