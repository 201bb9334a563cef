#include "lu/back_solve.hpp"

namespace tandem {
namespace {

// Every rank keeps, for its rows, its part of y - U x. From the last diagonal block to the first: the
// block's process row sums those parts on the block's owner, which solves, and sends that piece of x up
// its process column, which subtracts it from its parts.
class BackSolve {
 public:
  explicit BackSolve(const Context& context)
      : context_(context),
        rows_(context.layout.rows),
        cols_(context.layout.cols),
        queue_(*context.queues.panel),
        sums_(context.buffers.row_vectors.column(0).row_block({0, context.layout.local_rows})),
        x_(context.buffers.col_vectors.column(0)) {}

  ConstView run() {
    const Layout& layout = context_.layout;
    const Index n = layout.problem.n;
    start_from_y(cols_.local_of_global({n, n + 1}));

    const bool one_rank = rows_.processes == 1 && cols_.processes == 1;
    const Index owned = one_rank ? n : layout.problem.nb;
    for (Index end = n; end > 0;) {
      const Index block_begin = round_down(end - 1, owned);
      const Range block{block_begin + round_down(end - 1 - block_begin, layout.tuning.back_solve_block), end};
      const Position owner{rows_.owner_of_global(block.begin), cols_.owner_of_global(block.begin)};
      if (rows_.me == owner.row) sum_on_owner(rows_.local_of_global(block), owner.col);
      if (cols_.me == owner.col) {
        if (rows_.me == owner.row) solve(rows_.local_of_global(block), cols_.local_of_global(block));
        subtract_above(block, owner.row);
      }
      end = block.begin;
    }
    return x_.row_block(cols_.local_of_global({0, n}));
  }

 private:
  void start_from_y(Range b) {
    context_.matrix.await(queue_, {0, context_.layout.local_cols});
    queue_.fill(context_.buffers.minus_ones, -1);
    if (b.empty()) {
      queue_.fill(sums_, 0);
    } else {
      queue_.copy(context_.matrix.slabs(b).front().values, sums_);
    }
    next_rows_ready_ = queue_.record();
  }

  void sum_on_owner(Range rows, int owner) {
    if (cols_.processes == 1) return;
    Channel& channel = *context_.channels.panels;
    if (cols_.me != owner) {
      channel.wait(next_rows_ready_);
      return channel.send({owner, sums_.row_block(rows)});
    }
    const View parts = context_.buffers.partial_sums.row_block({0, rows.size()});
    channel.wait(parts_added_);
    // The next process column solved the block before this one, and so sends last.
    for (int distance = cols_.processes - 1; distance > 0; --distance) {
      channel.receive({cols_.neighbour(distance), parts.column(distance - 1)});
    }
    queue_.follow(channel);
    queue_.multiply_subtract(parts, context_.buffers.minus_ones.row_block({0, parts.cols}),
                             sums_.row_block(rows));
    parts_added_ = queue_.record();
  }

  void solve(Range rows, Range cols) {
    queue_.copy(sums_.row_block(rows), x_.row_block(cols));
    std::vector<Slab> slabs = context_.matrix.slabs(cols);
    std::ranges::reverse(slabs);
    for (const Slab& slab : slabs) {
      const Range diagonal = slab.cols.from(cols.begin - rows.begin);
      queue_.solve_upper(slab.values.row_block(diagonal), x_.row_block(slab.cols));
      queue_.multiply_subtract(slab.values.row_block({rows.begin, diagonal.begin}), x_.row_block(slab.cols),
                               x_.row_block({cols.begin, slab.cols.begin}));
    }
  }

  void subtract_above(Range block, int owner) {
    const Range cols = cols_.local_of_global(block);
    if (rows_.processes > 1) {
      Channel& channel = *context_.channels.pivots;
      if (rows_.me == owner) channel.follow(queue_);
      channel.broadcast(x_.row_block(cols), owner);
      if (rows_.me != owner) queue_.follow(channel);
    }
    // First the rows that are solved before this process column's next turn; the rest has until then.
    const Index next_turn = round_down(block.begin, cols_.nb) - (cols_.processes - 1) * cols_.nb;
    const Index soon = cols_.processes == 1 ? block.begin : std::max<Index>(0, next_turn);
    subtract(rows_.local_of_global({soon, block.begin}), cols);
    next_rows_ready_ = queue_.record();
    subtract(rows_.local_of_global({0, soon}), cols);
  }

  void subtract(Range rows, Range cols) {
    for (const Slab& slab : context_.matrix.slabs(cols)) {
      const ConstView u = slab.values.row_block(rows);
      if (!slab.resident && context_.layout.streams()) {
        subtract_with_cores(u, x_.row_block(slab.cols), sums_.row_block(rows));
      } else {
        queue_.multiply_subtract(u, x_.row_block(slab.cols), sums_.row_block(rows));
      }
    }
  }

  // The GPU reads a `u` on the host at the link's speed, which is that of some eight cores.
  void subtract_with_cores(ConstView u, ConstView x, View sums) {
    HostQueue& cores = context_.queues.host_update;
    const Range theirs{0, u.rows * cores.threads() / (cores.threads() + 8)};
    const Range mine{theirs.end, u.rows};
    const View host_x = context_.buffers.host_x.row_block({0, x.rows});
    const View host_sums = context_.buffers.host_sums.row_block(theirs);

    queue_.copy(x, host_x);
    queue_.copy(sums.row_block(theirs), host_sums);
    cores.follow(queue_);
    cores.multiply_subtract(u.row_block(theirs), host_x, host_sums);
    queue_.multiply_subtract(u.row_block(mine), x, sums.row_block(mine));
    queue_.follow(cores);
    queue_.copy(host_sums, sums.row_block(theirs));
  }

  const Context& context_;
  const Axis& rows_;
  const Axis& cols_;
  Queue& queue_;
  View sums_;
  View x_;
  Event next_rows_ready_;
  Event parts_added_;
};

}  // namespace

ConstView back_solve(const Context& context) {
  Queue& queue = *context.queues.panel;
  ConstView x;
  const Span span =
      context.timeline.measure(&PhaseSeconds::back_solve, queue, [&] { x = BackSolve(context).run(); });
  context.scheduler.wait(span.end);
  context.channels.panels->finish();
  context.channels.pivots->finish();
  return x;
}

}  // namespace tandem
