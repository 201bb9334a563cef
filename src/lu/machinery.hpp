// The queues and channels that the LU runs on. They outlive a solve.
#pragma once

#include <array>
#include <memory>

#include "engine/host_engine.hpp"
#include "transport/channel.hpp"

namespace tandem {

/// Work shares a queue only where it may wait for all that came before it there.
struct Queues {
  Queues(Engine& engine, Scheduler& scheduler, WorkerPool& pool)
      : panel(engine.make_queue(Priority::Panel)),
        prepare(engine.make_queue(Priority::Prepare)),
        update{engine.make_queue(Priority::Bulk), engine.make_queue(Priority::Bulk)},
        stage_to_host(engine.make_queue(Priority::Panel)),
        stage_to_device(engine.make_queue(Priority::Panel)),
        prepare_arriving(engine.make_queue(Priority::Prepare)),
        prepare_on_host(engine.make_queue(Priority::Prepare)),
        feed_cores(engine.make_queue(Priority::Prepare)),
        take_over(engine.make_queue(Priority::Stream)),
        stream_in(engine.make_queue(Priority::Stream)),
        stream_update(engine.make_queue(Priority::Stream)),
        stream_out(engine.make_queue(Priority::Stream)),
        host_leaf(scheduler, pool, Priority::Panel),
        host_swap(scheduler, pool, Priority::Prepare),
        host_update(scheduler, pool, Priority::Bulk) {
    panel->set_name("panel");
    prepare->set_name("prepare");
    update[0]->set_name("update 1");
    update[1]->set_name("update 2");
    prepare_arriving->set_name("prepare arriving");
    prepare_on_host->set_name("prepare on host");
    stream_update->set_name("streamed");
    stream_out->set_name("stream out");
    host_update.set_name("cores");
  }

  std::unique_ptr<Queue> panel;    ///< the look-ahead and the panel: the critical path
  std::unique_ptr<Queue> prepare;  ///< row swaps and U for the trailing update
  /// Chunks take turns, so that one starts while the last tiles of another end.
  std::array<std::unique_ptr<Queue>, 2> update;

  /// Copies that are ready when they are added.
  std::unique_ptr<Queue> stage_to_host;
  std::unique_ptr<Queue> stage_to_device;

  /// With P = 1, for columns that are on their way to the GPU, and for those on the host.
  std::unique_ptr<Queue> prepare_arriving;
  std::unique_ptr<Queue> prepare_on_host;
  std::unique_ptr<Queue> feed_cores;  ///< L and U for the cores' share
  std::unique_ptr<Queue> take_over;

  /// All bulk traffic on the link, in order: a busy copy engine does not turn to another queue's copies.
  std::unique_ptr<Queue> stream_in;
  std::unique_ptr<Queue> stream_update;
  std::unique_ptr<Queue> stream_out;

  HostQueue host_leaf;
  HostQueue host_swap;
  HostQueue host_update;
};

struct Channels {
  std::unique_ptr<Channel> panels;  ///< along the process row; the others run along the column
  std::unique_ptr<Channel> pivots;
  std::unique_ptr<Channel> look_ahead_rows;  ///< and gathered panels
  std::unique_ptr<Channel> trailing_rows;
};

}  // namespace tandem
