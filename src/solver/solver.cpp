// The public functions: they check their arguments, and hand over.
#include <fmt/core.h>

#include "solver/solver_impl.hpp"

namespace tandem {
namespace {

void require_within(std::string_view name, Index value, Index least, Index most = kUnlimited) {
  if (value < least)
    throw std::invalid_argument(fmt::format("{} is {}; it must be at least {}", name, value, least));
  if (value > most)
    throw std::invalid_argument(fmt::format("{} is {}; it must be at most {}", name, value, most));
}

void validate(const Problem& problem, const Sharing& sharing) {
  require_within("n", problem.n, 0, kMaxOrder);
  require_within("nb", problem.nb, 1, kMaxOrder);
  require_within("p", problem.grid.p, 1);
  require_within("q", problem.grid.q, 1);
  require_within("nbmin", problem.algorithm.nbmin, 1);
  require_within("ndiv", problem.algorithm.ndiv, 2);
  require_within("lookahead", problem.algorithm.lookahead, 0);
  require_within("update_depth", problem.algorithm.update_depth, 0, kMaxOrder);
  if (problem.algorithm.moduli != 0)
    require_within("moduli", problem.algorithm.moduli, kFewestModuli, kMostModuli);
  const double share = sharing.cpu_share.value_or(0);
  if (!(share >= 0 && share <= 1))
    throw std::invalid_argument(fmt::format("cpu_share is {}, not 0 to 1", share));
}

Resources validated(const Resources& resources) {
  require_within("threads", resources.threads, 1);
  require_within("gpu_sms", resources.gpu_sms.value_or(1), 1);
  return resources;
}

}  // namespace

Memory memory_needed(const Problem& problem, int rank, bool on_gpu, const Sharing& sharing) {
  validate(problem, sharing);
  const std::optional<Position> position = position_of(rank, problem.grid);
  if (!position) return {};
  LayoutPlanner planner{problem, *position, Tuning::of(on_gpu), on_gpu, sharing};
  planner.agree();
  return bytes_needed(planner.plan(0));
}

Index default_block_size(Index n, const Grid& grid, bool on_gpu) {
  // Smaller blocks deal the work out more evenly, and steps merge them again as far as it pays.
  const Problem whole{.n = n, .nb = Tuning::of(on_gpu).narrowest_step, .grid = grid};
  const Index step = widest_step(whole, on_gpu);
  return std::max(whole.nb, Index{grid.p} * grid.q == 1 || !on_gpu ? step : step / 2);
}

Solver::Solver(MPI_Comm communicator, const Resources& resources)
    : Solver(std::make_unique<Impl>(communicator, validated(resources),
                                    SolverParts::standard(communicator, resources))) {}

Solver::Solver(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Solver::~Solver() = default;

Result Solver::solve(const Request& request) {
  validate(request.problem, request.sharing);
  if (request.locates_faults && request.element)
    throw std::invalid_argument("locates_faults knows the rounding of HPL's own matrix only");
  return impl_->solve(request);
}

Check Solver::check(const Request& request, std::span<const double> x) {
  validate(request.problem, request.sharing);
  require_within("the length of x", std::ssize(x), request.problem.n, request.problem.n);
  return impl_->check(request, x);
}

Index Solver::gpu_bytes_available() const { return impl_->gpu_bytes_available(); }

const TransportChoice& Solver::transport() const { return impl_->transport(); }

Rates Solver::dgemm_rates() { return impl_->dgemm_rates(); }

}  // namespace tandem
