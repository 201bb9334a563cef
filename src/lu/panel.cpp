#include "lu/panel.hpp"

#include "lu/gathered_panel.hpp"
#include "lu/panel_recursion.hpp"
#include "lu/shared_leaf.hpp"

namespace tandem {
namespace {

// Calls visit(slab's values, the panel's columns) for my columns of the step.
template <class Visit>
void for_my_columns(const Context& context, const Panel& panel, const Visit& visit) {
  for (const Range run : context.layout.cols.my_runs(panel.step)) {
    const Range local = context.layout.cols.local_of_global(run);
    const Index shift = local.begin - (run.begin - panel.step.begin);
    for (const Slab& slab : context.matrix.slabs(local)) visit(slab.values, slab.cols.from(shift));
  }
}

// My top rows land just above my other rows: in their right places if P = 1, else until it is shared.
Range rows_as_copied(const Panel& panel, Range local) {
  return local.from(panel.below.begin - panel.width());
}

void collect_on_owner(const Context& context, const Panel& panel) {
  const Axis& cols = context.layout.cols;
  Queue& queue = *context.queues.panel;
  Channel& channel = *context.channels.panels;

  const Range active{panel.top.begin, panel.below.end};
  context.matrix.await(queue, cols.local_of_global(panel.step));
  for_my_columns(context, panel, [&](View slab, Range panel_cols) {
    queue.copy(slab.row_block(active), panel.values.block(rows_as_copied(panel, active), panel_cols));
  });

  for (const Run& run : cols.runs(panel.step)) {
    if (run.owner == panel.owner) continue;
    const View columns = panel.stored(run.global.from(panel.step.begin));
    if (cols.me == run.owner) {
      channel.follow(queue);
      channel.send({panel.owner, columns});
    } else if (cols.me == panel.owner) {
      channel.receive({run.owner, columns});
      queue.follow(channel);
    }
  }
}

// With a copy of the top block everywhere, a swap needs only the pivot row to travel.
void share_top_block(const Context& context, const Panel& panel) {
  const Axis& rows = context.layout.rows;
  Queue& queue = *context.queues.panel;
  Channel& channel = *context.channels.pivots;
  const Index width = panel.width();
  const View shared = context.buffers.top_block.as_row_major(width, width);

  for (const Range run : rows.my_runs(panel.step)) {
    queue.copy(panel.values.block(rows_as_copied(panel, rows.local_of_global(run)), {0, width}),
               shared.row_block(run.from(panel.step.begin)));
  }
  channel.follow(queue);
  for (const Run& run : rows.runs(panel.step)) {
    const Range part = run.global.from(panel.step.begin);
    channel.broadcast(context.buffers.top_block.row_block({part.begin * width, part.end * width}), run.owner);
  }
  queue.follow(channel);
  queue.copy(shared, panel.top_block());
}

void factor(const Context& context, const Panel& panel) {
  const Layout& layout = context.layout;
  const Algorithm& algorithm = layout.problem.algorithm;
  Queue& queue = *context.queues.panel;
  const Multiplier multiplier = context.emulation.on(queue);
  const Index width = panel.width();

  const auto factor_whole = [&](View whole) {
    queue.number_rows(whole.column(width), Axis{}, panel.step.begin);
    factor_recursively(multiplier, whole, width, algorithm,
                       context.engine.leaf_width(whole.rows, algorithm.nbmin),
                       [&](Range leaf) { queue.factor_leaf(whole, leaf, algorithm.pfact); });
  };
  if (!layout.exchanges_rows()) return factor_whole(panel.values);
  if (is_gathered(context, panel)) return factor_gathered(context, panel, factor_whole);

  share_top_block(context, panel);
  queue.number_rows(panel.origins().row_block({0, width}), Axis{}, panel.step.begin);
  queue.number_rows(panel.origins().row_block({width, panel.values.rows}), layout.rows, panel.below.begin);
  factor_recursively(multiplier, panel.values, width, algorithm, layout.shared_leaf_width(),
                     [&](Range leaf) { factor_shared_leaf(context, panel, leaf); });
}

void broadcast(const Context& context, const Panel& panel) {
  const Layout& layout = context.layout;
  Channel& channel = *context.channels.panels;
  const Broadcast variant = layout.problem.algorithm.broadcast;
  if (variant == Broadcast::Native) return channel.broadcast(panel.storage, panel.owner);

  const Range all{0, panel.storage.rows};
  const Route route =
      broadcast_route(variant, layout.cols, panel.owner, ceil_div(all.size(), layout.tuning.broadcast_piece));
  channel.run(route, panel.storage,
              [&](Index piece) { return all.part(piece, route.pieces, kAlignment).begin; });
}

}  // namespace

Panel::Panel(const Context& context, Range columns, Index step_number, int process_column)
    : step(columns),
      slot(step_number % context.layout.panel_slots()),
      owner(process_column),
      top(context.layout.rows.local_of_global(columns)),
      below{top.end, context.layout.local_rows} {
  const Index rows = width() + below.size();
  storage = context.buffers.panels.column(slot).row_block({0, elements(rows)});
  values = shaped(storage, rows);
}

void factor_and_broadcast(const Context& context, Panel& panel, const Event& buffer_free) {
  const Axis& cols = context.layout.cols;
  Queue& queue = *context.queues.panel;
  Channel& channel = *context.channels.panels;

  channel.wait(buffer_free);
  if (cols.me == panel.owner || !cols.local_of_global(panel.step).empty()) {
    queue.wait(buffer_free);
    collect_on_owner(context, panel);
  }
  if (cols.me == panel.owner) {
    panel.ready = context.timeline.measure(&PhaseSeconds::panel, queue, [&] { factor(context, panel); }).end;
  }
  if (cols.processes == 1) return;

  channel.wait(panel.ready);
  const Event ended =
      context.timeline.measure(&PhaseSeconds::broadcast, channel, [&] { broadcast(context, panel); }).end;
  if (cols.me != panel.owner) panel.ready = ended;
  panel.readers.push_back(ended);
}

void store_top_block(const Context& context, Panel& panel) {
  const Layout& layout = context.layout;
  Queue& queue = *context.queues.prepare;
  queue.wait(panel.ready);

  const View record = context.buffers.record.row_block(panel.step);
  queue.copy(panel.origins().row_block({0, panel.width()}), record.column(0));
  queue.copy(panel.top_block().diagonal(), record.column(1));
  const std::vector<Range> my_rows = layout.rows.my_runs(panel.step);
  for_my_columns(context, panel, [&](View slab, Range panel_cols) {
    for (const Range run : my_rows) {
      const Range panel_rows = run.from(panel.step.begin);
      if (panel_rows.begin >= panel_cols.end) break;
      queue.copy(panel.values.block(panel_rows, panel_cols),
                 slab.row_block(layout.rows.local_of_global(run)));
    }
  });

  const Event stored = queue.record();
  context.matrix.in_use_until(layout.cols.local_of_global(panel.step), stored);
  panel.readers.push_back(stored);
}

}  // namespace tandem
