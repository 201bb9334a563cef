// Whether a job can emulate FP64, known before it opens a GPU or a file.
#pragma once

#include <optional>

#include "grid/communicator.hpp"
#include "tandem/hardware.hpp"

namespace tandem {

/// Collective, with this rank's `moduli` and `gpu`. Throws on all ranks if they differ in their moduli, or if
/// they ask for emulation and one of them has no GPU that is capable of it.
void require_able_to_emulate(const Communicator& world, int moduli, const std::optional<Gpu>& gpu);

}  // namespace tandem
