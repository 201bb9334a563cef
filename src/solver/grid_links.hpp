#pragma once

#include "grid/position.hpp"
#include "lu/machinery.hpp"
#include "transport/carrier.hpp"

namespace tandem {

/// A rank's communicators and channels for one process grid. Ranks that sit out have them too, unused.
struct GridLinks {
  /// Collective over `world`.
  GridLinks(const Communicator& world, const Grid& shape, Carrier& carrier)
      : grid(shape),
        position(position_of(world.rank(), shape)),
        row(position ? world.split(position->row, position->col) : world.split(shape.p + world.rank(), 0)),
        column(position ? world.split(position->col, position->row)
                        : world.split(shape.q + world.rank(), 0)) {
    channels = {.panels = carrier.channel(row, false),
                .pivots = carrier.mpi_channel(column, true),
                .look_ahead_rows = carrier.channel(column, true),
                .trailing_rows = carrier.channel(column, false)};
    channels.panels->set_name("process row");
  }

  Grid grid;
  std::optional<Position> position;
  Communicator row;
  Communicator column;
  Channels channels;
};

}  // namespace tandem
