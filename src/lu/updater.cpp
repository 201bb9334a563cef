#include "lu/updater.hpp"

namespace tandem {

Updater::Updater(const Context& context, const Balancer& balancer, Checksums* checksums)
    : context_(context),
      balancer_(balancer),
      checksums_(checksums),
      streamer_(*context.queues.stream_in, context.emulation.on(*context.queues.stream_update),
                *context.queues.stream_out, context.buffers.stream_tiles) {}

View Updater::u_of(const Panel& panel, Range cols) const {
  return context_.buffers.u.block({0, panel.width()}, cols);
}

void Updater::await_inputs(Queue& queue, const Panel& panel, Range chunk) const {
  queue.wait(panel.ready);
  context_.matrix.await(queue, chunk);
}

// Not timed by itself: every time stamp costs the critical path a few microseconds.
void Updater::look_ahead(Panel& panel, Range cols) {
  if (cols.empty()) return;
  const Lane lane{*context_.queues.panel, *context_.channels.look_ahead_rows, context_.buffers.exchange[0],
                  checksums_};
  await_inputs(lane.queue, panel, cols);
  context_.timeline.show("look-ahead", lane.queue, [&] {
    for (const Range chunk : cols.pieces(context_.layout.widest_chunk())) {
      swap_and_solve(context_, lane, panel, chunk, u_of(panel, chunk));
      store_u(context_, lane.queue, panel, chunk, u_of(panel, chunk));
    }
    for (const Slab& slab : context_.matrix.slabs(cols)) {
      if (!slab.resident) throw std::logic_error("a coming panel's columns are not on the engine");
      context_.emulation.on(lane.queue)
          .multiply_subtract(context_.emulation.l21_of(panel, lane.queue), u_of(panel, slab.cols),
                             slab.values.row_block(panel.below));
    }
  });
  const Event end = lane.queue.record();
  context_.matrix.in_use_until(cols, end);
  context_.emulation.l21_in_use_until(panel, end);
  panel.readers.push_back(end);
}

Span Updater::multiply(Queue& queue, Panel& panel, const Slab& slab, const Event& u_ready) {
  const View u = u_of(panel, slab.cols);
  const View c = slab.values.row_block(panel.below);
  const Factor l21 = context_.emulation.l21_of(panel, slab.resident ? queue : *context_.queues.stream_update);
  Span span;
  if (slab.resident) {
    queue.wait(u_ready);
    span = context_.timeline.measure(&PhaseSeconds::update, queue,
                                     [&] { context_.emulation.on(queue).multiply_subtract(l21, u, c); });
  } else {
    span = {u_ready, streamer_.multiply_subtract(u_ready, l21, u, c)};
    context_.timeline.note(&PhaseSeconds::update, *context_.queues.stream_update, span);
  }
  context_.matrix.in_use_until(slab.cols, span.end);
  context_.emulation.l21_in_use_until(panel, span.end);
  return span;
}

Index Updater::divide(const Panel& panel, Range cols) {
  const Layout& layout = context_.layout;
  const Index border = cpu_border(layout, balancer_, cols, panel.below.size(), panel.width());
  context_.matrix.move_window(*context_.queues.stream_out, *context_.queues.stream_in, border,
                              layout.cols.local_of_global(panel.step.begin), panel.top.begin);
  return std::max(border, context_.matrix.resident_end());
}

std::vector<Updater::Chunk> Updater::chunks_of(Range cols, Index old_resident_end) const {
  const Layout& layout = context_.layout;
  const Queues& queues = context_.queues;
  std::vector<Chunk> chunks;
  const auto add = [&](Range part, Queue& queue) {
    for (const Range chunk : layout.chunks_of(cols.intersect(part))) chunks.push_back({chunk, &queue});
  };
  if (layout.exchanges_rows()) {
    add(cols, *queues.prepare);  // the same chunks in the same order as the ranks above and below
  } else {
    const Index resident_end = context_.matrix.resident_end();
    add({0, std::min(old_resident_end, resident_end)}, *queues.prepare);
    add({old_resident_end, resident_end}, *queues.prepare_arriving);
    const Range on_host = cols.intersect({resident_end, cols.end});
    if (layout.cores_swap()) {
      // The cores stand still until they have all of their U, and each chunk's solve takes a while to pass.
      for (const Range chunk : on_host.pieces(layout.widest_chunk()))
        chunks.push_back({chunk, queues.prepare_on_host.get()});
    } else {
      add(on_host, *queues.prepare_on_host);
    }
  }
  return chunks;
}

Event Updater::prepare(Panel& panel, const Chunk& chunk) {
  const Lane lane{*chunk.queue, *context_.channels.trailing_rows, context_.buffers.exchange[1], checksums_};
  const View u = u_of(panel, chunk.cols);
  await_inputs(lane.queue, panel, chunk.cols);
  if (checksums_ != nullptr) checksums_->compare_due(lane.queue, chunk.cols);
  const auto add_work = [&] { swap_and_solve(context_, lane, panel, chunk.cols, u); };
  Event u_ready = context_.timeline.measure(&PhaseSeconds::swap, lane.queue, add_work).end;
  panel.readers.push_back(u_ready);

  Queue& store = chunk.cols.end > context_.matrix.resident_end() ? *context_.queues.stream_out : lane.queue;
  store.wait(u_ready);
  store_u(context_, store, panel, chunk.cols, u);
  context_.matrix.in_use_until(chunk.cols, store.record());
  return u_ready;
}

void Updater::trailing(Panel& panel, Index first) {
  LocalMatrix& matrix = context_.matrix;
  const Range cols{first, context_.layout.local_cols};
  const Index old_resident_end = matrix.resident_end();
  const Range cpu_cols{divide(panel, cols), cols.end};
  const Range engine_cols{first, cpu_cols.begin};
  if (checksums_ != nullptr) checksums_->begin_update(panel, cpu_cols.begin);

  const double column_flops = flops_per_column(panel.below.size(), panel.width());
  Update update{
      .column = panel.step.begin,
      .engine_flops = column_flops * static_cast<double>(engine_cols.size()),
      .cpu_flops = column_flops * static_cast<double>(cpu_cols.size()),
      .other_flops = column_flops * other_columns(context_.layout, cols, panel.below.size(), panel.width())};

  Event u_ready;
  for (const Chunk& chunk : chunks_of(cols, old_resident_end)) {
    u_ready = prepare(panel, chunk);
    Queue& queue = *context_.queues.update[chunks_++ % 2];
    for (const Slab& slab : matrix.slabs(chunk.cols.intersect(engine_cols))) {
      update.engine_spans.push_back(multiply(queue, panel, slab, u_ready));
    }
  }
  if (update.cpu_flops > 0) {
    const View c = matrix.slabs(cpu_cols).front().values.row_block(panel.below);
    matrix.in_use_until(cpu_cols,
                        update.cpu.emplace(context_, panel, u_of(panel, cpu_cols), c, u_ready).span().end);
  }
  context_.emulation.pass_on_from(panel);
  open_.push_back(std::move(update));
}

void Updater::retire(const Panel& panel) {
  Update update = std::move(open_.front());
  open_.pop_front();
  for (const Span& span : update.engine_spans) context_.scheduler.wait(span.end);
  if (context_.layout.on_gpu) account(update);
  for (const Event& reader : panel.readers) context_.scheduler.wait(reader);
}

void Updater::account(Update& update) {
  StepBalance step{.column = update.column};
  Effort gpu{.flops = update.engine_flops + update.other_flops + std::exchange(handed_over_flops_, 0)};
  if (!update.engine_spans.empty()) {
    const Event begin = update.engine_spans.front().begin;
    const double free_since = engine_end_.signal() != nullptr ? engine_end_.time() : begin.time();
    for (const Span& span : update.engine_spans) {
      if (engine_end_.signal() == nullptr || span.end.time() > engine_end_.time()) engine_end_ = span.end;
    }
    step.gpu_wait = std::max(0.0, begin.time() - free_since);
    gpu.seconds = engine_end_.time() - free_since - step.gpu_wait;
  }

  Effort cpu;
  if (update.cpu) {
    const Span& span = update.cpu->span();
    cpu = update.cpu->effort();
    if (span.begin.done() && cpu_end_.signal() != nullptr)
      step.cpu_wait = span.begin.time() - cpu_end_.time();
    cpu_end_ = span.end;
  }
  balancer_.observe(gpu, cpu);
  // With checksums, a fault could not be put down to one side if both had worked on a column.
  if (update.cpu && !balancer_.is_fixed() && checksums_ == nullptr) {
    const double next_flops = open_.empty() ? 0 : open_.front().engine_flops;
    handed_over_flops_ = update.cpu->hand_over_beyond(context_, balancer_.tolerable_backlog(next_flops));
  }
  balancer_.set_backlog(update.cpu ? update.cpu->backlog() : 0);

  const double flops = update.engine_flops + update.cpu_flops;
  const double cpu_flops = update.cpu_flops - handed_over_flops_;
  if (flops == 0) return;
  step.cpu_share = cpu_flops / flops;
  // Updates overlap, so one alone may seem faster than the GPU is.
  constexpr double kOlderWeight = 0.7;
  recent_gpu_ = {kOlderWeight * recent_gpu_.flops + gpu.flops,
                 kOlderWeight * recent_gpu_.seconds + gpu.seconds};
  step.gpu_gflops = recent_gpu_.gflops();
  step.cpu_gflops = cpu.gflops();
  tally_.flops += flops;
  tally_.cpu_flops += cpu_flops;
  tally_.steps.push_back(step);
}

UpdateTally Updater::finish() {
  context_.scheduler.wait(cpu_end_);
  if (checksums_ != nullptr) tally_.fault = checksums_->finish();
  tally_.emulated_flops = context_.emulation.emulated_flops();
  return std::move(tally_);
}

}  // namespace tandem
