#include "solver/outcome.hpp"

#include <cmath>
#include <cstring>

#include "problem/system.hpp"

namespace tandem {
namespace {

std::vector<double> fetch(Queue& queue, ConstView vector) {
  std::vector<double> values(vector.rows);
  queue.copy(vector, View::vector(values.data(), vector.rows));
  queue.finish();
  return values;
}

}  // namespace

void read_solution(const Context& context, const GridLinks& links, ConstView local_x, Result& result) {
  const Layout& layout = context.layout;
  Queue& queue = *context.queues.panel;
  const Index n = layout.problem.n;

  const std::vector<double> mine = fetch(queue, local_x);
  result.x.assign(n, 0);
  for (Index col = 0; col < local_x.rows; ++col) result.x[layout.cols.global_of_local(col)] = mine[col];
  links.row.reduce(result.x, Reduction::Sum);

  queue.follow(*context.queues.prepare);
  const View record = context.buffers.record.row_block({0, n});
  const std::vector<double> origins = fetch(queue, record.column(0));
  for (Range step = layout.steps.starting_at(0); !step.empty(); step = layout.steps.starting_at(step.end)) {
    const std::vector<Index> pivots =
        pivots_of_origins(step, ConstView::vector(&origins[step.begin], step.size()));
    result.pivots.insert(result.pivots.end(), pivots.begin(), pivots.end());
  }

  const std::vector<double> diagonal = fetch(queue, record.column(1));
  const auto not_finite = [](double value) { return !std::isfinite(value); };
  const auto bad =
      std::find_if(diagonal.begin(), diagonal.end(), [&](double d) { return d == 0 || not_finite(d); });
  if (bad != diagonal.end() && *bad == 0) {
    result.status = Status::ZeroPivot;
    result.zero_pivot = bad - diagonal.begin();
  } else if (bad != diagonal.end() || std::any_of(result.x.begin(), result.x.end(), not_finite)) {
    result.status = Status::NotFinite;
  }
}

void agree_on_result(const Communicator& world, Index n, Result& result) {
  Check norms = result.check.value_or(Check{});
  auto not_finite = static_cast<double>(result.status == Status::NotFinite);
  auto zero_pivot = static_cast<double>(result.zero_pivot);
  auto depth = static_cast<double>(result.update_depth);
  auto columns = static_cast<double>(result.columns);
  auto checked = static_cast<double>(result.check.has_value());
  PhaseSeconds& phases = result.phases;
  const std::array fields{&not_finite,     &zero_pivot,    &depth,        &checked,
                          &result.seconds, &phases.setup,  &phases.panel, &phases.broadcast,
                          &phases.swap,    &phases.update, &phases.check, &phases.back_solve,
                          &norms.r_inf,    &norms.a_inf,   &norms.a_one,  &norms.x_inf,
                          &norms.x_one,    &norms.b_inf,   &columns};

  std::vector<double> values(fields.size());
  std::transform(fields.begin(), fields.end(), values.begin(), [](const double* field) { return *field; });
  // Each rank has filled in only its own. They ride along, since a collective would slow a sweep of small
  // tests.
  values.insert(values.end(), result.compute_seconds.begin(), result.compute_seconds.end());
  world.reduce(values, Reduction::Max);
  for (std::size_t i = 0; i < fields.size(); ++i) *fields[i] = values[i];
  result.compute_seconds.assign(values.begin() + fields.size(), values.end());

  result.zero_pivot = static_cast<Index>(zero_pivot);
  result.update_depth = static_cast<Index>(depth);
  result.columns = static_cast<Index>(columns);
  result.status = not_finite > 0 ? Status::NotFinite : Status::Solved;
  if (zero_pivot >= 0) result.status = Status::ZeroPivot;
  result.gflops = result.seconds > 0 ? credited_flops(n) / result.seconds / 1e9 : 0;

  // With an infinite pivot x can be finite, and wrong by any amount.
  norms.residual = not_finite > 0 ? std::numeric_limits<double>::quiet_NaN() : scaled_residual(norms, n);
  result.check = checked > 0 && zero_pivot < 0 ? std::optional(norms) : std::nullopt;
}

std::vector<Fault> agree_on_faults(const Communicator& world, const std::optional<Fault>& mine) {
  std::string bytes(mine ? sizeof(Fault) : 0, 0);
  if (mine) std::memcpy(bytes.data(), &*mine, bytes.size());
  const std::vector<std::string> all = world.gather(bytes, std::nullopt);
  std::vector<Fault> faults;
  for (int rank = 0; rank < world.size(); ++rank) {
    if (all[rank].empty()) continue;
    std::memcpy(&faults.emplace_back(), all[rank].data(), sizeof(Fault));
    faults.back().rank = rank;
  }
  std::ranges::sort(faults, comes_before);
  // A huge value spreads to other ranks, where its rounding errors then exceed the bound.
  constexpr double kConsequence = 1e-6;
  const Fault first = faults.empty() ? Fault{} : faults.front();
  std::erase_if(faults, [&](const Fault& fault) {
    return fault.end_column > first.end_column || fault.error < kConsequence * first.error;
  });
  return faults;
}

void agree_on_shares(const Communicator& world, Index n, UpdateTally tally, bool streamed, Result& result) {
  std::array sums{tally.flops, tally.cpu_flops, static_cast<double>(streamed), tally.emulated_flops};
  world.reduce(sums, Reduction::Sum);
  result.cpu_share = sums[0] > 0 ? sums[1] / sums[0] : 0;
  result.streamed = sums[2] > 0;
  // With P > 1 every process row repeats some of the panel's products.
  result.emulated_share = sums[3] > 0 ? std::min(1.0, sums[3] / credited_flops(n)) : 0;
  if (world.rank() == 0) result.balance = std::move(tally.steps);
}

}  // namespace tandem
