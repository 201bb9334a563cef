#include "model/nominal.hpp"

#include <algorithm>

#include "lu/tuning.hpp"
#include "model/units.hpp"

namespace tandem::model {
namespace {

constexpr double kManyRows = 65536;
constexpr double kUrgentEfficiency = 0.5;  // of the panel and the solve for U, against DGEMM

template <class Value>
Table tabulate(const std::vector<double>& widths, const std::vector<double>& extents, Value value) {
  Table table{widths, extents, {}};
  for (const double width : widths) {
    std::vector<double>& row = table.values.emplace_back();
    for (const double extent : extents) row.push_back(value(width, extent));
  }
  return table;
}

// Each column of a step has `width` flops for each row or column of its extent, and waits beside them.
UrgentWork urgent_work(const Tuning& tuning, double gflops, double wait_us, double wait_us_per_row = 0) {
  const std::vector<double> widths{real(tuning.narrowest_step), real(tuning.widest_step)};
  const auto busy = [&](double width, double extent) {
    return width * (extent + width / 2) / (kUrgentEfficiency * gflops * kGiga) / kMicro;
  };
  const Table whole = tabulate(widths, {0, kManyRows}, [&](double width, double extent) {
    return busy(width, extent) + wait_us + wait_us_per_row * extent;
  });
  return {.alone = whole, .beside = whole, .taken = tabulate(widths, {0, kManyRows}, busy)};
}

// A shallow update is held up by reading and writing its matrix, and a small one cannot fill the engine.
Table update_rates(const Tuning& tuning, double gflops, double memory_gb_per_s) {
  const double widest = real(tuning.widest_step);
  const double idle_depth = sizeof(double) / 2.0 * gflops / memory_gb_per_s;
  const double idle_edge = widest / 4;
  return tabulate({widest / 32, widest / 8, widest / 4, widest / 2, widest},
                  {widest / 8, widest / 4, widest / 2, widest, 2 * widest, 8 * widest},
                  [&](double depth, double edge) {
                    const double by_depth = depth / (depth + idle_depth) * (widest + idle_depth) / widest;
                    return gflops * by_depth * edge * edge / (edge * edge + idle_edge * idle_edge);
                  });
}

}  // namespace

Figures nominal_figures(const Rates& rates) {
  const bool on_gpu = rates.gpu > 0;
  const double gflops = on_gpu ? rates.gpu : rates.cpu;
  const Tuning tuning = Tuning::of(on_gpu);
  const double memory_gb_per_s = on_gpu ? std::max(240.0, gflops / 20) : gflops / 4;
  Figures figures{.description = "estimated from the DGEMM rates",
                  .on_gpu = on_gpu,
                  .update_gflops = update_rates(tuning, gflops, memory_gb_per_s),
                  .panel = urgent_work(tuning, gflops, on_gpu ? 4 : 1),
                  .prepare = urgent_work(tuning, gflops, on_gpu ? 1 : 0),
                  .memory_gb_per_s = memory_gb_per_s,
                  .back_solve_us_per_row = 0.3};
  if (!on_gpu) return figures;

  // Faster GPUs came with newer generations of PCIe, and with faster hosts.
  const double link_gb_per_s = std::clamp(gflops / 1000, 10.0, 50.0);
  figures.shared_panel = urgent_work(tuning, gflops, 10, 0.048 / link_gb_per_s);
  figures.host_link = {.latency_us = 15, .gb_per_s = link_gb_per_s, .duplex_gb_per_s = 0.8 * link_gb_per_s};
  figures.cores_gflops = std::max(rates.cpu, kMicro * gflops);  // the balancer divides by it
  return figures;
}

}  // namespace tandem::model
