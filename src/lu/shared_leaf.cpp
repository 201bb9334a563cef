#include "lu/shared_leaf.hpp"

#include <bit>

namespace tandem {
namespace {

// Each value comes from one rank and is all zero bits on the others, so this is exact and idempotent.
void merge_bits(View mine, ConstView other) {
  for (Index i = 0; i < mine.rows; ++i) {
    mine(i) =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(mine(i)) | std::bit_cast<std::uint64_t>(other(i)));
  }
}

// Makes every rank's `rows` the ones of the ranks that supplied the pivots.
void share_pivot_rows(const Context& context, View rows, const std::shared_ptr<const HostLeaf>& leaf) {
  Queue& queue = *context.queues.panel;
  Channel& channel = *context.channels.pivots;
  const View values = context.buffers.host_pivot_rows.column(0).row_block({0, rows.size()});
  const View on_host = values.as_row_major(rows.rows, rows.cols);

  queue.copy(rows, on_host);
  channel.follow(queue);
  channel.call([leaf, on_host] {
    for (Index row = 0; row < on_host.rows; ++row) {
      if (!leaf->supplied(row)) host::fill(on_host.row_block({row, row + 1}), 0);
    }
  });
  channel.combine_all(context.layout.rows, values, context.buffers.host_pivot_rows.column(1), merge_bits);
  queue.follow(channel);
  queue.copy(on_host, rows);
}

}  // namespace

void factor_shared_leaf(const Context& context, const Panel& panel, Range leaf) {
  const Layout& layout = context.layout;
  const Buffers& buffers = context.buffers;
  Queue& queue = *context.queues.panel;
  HostQueue& host = context.queues.host_leaf;
  Channel& channel = *context.channels.pivots;

  const View active = panel.values.row_block({leaf.begin, panel.values.rows});
  const View columns = active.col_block(leaf);
  const View on_host =
      layout.on_gpu
          ? buffers.host_leaf.as_column_major(padded(columns.rows), columns.cols).row_block({0, columns.rows})
          : columns;
  const LeafRows rows{.first = panel.step.begin + leaf.begin,
                      .shared = panel.width() - leaf.begin,
                      .axis = layout.rows,
                      .first_own = panel.below.begin};

  if (layout.on_gpu) queue.copy(columns, on_host);
  host.follow(queue);
  const auto factored =
      host.factor_shared_leaf(on_host, rows, layout.problem.algorithm.pfact, [&](View candidate) {
        channel.follow(host);
        channel.combine_all(layout.rows, candidate, buffers.host_pivot_rows.column(1), HostLeaf::keep_better);
        host.follow(channel);
      });
  const View partners = buffers.host_partners.row_block({0, leaf.size()});
  host.copy(factored->partners(), partners);
  queue.follow(host);
  if (layout.on_gpu) queue.copy(on_host, columns);

  queue.swap_rows(active.col_block({0, leaf.begin}), partners);
  queue.swap_rows(active.col_block({leaf.end, active.cols}), partners);
  share_pivot_rows(context, active.row_block({0, leaf.size()}), factored);
}

}  // namespace tandem
