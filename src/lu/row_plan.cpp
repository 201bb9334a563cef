#include "lu/row_plan.hpp"

#include <numeric>
#include <unordered_map>

namespace tandem {
namespace {

// Replays the swaps. Returns, for each column, its pivot and the row, by its number before the step,
// that the swap put there.
std::vector<std::pair<Index, Index>> replay(Range step, ConstView origins) {
  std::vector<Index> in_top(step.size());
  std::iota(in_top.begin(), in_top.end(), step.begin);
  std::unordered_map<Index, Index> moved_to;
  std::vector<std::pair<Index, Index>> swaps;
  for (Index i = 0; i < step.size(); ++i) {
    const auto origin = static_cast<Index>(origins(i));
    const auto moved = moved_to.find(origin);
    const Index pivot = moved == moved_to.end() ? origin : moved->second;
    if (pivot < step.begin + i) throw std::logic_error("a panel's pivot rows are not a permutation");
    moved_to[in_top[i]] = pivot;
    if (pivot < step.end) in_top[pivot - step.begin] = in_top[i];
    swaps.emplace_back(pivot, in_top[i]);
  }
  return swaps;
}

}  // namespace

std::vector<Index> pivots_of_origins(Range step, ConstView origins) {
  std::vector<Index> pivots;
  for (const auto& swap : replay(step, origins)) pivots.push_back(swap.first);
  return pivots;
}

RowPlan::RowPlan(const Axis& rows, Range step, ConstView origins) {
  std::unordered_map<Index, Index> ends_in;  // the last row swapped into each place
  for (const auto& [place, row] : replay(step, origins)) ends_in[place] = row;

  using Lists = std::vector<std::vector<Index>>;
  Lists mine(1);
  Lists u_rows(rows.processes);
  Lists to(rows.processes);
  Lists from(rows.processes);
  for (Index i = 0; i < step.size(); ++i) {
    const auto origin = static_cast<Index>(origins(i));
    const int owner = rows.owner_of_global(origin);
    u_rows[owner].push_back(i);
    if (owner == rows.me) mine[0].push_back(rows.local_of_global(origin));
    if (origin < step.end) continue;
    const Index displaced = ends_in.at(origin);
    const int source = rows.owner_of_global(displaced);
    if (source == rows.me) to[owner].push_back(rows.local_of_global(displaced));
    if (owner == rows.me) from[source].push_back(rows.local_of_global(origin));
  }

  const auto append = [&](const Lists& lists) {
    RowList list{.place = {std::ssize(numbers), 0}};
    for (const std::vector<Index>& part : lists) {
      const Index begin = std::ssize(numbers) - list.place.begin;
      list.of_process.push_back({begin, begin + std::ssize(part)});
      for (const Index row : part) numbers.push_back(static_cast<double>(row));
    }
    list.place.end = std::ssize(numbers);
    return list;
  };
  my_pivots = append(mine);
  stacked = append(u_rows);
  leaving = append(to);
  arriving = append(from);
}

}  // namespace tandem
