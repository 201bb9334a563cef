// The options that several subcommands take.
#pragma once

#include "app/options.hpp"
#include "formats/provenance.hpp"
#include "machine/site.hpp"

namespace tandem {

inline constexpr double kDefaultStallSeconds = 300;

struct ClusterOptions {
  Transport transport = Transport::Auto;
  double stall_seconds = kDefaultStallSeconds;
};

/// A network as the user describes it, for each rank and direction.
struct LinkOptions {
  std::optional<double> gb_per_s;
  std::optional<double> latency_us;
};

namespace convert {

std::optional<double> share(Text text);  ///< none for auto
Transport transport(Text text);

}  // namespace convert

void add_options(const Options& options, machine::SiteOptions& site);
void add_options(const Options& options, Limits& limits);
void add_options(const Options& options, ClusterOptions& cluster);
void add_stall_timeout(const Options& options, double& seconds);  ///< which ClusterOptions include
void add_options(const Options& options, LinkOptions& link);      ///< under the caller's heading

}  // namespace tandem
