#pragma once

#include "grid/position.hpp"
#include "lu/machinery.hpp"
#include "transport/mpi_channel.hpp"

namespace tandem {

/// A rank's communicators and channels for one process grid. Ranks that sit out have them too, unused.
struct GridLinks {
  /// Collective over `world`.
  GridLinks(const Communicator& world, const Grid& shape, Scheduler& scheduler, const Staging& staging,
            const MpiOptions& options)
      : grid(shape),
        position(position_of(world.rank(), shape)),
        row(position ? world.split(position->row, position->col) : world.split(shape.p + world.rank(), 0)),
        column(position ? world.split(position->col, position->row)
                        : world.split(shape.q + world.rank(), 0)) {
    const auto along = [&](const Communicator& line, bool urgent) {
      return std::make_unique<MpiChannel>(scheduler, Communicator(line.handle()), staging, options, urgent);
    };
    channels = {.panels = along(row, false),
                .pivots = along(column, true),
                .look_ahead_rows = along(column, true),
                .trailing_rows = along(column, false)};
  }

  Grid grid;
  std::optional<Position> position;
  Communicator row;
  Communicator column;
  Channels channels;
};

}  // namespace tandem
