#include "lu/layout.hpp"

#include <cmath>

#include "lu/buffers.hpp"

namespace tandem {
namespace {

constexpr Index kElementBytes = sizeof(double);
// More open panels than this cannot hide anything, and each costs a buffer and a pass of the queues.
constexpr Index kMostLookahead = 1024;

// Keeps on the GPU as many columns as its budget holds, and room on the host for the rest.
void fit_on_gpu(Layout& layout, Index budget) {
  if (bytes_needed(layout).gpu <= budget || layout.local_rows == 0) return;
  const Index step = layout.steps.widest();
  // The open panels' columns and the next one's are always on the GPU.
  const Index fewest = (layout.lookahead + 2) * step;
  if (fewest >= layout.local_cols) return;

  Layout streamed = layout;
  streamed.stream_tile = std::clamp<Index>(budget / kElementBytes / 64, 1024, layout.tuning.stream_tile);
  streamed.device_cols = 0;
  const Index room = (budget - bytes_needed(streamed).gpu) / kElementBytes / layout.local_rows;
  streamed.device_cols = std::max(fewest, round_down(room - kMostPadding, kAlignment));
  // A step's worth to spare, for finished columns to leave through before the next ones come in.
  streamed.host_cols = std::min(layout.local_cols, layout.local_cols - streamed.device_cols + step);
  streamed.host_cols = std::max(streamed.host_cols, layout.cpu_cols);
  if (bytes_needed(streamed).gpu < bytes_needed(layout).gpu) layout = streamed;
}

bool fits(const Layout& layout, const Memory& budget) {
  const Memory needed = bytes_needed(layout);
  return needed.host <= budget.host && needed.gpu <= budget.gpu;
}

Layout with_spare_panel(const Layout& layout, const Memory& budget) {
  Layout roomy = layout;
  roomy.has_spare_panel = layout.local_rows * layout.steps.widest() <= layout.tuning.spare_panel;
  return fits(roomy, budget) ? roomy : layout;
}

Index preferred_depth(LayoutPlanner trial) {
  const Tuning& tuning = trial.tuning;
  const Index budget = trial.sharing.budget.gpu;
  trial.gathered_rows = 0;
  trial.depth = trial.problem.algorithm.moduli > 0 ? tuning.widest_emulated_step : tuning.widest_step;
  const Layout usual = trial.plan(0);
  if (!usual.streams() && bytes_needed(usual).gpu <= budget) return trial.depth;
  // The deepest step that leaves the matrix a fair part of the GPU.
  for (trial.depth = std::max(trial.depth, tuning.widest_streamed_step); trial.depth > tuning.narrowest_step;
       trial.depth /= 2) {
    const Layout layout = trial.plan(0);
    const Index matrix_bytes = layout.local_rows * layout.device_cols * kElementBytes;
    if (bytes_needed(layout).gpu <= budget && matrix_bytes >= budget / 5 * 2) break;
  }
  return trial.depth;
}

// The tallest gathered panel that takes no room from the matrix.
Index preferred_gathered_rows(const LayoutPlanner& planner) {
  Layout layout(planner.problem, planner.position, planner.tuning, planner.on_gpu, planner.depth);
  if (!layout.exchanges_rows()) return 0;
  layout.gathered_rows = std::min(planner.problem.n, planner.tuning.gathered_rows);
  while (layout.gathered_rows > 0 && bytes_needed(layout).gpu > planner.sharing.budget.gpu)
    layout.gathered_rows /= 2;
  return layout.gathered_rows;
}

}  // namespace

Layout::Layout(const Problem& whole, Position position, const Tuning& sizes, bool has_gpu, Index step_depth)
    : problem(whole),
      tuning(sizes),
      on_gpu(has_gpu),
      rows{whole.nb, whole.grid.p, position.row},
      cols{whole.nb, whole.grid.q, position.col},
      local_rows(rows.local_of_global(whole.n)),
      local_cols(cols.local_of_global(whole.n + 1)),
      depth(step_depth),
      steps(whole, sizes, step_depth),
      lookahead(steps.count_up_to(std::min(whole.algorithm.lookahead, kMostLookahead))),
      device_cols(local_cols) {}

std::vector<Range> Layout::chunks_of(Range local) const {
  // An exchange of rows needs a second chunk to hide behind.
  const Index narrowest = std::min(tuning.narrowest_chunk, widest_chunk() / 2);
  const auto wanted = static_cast<Index>(static_cast<double>(local.size()) / tuning.fewest_chunks);
  return cut_in_chunks(local, std::clamp(wanted, narrowest, widest_chunk()));
}

TileShape Layout::emulated_tiles() const {
  // Small steps get small tiles, so that the workspace shrinks with the depth.
  const Index most = std::min(2 * steps.widest(), problem.n + 1);
  return {std::min(tuning.emulated_strip, most), std::min(tuning.emulated_tile, most)};
}

void LayoutPlanner::agree(const std::function<Index(Index)>& least) {
  // A smaller depth needs no more GPU memory, so the least suits every rank.
  depth = on_gpu ? least(preferred_depth(*this)) : tuning.widest_step;
  gathered_rows = tuning.gathered_rows > 0 ? least(preferred_gathered_rows(*this)) : 0;
}

Layout LayoutPlanner::plan(double cpu_share) const {
  Layout bare(problem, position, tuning, on_gpu, depth);
  bare.gathered_rows = gathered_rows;
  if (!on_gpu) return bare;
  const double share = std::min(1.0, sharing.cpu_share.value_or(cpu_share));
  auto cpu_cols = static_cast<Index>(std::ceil(share * static_cast<double>(bare.local_cols)));
  for (;; cpu_cols = cpu_cols > tuning.split_unit ? cpu_cols / 2 : 0) {
    Layout layout = bare;
    layout.host_cols = layout.cpu_cols = cpu_cols;
    fit_on_gpu(layout, sharing.budget.gpu);
    if (fits(layout, sharing.budget) || cpu_cols == 0 || sharing.cpu_share)
      return with_spare_panel(layout, sharing.budget);
  }
}

}  // namespace tandem
