#pragma once

#include "transport/carrier.hpp"

namespace tandem {

/// Collective. Tries what `wish` allows, and leaves `carrier` on the fastest that works. Throws
/// TransportError on all ranks if none does.
TransportChoice choose_transport(const Communicator& world, Transport wish, Carrier& carrier);

}  // namespace tandem
