#include "engine/host_engine.hpp"

#include <sys/mman.h>

#include <cmath>
#include <cstdlib>
#include <new>

namespace tandem {
namespace {

// Work is counted in flops of DGEMM. Moving an element takes as long as about this many.
constexpr double kWorkPerElement = 40;
// About 50 us: less is not worth waking a thread for.
constexpr double kSmallestTile = 2e6;
// The driver runs urgent tiles between its polls, so they stay at a few milliseconds. Bulk tiles are
// long, to spread the cost of packing, but end often enough for their threads to help with the panel.
constexpr double kLargestUrgentTile = 2e8;
constexpr double kLargestBulkTile = 1e10;
// Tile edges are multiples of this, which suits the cache lines and every OpenBLAS kernel's unrolling.
constexpr Index kTileUnit = 48;
// Against a column of U: OpenBLAS reads L in short runs, which the processor does not fetch ahead.
constexpr Index kCostOfPackingL = 3;
// With fewer threads, packing the quarters costs more than their waiting does.
constexpr Index kThreadsPerQuarteredTile = 4;
// A leaf's threads meet after every column, which is worth it only with this many elements each.
constexpr Index kLeafElementsPerPart = 16384;

constexpr Index kHugePage = Index{2} << 20;

double work_of_moving(ConstView a) { return kWorkPerElement * static_cast<double>(a.size()); }

double work_of_product(ConstView a, ConstView c) {
  return 2 * static_cast<double>(c.size()) * static_cast<double>(a.cols) + work_of_moving(a) / 2;
}

// The thread on the driver's core takes its tiles from the end. It stands still while the driver works, and
// with a whole tile it would keep all the others waiting.
void quarter_last_tiles(std::vector<Tile>& tiles, Index count) {
  const auto first = tiles.end() - std::min(count, std::ssize(tiles));
  const std::vector<Tile> last(first, tiles.end());
  tiles.erase(first, tiles.end());
  for (const auto& [rows, cols] : last) {
    for (const Tile& part : cut_in_tiles(rows.size(), cols.size(), 4))
      tiles.push_back({part.rows.from(-rows.begin), part.cols.from(-cols.begin)});
  }
}

}  // namespace

std::vector<Tile> cut_in_tiles(Index rows, Index cols, Index count) {
  const Index most_down = ceil_div(rows, kTileUnit);
  const Index most_across = std::min(count, ceil_div(cols, kTileUnit));
  Index across = 1;
  for (Index other = 2; other <= most_across; ++other) {
    const auto packed = [&](Index parts) {
      return kCostOfPackingL * rows * parts + cols * ceil_div(count, parts);
    };
    if ((count % other == 0 || other == most_across) && packed(other) < packed(across)) across = other;
  }
  const Index down = std::min(most_down, ceil_div(count, across));

  std::vector<Tile> tiles;
  for (Index j = 0; j < across; ++j) {
    for (Index i = 0; i < down; ++i) {
      tiles.push_back({Range{0, rows}.part(i, down, kTileUnit), Range{0, cols}.part(j, across, kTileUnit)});
    }
  }
  return tiles;
}

Allocation allocate_host_memory(Index count) {
  const Index bytes = round_up(std::max<Index>(count, 1) * Index{sizeof(double)}, kHugePage);
  void* memory = std::aligned_alloc(kHugePage, bytes);
  if (memory == nullptr) throw std::bad_alloc();
  // Every row of a tile lies on another small page. Where this is refused, it is only slower.
  static_cast<void>(madvise(memory, bytes, MADV_HUGEPAGE));
  return {static_cast<double*>(memory), std::free};
}

Index HostQueue::tiles_for(double work) const {
  const auto worthwhile = static_cast<Index>(work / kSmallestTile);
  if (worthwhile <= threads()) return worthwhile;
  const double largest = priority_ <= Priority::Prepare ? kLargestUrgentTile : kLargestBulkTile;
  return round_up(static_cast<Index>(std::ceil(work / largest)), threads());
}

void HostQueue::parallel(Index tiles, std::function<void(Index)> run) {
  add([this, job = std::make_shared<TileJob>(priority_, tiles, std::move(run)), submitted = false]() mutable {
    if (std::exchange(submitted, true)) return job->finished() ? Poll::Done : Poll::Blocked;
    pool_.submit(job);
    return Poll::Advanced;
  });
}

void HostQueue::in_parts(Index extent, double work, std::function<void(Range)> run) {
  if (extent == 0 || work == 0) return;
  constexpr Index kUnit = 16;  // two parts do not share a cache line
  const Range all{0, extent};
  const Index parts = std::min(tiles_for(work), ceil_div(extent, kUnit));
  if (parts == 0) return call([run = std::move(run), all] { run(all); });
  parallel(parts, [run = std::move(run), all, parts](Index part) { run(all.part(part, parts, kUnit)); });
}

void HostQueue::fill(View a, double value) {
  in_parts(a.rows, work_of_moving(a), [=](Range rows) { host::fill(a.row_block(rows), value); });
}

void HostQueue::copy(ConstView from, View to) {
  if (to.cols > to.rows) return copy(from.transposed(), to.transposed());
  in_parts(to.rows, work_of_moving(to),
           [=](Range rows) { host::copy(from.row_block(rows), to.row_block(rows)); });
}

void HostQueue::generate(View a, const SystemBlock& block) {
  in_parts(a.rows, work_of_moving(a), [=](Range rows) {
    SystemBlock part = block;
    part.first_row += rows.begin;
    host::generate(a.row_block(rows), part);
  });
}

void HostQueue::number_rows(View numbers, const Axis& axis, Index first) {
  call([=] {
    for (Index i = 0; i < numbers.rows; ++i)
      numbers(i) = static_cast<double>(axis.global_of_local(first + i));
  });
}

void HostQueue::add_absolute_row_sums(ConstView a, View sums) {
  in_parts(a.rows, work_of_moving(a),
           [=](Range rows) { host::add_absolute_row_sums(a.row_block(rows), sums.row_block(rows)); });
}

void HostQueue::multiply_subtract(ConstView a, ConstView b, View c) {
  if (c.empty() || a.cols == 0) return;
  const Index count = tiles_for(work_of_product(a, c));
  if (count == 0) return call([=] { host::multiply_subtract(a, b, c); });
  std::vector<Tile> tiles = cut_in_tiles(c.rows, c.cols, count);
  if (priority_ > Priority::Prepare) quarter_last_tiles(tiles, threads() / kThreadsPerQuarteredTile);
  parallel(std::ssize(tiles), [=](Index which) {
    const auto [rows, cols] = tiles[which];
    host::multiply_subtract(a.row_block(rows), b.col_block(cols), c.block(rows, cols));
  });
}

void HostQueue::solve_unit_lower(ConstView l, View b) {
  in_parts(b.cols, work_of_product(l, b), [=](Range cols) { host::solve_unit_lower(l, b.col_block(cols)); });
}

void HostQueue::solve_upper(ConstView u, View x) {
  if (!x.empty()) call([=] { host::solve_upper(u, x); });
}

std::shared_ptr<const HostLeaf> HostQueue::factor_shared_leaf(View a, const LeafRows& rows, Order order,
                                                              const std::function<void(View)>& agree) {
  const Index parts = std::clamp<Index>(a.size() / kLeafElementsPerPart, 1, pool_.most_parts());
  auto leaf = std::make_shared<HostLeaf>(a, rows, order, parts);
  for (Index col = 0; col <= a.cols; ++col) {
    call([=, this] { pool_.fork_join(parts, [&](Index part) { leaf->search(col, part); }); });
    if (col == a.cols) break;
    call([=] { leaf->propose(); });
    agree(leaf->candidate());
    call([=] { leaf->accept(col); });
  }
  return leaf;
}

void HostQueue::factor_leaf(View panel, Range leaf, Order order) {
  const View below = panel.row_block({leaf.begin, panel.rows});
  const auto factored = factor_shared_leaf(below.col_block(leaf), {.shared = below.rows}, order, [](View) {});
  swap_rows(below.col_block({0, leaf.begin}), factored->partners());
  swap_rows(below.col_block({leaf.end, panel.cols}), factored->partners());
  call([factored] {});  // owns the partners until here
}

void HostQueue::swap_rows(View a, ConstView partners) {
  const double work = 4 * kWorkPerElement * static_cast<double>(a.cols * partners.rows);  // cache misses
  in_parts(a.cols, work, [=](Range cols) { host::swap_rows(a.col_block(cols), partners); });
}

void HostQueue::gather_rows(ConstView from, ConstView rows, View to) {
  in_parts(to.rows, work_of_moving(to),
           [=](Range some) { host::gather_rows(from, rows.row_block(some), to.row_block(some)); });
}

void HostQueue::scatter_rows(ConstView from, ConstView rows, View to) {
  in_parts(from.rows, work_of_moving(from),
           [=](Range some) { host::scatter_rows(from.row_block(some), rows.row_block(some), to); });
}

void HostQueue::pull_pivot_rows(View a, ConstView origins, Index first, View u) {
  in_parts(u.rows, 2 * work_of_moving(u),
           [=](Range some) { host::pull_pivot_rows(a, origins, first, u, some); });
}

}  // namespace tandem
