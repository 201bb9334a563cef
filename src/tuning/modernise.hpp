// plan --from: an old HPL.dat, brought up to date for a machine.
#pragma once

#include "formats/hpl_dat.hpp"
#include "tuning/planner.hpp"

namespace tandem::tuning {

struct Modernised {
  HplDat file;
  Plan plan;                         ///< of its largest N
  std::vector<std::string> changes;  ///< each with its reason
};

/// Keeps the output, the threshold, what has no effect, and with `keeps_orders` the Ns that fit. Throws
/// InputError as make_plan does.
Modernised modernise(const HplDat& old, const Target& target, Wishes wishes, bool keeps_orders);

/// Why a plan's N is what it is: "the largest that ends within 10 min 00 s".
std::string explain_order(const Plan& plan, const Target& target, const Goal& goal);

}  // namespace tandem::tuning
