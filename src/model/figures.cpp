#include "model/figures.hpp"

#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "formats/hpl_dat.hpp"
#include "formats/input_error.hpp"
#include "formats/json_cause.hpp"
#include "model/units.hpp"

namespace tandem::model {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Table, widths, extents, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UrgentWork, alone, beside, taken)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostLink, latency_us, gb_per_s, duplex_gb_per_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, latency_us, gb_per_s, direct)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Friction, one_row, several_rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figures, description, on_gpu, update_gflops, panel, prepare,
                                   memory_gb_per_s, back_solve_us_per_row, network, friction, shared_panel,
                                   host_link, cores_gflops, gpu_bytes)

namespace {

void require(bool holds, const std::string& name) {
  if (!holds) throw std::runtime_error("the figures for " + name + " are incomplete or out of range");
}

bool is_valid(const UrgentWork& work) {
  return work.alone.is_valid(0) && work.beside.is_valid(0) && work.taken.is_valid(0);
}

void validate(const Figures& figures) {
  require(figures.update_gflops.is_valid(std::numeric_limits<double>::min()), "update_gflops");
  require(is_valid(figures.panel), "panel");
  require(is_valid(figures.prepare), "prepare");
  require(figures.memory_gb_per_s > 0, "memory_gb_per_s");
  require(figures.back_solve_us_per_row >= 0, "back_solve_us_per_row");
  require(figures.network.latency_us >= 0 && figures.network.gb_per_s >= 0, "network");
  require(figures.friction.one_row >= 0 && figures.friction.several_rows >= 0, "friction");
  if (!figures.on_gpu) return;
  const HostLink& link = figures.host_link;
  require(is_valid(figures.shared_panel), "shared_panel");
  require(link.latency_us >= 0 && link.gb_per_s > 0 && link.duplex_gb_per_s > 0, "host_link");
  require(figures.cores_gflops > 0, "cores_gflops");
  require(figures.gpu_bytes > 0, "gpu_bytes");
}

}  // namespace

void Network::use_transport(const TransportChoice& transport) {
  for (const TransportTrial& trial : transport.trials) {
    if (trial.transport != transport.used || trial.transport == Transport::Staged) continue;
    direct = true;
    if (trial.bytes_per_second > 0) gb_per_s = trial.bytes_per_second / kGiga;
  }
}

std::string to_json_text(const Figures& figures) { return nlohmann::json(figures).dump(1) + '\n'; }

Figures from_json_text(const std::string& text) {
  try {
    auto figures = nlohmann::json::parse(text, nullptr, true, /*ignore_comments=*/true).get<Figures>();
    validate(figures);
    return figures;
  } catch (const nlohmann::json::exception& failure) {
    throw std::runtime_error("the figures are damaged: " + cause_of(failure));
  }
}

Figures read_figures(const std::string& path) {
  const std::string text = load_input(path);
  try {
    return from_json_text(text);
  } catch (const std::runtime_error& failure) {
    throw InputError(path + ": " + failure.what());
  }
}

}  // namespace tandem::model
