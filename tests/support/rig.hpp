// The solver under test. One test body serves every engine: the variable TANDEM_RIG picks it.
//
//   host      the product as it runs on CPUs
//   shuffled  the same with tiny chunks and pieces, a transport that buffers nothing, and a scheduler
//             that delays and reorders whatever the events allow, so that a missing dependency fails
//   stand-in  shuffled, with a second host engine in the GPU's place
//   gpu       the product as it runs on a GPU
//   gpu-tiny  shuffled, on the GPU
//
// On the last three, TANDEM_TRANSPORT takes the values of --transport; the default is staged.
#pragma once

#include <memory>
#include <vector>

#include "solver/solver_impl.hpp"

namespace tandem::testing {

struct RigOptions {
  int threads = 2;
  double stand_in_gflops = 0;  ///< slows the stand-in's DGEMM to this; 0 leaves it
  std::optional<int> gpu_sms;
};

/// Ends the program as skipped if the rig needs a GPU and there is none.
Resources rig_resources(const RigOptions& options = {});
SolverParts rig_parts(const RigOptions& options = {});
std::unique_ptr<Solver> make_solver(const RigOptions& options = {});

/// True for the stand-in too.
bool rig_has_gpu();
/// True if the rig's sizes are shrunk.
bool rig_is_tiny();

int world_rank();
/// Every shape that fills the world, in both mappings, and one that leaves a rank out.
std::vector<Grid> grids();

}  // namespace tandem::testing
