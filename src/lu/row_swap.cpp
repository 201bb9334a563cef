#include "lu/row_swap.hpp"

namespace tandem {
namespace {

void plan_rows(const Context& context, Panel& panel) {
  const View on_host = context.buffers.host_row_lists.column(panel.slot);
  const Range top{0, panel.width()};
  context.scheduler.wait(panel.ready);
  context.queues.stage_to_host->copy(panel.origins().row_block(top), on_host.row_block(top));
  context.queues.stage_to_host->finish();

  const std::vector<double>& numbers =
      panel.row_plan.emplace(context.layout.rows, panel.step, on_host).numbers;
  const Range used{0, std::ssize(numbers)};
  std::copy(numbers.begin(), numbers.end(), on_host.data);
  Queue& upload = *context.queues.stage_to_device;
  upload.copy(on_host.row_block(used), context.buffers.row_lists.column(panel.slot).row_block(used));
  panel.row_lists_uploaded = upload.record();
}

// One chunk with P > 1. Each process row collects the pivot rows for its piece of the columns and solves
// that piece; then the pieces are gathered on all. What is sent depends on the step and the chunk alone.
class Exchange {
 public:
  Exchange(const Context& context, const Lane& lane, const Panel& panel, const RowPlan& plan, Range chunk)
      : context_(context),
        lane_(lane),
        panel_(panel),
        plan_(plan),
        rows_(context.layout.rows),
        chunk_(chunk) {}

  void run(View u) const {
    pack();
    spread();
    const View my_piece = solved(0).as_row_major(panel_.width(), piece(rows_.me).size());
    lane_.queue.scatter_rows(stacked().as_row_major(my_piece.rows, my_piece.cols), list(plan_.stacked),
                             my_piece);
    context_.emulation.on(lane_.queue).solve_unit_lower(panel_.top_block(), my_piece);
    lane_.channel.follow(lane_.queue);
    gather_pieces();
    place_displaced_rows();
    lane_.queue.follow(lane_.channel);
    for (int i = 0; i < rows_.processes; ++i) {
      const View to = u.col_block(piece(rows_.neighbour(i)));
      lane_.queue.copy(solved(i).as_row_major(to.rows, to.cols), to);
    }
  }

 private:
  [[nodiscard]] Range piece(int process) const {
    return piece_to_solve(chunk_.size(), process, rows_.processes);
  }

  [[nodiscard]] ConstView list(const RowList& list) const {
    return context_.buffers.row_lists.column(panel_.slot).row_block(list.place);
  }

  static View part(View buffer, Range units, Index unit) {
    return buffer.row_block({units.begin * unit, units.end * unit});
  }
  [[nodiscard]] View my_pivots_for(int process) const {
    return part(lane_.buffers.pivots, piece(process), plan_.my_pivots.place.size());
  }
  [[nodiscard]] View stacked() const { return lane_.buffers.stacked; }
  [[nodiscard]] View pivots_from(int process) const {
    return part(stacked(), plan_.stacked.of_process[process], piece(rows_.me).size());
  }
  [[nodiscard]] View leaving_for(int process) const {
    return part(lane_.buffers.leaving, plan_.leaving.of_process[process], chunk_.size());
  }
  [[nodiscard]] View arriving_from(int process) const {
    return part(lane_.buffers.arriving, plan_.arriving.of_process[process], chunk_.size());
  }

  // The solved pieces are stored from mine onward, going round.
  [[nodiscard]] Index solved_start(Index i) const {
    const Index process = rows_.me + i;
    const Index laps = process / rows_.processes;
    const Index column = laps * chunk_.size() + piece(static_cast<int>(process % rows_.processes)).begin;
    return (column - piece(rows_.me).begin) * panel_.width();
  }
  [[nodiscard]] View solved(Index i) const {
    return lane_.buffers.pivots.row_block({solved_start(i), solved_start(i + 1)});
  }

  void gather_rows(const RowList& rows, Range cols, View buffer) const {
    const View to = buffer.as_row_major(rows.place.size(), cols.size());
    for (const Slab& slab : context_.matrix.slabs(cols)) {
      lane_.queue.gather_rows(slab.values, list(rows), to.col_block(slab.cols.from(cols.begin)));
    }
    if (lane_.checksums != nullptr) lane_.checksums->subtract_rows(lane_.queue, to, cols);
  }

