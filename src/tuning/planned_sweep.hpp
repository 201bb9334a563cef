// The planner inside a run: -N quick, -N auto, -N 80% and --nb auto.
#pragma once

#include "tuning/planner.hpp"

namespace tandem::tuning {

/// complete_sweep, with the planner's choices where the overrides ask for them. Pure.
Sweep plan_sweep(const Target& target, const Sweep& from_file, Overrides overrides);

/// Of all its timed parts.
double expected_seconds(const Target& target, const Sweep& sweep);

/// Collective. plan_sweep for the ranks of `provenance`, which need DGEMM rates for -N quick. It measures the
/// machine for some seconds if it has to, and adds a notice of what it chose. Throws InputError on all.
Sweep choose_sweep(const Communicator& world, const machine::Site& site, const Sweep& from_file,
                   const Overrides& overrides, Provenance& provenance);

}  // namespace tandem::tuning
