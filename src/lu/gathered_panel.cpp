#include "lu/gathered_panel.hpp"

namespace tandem {
namespace {

// Taking turns spreads the work and the traffic.
int root_of(const Layout& layout, const Panel& panel) {
  return layout.rows.owner_of_global(panel.step.begin);
}

Axis rows_of(const Layout& layout, int process) { return {layout.rows.nb, layout.rows.processes, process}; }

// The height of that process's Panel::values.
Index height_on(const Layout& layout, const Panel& panel, int process) {
  return panel.width() + rows_of(layout, process).local_of_global({panel.step.end, layout.problem.n}).size();
}

// Where the root keeps each process's Panel::storage.
std::vector<Range> places_of_parts(const Layout& layout, const Panel& panel) {
  std::vector<Range> places;
  Index end = 0;
  for (int process = 0; process < layout.rows.processes; ++process) {
    const Index begin = end;
    if (process != root_of(layout, panel)) end += panel.elements(height_on(layout, panel, process));
    places.push_back({begin, end});
  }
  return places;
}

void serve_as_root(const Context& context, const Panel& panel, const std::function<void(View)>& factor) {
  const Layout& layout = context.layout;
  Queue& queue = *context.queues.panel;
  Channel& channel = *context.channels.look_ahead_rows;
  const Range active{panel.step.begin, layout.problem.n};
  const View whole = panel.shaped(context.buffers.whole_panel, active.size());

  std::vector<Message> others;
  std::vector<View> parts;
  for (const Range place : places_of_parts(layout, panel)) {
    const auto process = static_cast<int>(parts.size());
    const View storage = place.empty() ? panel.storage : context.buffers.panel_parts.row_block(place);
    if (!place.empty()) others.push_back({process, storage});
    parts.push_back(panel.shaped(storage, height_on(layout, panel, process)));
  }
  const auto in_part = [&](const Run& run) {
    const Axis rows = rows_of(layout, run.owner);
    return parts[run.owner].row_block(
        rows.local_of_global(run.global).from(rows.local_of_global(panel.step.end) - panel.width()));
  };
  const auto in_whole = [&](const Run& run) { return whole.row_block(run.global.from(active.begin)); };

  for (const Message& other : others) channel.receive(other);
  queue.follow(channel);
  for (const Run& run : layout.rows.runs(active)) queue.copy(in_part(run), in_whole(run));

  factor(whole);

  const Range top{0, panel.width()};
  for (const View part : parts) queue.copy(whole.row_block(top), part.row_block(top));
  for (const Run& run : layout.rows.runs({panel.step.end, active.end}))
    queue.copy(in_whole(run), in_part(run));
  channel.follow(queue);
  for (const Message& other : others) channel.send(other);
}

}  // namespace

bool is_gathered(const Context& context, const Panel& panel) {
  const Layout& layout = context.layout;
  const Index height = layout.problem.n - panel.step.begin;
  // Each block of rows is copied by itself, which with more blocks than columns costs what it saves.
  return height <= layout.gathered_rows && height / layout.rows.nb <= panel.width() &&
         places_of_parts(layout, panel).back().end <= context.buffers.panel_parts.rows;
}

void factor_gathered(const Context& context, const Panel& panel, const std::function<void(View)>& factor) {
  Queue& queue = *context.queues.panel;
  Channel& channel = *context.channels.look_ahead_rows;
  const int root = root_of(context.layout, panel);

  channel.follow(queue);
  if (context.layout.rows.me == root) {
    serve_as_root(context, panel, factor);
  } else {
    channel.send({root, panel.storage});
    channel.receive({root, panel.storage});
  }
  queue.follow(channel);
}

}  // namespace tandem