  void pack() const {
    for (int process = 0; process < rows_.processes; ++process) {
      gather_rows(plan_.my_pivots, piece(process).from(-chunk_.begin), my_pivots_for(process));
    }
    gather_rows(plan_.leaving, chunk_, lane_.buffers.leaving);
    lane_.queue.copy(my_pivots_for(rows_.me), pivots_from(rows_.me));
    lane_.queue.copy(leaving_for(rows_.me), arriving_from(rows_.me));
  }

  void spread() const {
    lane_.channel.follow(lane_.queue);
    std::vector<Shift> rounds;
    for (int distance = 1; distance < rows_.processes; ++distance) {
      const int to = rows_.neighbour(distance);
      const int from = rows_.neighbour(-distance);
      rounds.push_back({{to, my_pivots_for(to)}, {from, pivots_from(from)}});
      rounds.push_back({{to, leaving_for(to)}, {from, arriving_from(from)}});
    }
    lane_.channel.exchange(rounds);
    lane_.queue.follow(lane_.channel);
  }

  void gather_pieces() const {
    const bool doubling = gathers_by_doubling(context_.layout.problem.algorithm, chunk_.size());
    lane_.channel.run(all_gather_route(doubling, rows_), lane_.buffers.pivots,
                      [&](Index i) { return solved_start(i); });
  }

  void place_displaced_rows() const {
    const View from = lane_.buffers.arriving.as_row_major(plan_.arriving.place.size(), chunk_.size());
    for (const Slab& slab : context_.matrix.slabs(chunk_)) {
      lane_.queue.scatter_rows(from.col_block(slab.cols.from(chunk_.begin)), list(plan_.arriving),
                               slab.values);
    }
    if (lane_.checksums != nullptr) lane_.checksums->add_rows(lane_.queue, from, chunk_);
  }

  const Context& context_;
  const Lane& lane_;
  const Panel& panel_;
  const RowPlan& plan_;
  const Axis& rows_;
  Range chunk_;
};

// Across the link, the GPU would hold its multiprocessors for every row's round trip. The cores are waiting
// for these columns anyway.
void pull_with_cores(const Context& context, Queue& queue, const Panel& panel, View a, View u) {
  HostQueue& cores = context.queues.host_swap;
  const View origins = context.buffers.host_origins.row_block({0, panel.values.rows});
  const View rows = context.buffers.host_pulled.block({0, u.rows}, {0, u.cols});
  queue.copy(panel.origins(), origins);
  cores.follow(queue);
  cores.pull_pivot_rows(a, origins, panel.step.begin, rows);
  queue.follow(cores);
  queue.copy(rows, u);
}

void pull(const Context& context, Queue& queue, const Panel& panel, const Slab& slab, View u) {
  if (!slab.resident && context.layout.cores_swap())
    return pull_with_cores(context, queue, panel, slab.values, u);
  queue.pull_pivot_rows(slab.values, panel.origins(), panel.step.begin, u);
}

}  // namespace

void swap_and_solve(const Context& context, const Lane& lane, Panel& panel, Range chunk, View u) {
  if (context.layout.exchanges_rows()) {
    if (!panel.row_plan) plan_rows(context, panel);
    lane.queue.wait(panel.row_lists_uploaded);
    Exchange(context, lane, panel, panel.row_plan.value(), chunk).run(u);
  } else {
    for (const Slab& slab : context.matrix.slabs(chunk)) {
      pull(context, lane.queue, panel, slab, u.col_block(slab.cols.from(chunk.begin)));
    }
    if (lane.checksums != nullptr) lane.checksums->subtract_rows(lane.queue, u, chunk);
    context.emulation.on(lane.queue).solve_unit_lower(panel.top_block(), u);
  }
  if (lane.checksums != nullptr) lane.checksums->update(lane.queue, panel, u, chunk);
}

void store_u(const Context& context, Queue& queue, const Panel& panel, Range chunk, ConstView u) {
  const Axis& rows = context.layout.rows;
  for (const Range run : rows.my_runs(panel.step)) {
    for (const Slab& slab : context.matrix.slabs(chunk)) {
      queue.copy(u.block(run.from(panel.step.begin), slab.cols.from(chunk.begin)),
                 slab.values.row_block(rows.local_of_global(run)));
    }
  }
}

}  // namespace tandem
