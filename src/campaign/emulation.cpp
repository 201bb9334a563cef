#include "campaign/emulation.hpp"

#include <fmt/core.h>

#include "formats/input_error.hpp"
#include "machine/agreement.hpp"

namespace tandem {
namespace {

std::string show_capability(int capability) { return fmt::format("{}.{}", capability / 10, capability % 10); }

}  // namespace

void require_able_to_emulate(const Communicator& world, int moduli, const std::optional<Gpu>& gpu) {
  // A launcher can give each rank its own command line, and only rank 0's would mark the results.
  const Index fewest = world.reduce(Index{moduli}, Reduction::Min);
  if (fewest != world.reduce(Index{moduli}, Reduction::Max))
    throw InputError("the ranks differ in --emulate-fp64; give all of them the same");
  if (moduli == 0) return;
  machine::together(world, [&] {
    if (!gpu) throw std::runtime_error("--emulate-fp64 needs a GPU, and this run is on CPUs");
    if (gpu->compute_capability >= kLeastCapabilityToEmulate) return;
    throw std::runtime_error(fmt::format(
        "--emulate-fp64 needs the INT8 tensor cores of compute capability {} or later, and the {} has {}",
        show_capability(kLeastCapabilityToEmulate), gpu->name, show_capability(gpu->compute_capability)));
  });
}

}  // namespace tandem
