#include "solver/solver_impl.hpp"

#include <cmath>

#include "lu/back_solve.hpp"
#include "problem/system.hpp"
#include "solver/break_even.hpp"
#include "solver/direct_transports.hpp"
#include "solver/gpu.hpp"
#include "solver/outcome.hpp"
#include "solver/quiet_seconds.hpp"
#include "solver/rates.hpp"
#include "transport/choice.hpp"

namespace tandem {
namespace {

// Room for the cores' share to grow past its first value, as when the GPU slows down.
constexpr double kShareHeadroom = 1.4;

// A weak GPU gains from emulating products that are this many times shallower.
constexpr double kWeakGpuFactor = 4;

// NCCL allocates its buffers when a grid is connected, after the caller has planned with the free memory.
constexpr Index kBytesForNccl = Index{1} << 30;

// Thrown on every rank at once, unlike other failures to allocate.
struct NoMemory : std::bad_alloc {};

}  // namespace

SolverParts SolverParts::standard(MPI_Comm communicator, const Resources& resources) {
  int ranks = 0;
  check_mpi(MPI_Comm_size(communicator, &ranks), "MPI_Comm_size");
  const bool polls = ranks > 1 || resources.gpu;
  return {.make_scheduler = [polls](WorkerPool& pool) { return std::make_unique<Scheduler>(pool, polls); },
          .make_engine = [resources](Scheduler& scheduler, WorkerPool& pool) -> std::unique_ptr<Engine> {
            if (resources.gpu) return make_gpu_engine(scheduler, pool, resources);
            return std::make_unique<HostEngine>(scheduler, pool);
          },
          .tuning = Tuning::of(resources.gpu.has_value()),
          .direct = direct_transports(resources.gpu.value_or(0))};
}

Solver::Impl::Impl(MPI_Comm communicator, const Resources& resources, const SolverParts& parts)
    : world_(communicator, resources.monitor),
      tuning_(parts.tuning),
      pool_(resources),
      scheduler_(parts.make_scheduler(pool_)),
      engine_(parts.make_engine(*scheduler_, pool_)),
      queues_(*engine_, *scheduler_, pool_),
      carrier_{*scheduler_,
               {*engine_, *queues_.stage_to_host, *queues_.stage_to_device},
               parts.mpi,
               parts.direct,
               LaunchOrder(world_)} {
  scheduler_->set_monitor(resources.monitor);
  if (on_gpu()) world_.enter_phase("the opening of the GPUs", kSecondsToOpenGpus);
  const Index gpus = world_.reduce(on_gpu() ? 1 : 0, Reduction::Sum);
  if (gpus != 0 && gpus != world_.size())
    throw std::invalid_argument("some ranks have a GPU and others have none");
  // A weak GPU's updates last long enough to hide the shared leaf, and it would take long over a whole panel.
  if (world_.reduce(engine_->is_weak() ? 1 : 0, Reduction::Max) != 0) tuning_.gathered_rows = 0;
  if (gpus < 2) return;
  world_.enter_phase("the trial of the transports", kSecondsToOpenGpus);
  transport_ = choose_transport(world_, resources.transport, carrier_);
  if (carrier_.transport == Transport::Staged) tuning_.gathered_rows /= 2;
}

Index Solver::Impl::gpu_bytes_available() const {
  const Index promised = carrier_.transport == Transport::Nccl && !links_ ? kBytesForNccl : 0;
  return std::max<Index>(0, engine_->free_device_bytes() + workspace_.device_bytes() - promised);
}

Solver::Impl::Job::Job(Impl& solver, const Layout& planned, const Balancer& balancer, double break_even,
                       bool traces)
    : layout(planned),
      buffers(solver.workspace_.cut(layout)),
      matrix(buffers, layout.local_cols, first_resident_end(layout, balancer)),
      timeline(traces, profiler_ranges()),
      emulation(layout, buffers, solver.queues_, break_even),
      context{layout,
              buffers,
              matrix,
              timeline,
              emulation,
              *solver.engine_,
              *solver.scheduler_,
              solver.queues_,
              solver.links_->channels} {}

GridLinks& Solver::Impl::links_for(const Grid& grid) {
  if (Index{grid.p} * grid.q > world_.size())
    throw std::invalid_argument("the grid has more places than there are ranks");
  if (!links_ || links_->grid != grid) {
    links_.reset();
    world_.enter_phase("the connecting of the grid",
                       carrier_.transport == Transport::Nccl ? kSecondsToOpenGpus : 0);
    links_ = std::make_unique<GridLinks>(world_, grid, carrier_);
    warmed_order_ = 0;
  }
  return *links_;
}

double Solver::Impl::gpu_rate() {
  if (on_gpu() && rates_.gpu == 0) {
    const Index edge = tuning_.probe_edge;
    rates_.gpu = measure_dgemm(*engine_, *queues_.update[0], edge, edge / 2, tuning_.probe_seconds);
  }
  return rates_.gpu;
}

Rates Solver::Impl::dgemm_rates() {
  gpu_rate();
  if (rates_.cpu == 0) {
    HostEngine cores(*scheduler_, pool_);
    const Index per_thread = tuning_.probe_edge / 2;
    const auto edge = static_cast<Index>(static_cast<double>(per_thread) * std::sqrt(pool_.threads()));
    rates_.cpu =
        measure_dgemm(cores, queues_.host_update, edge, tuning_.probe_edge / 4, 4 * tuning_.probe_seconds);
  }
  return rates_;
}

Balancer Solver::Impl::balancer_for(const Request& request) {
  if (!on_gpu()) return {{}, 0.0, tuning_};
  const std::optional<double> fixed_share = request.sharing.cpu_share;
  return {fixed_share ? Rates{} : dgemm_rates(), fixed_share, tuning_};
}

std::optional<Layout> Solver::Impl::reserve(const Request& request, const Balancer& balancer) {
  const std::optional<Position> position = links_for(request.problem.grid).position;
  LayoutPlanner planner{request.problem, position.value_or(Position{}), tuning_, on_gpu(), request.sharing};
  planner.agree([&](Index wish) { return world_.reduce(position ? wish : kUnlimited, Reduction::Min); });

  std::optional<Layout> layout;
  if (position) {
    layout = planner.plan(kShareHeadroom * balancer.share());
    // A problem that is all tail needs no room for the cores.
    if (first_resident_end(*layout, balancer) == layout->local_cols) layout = planner.plan(0);
  }
  const bool reserved =
      workspace_.reserve(*engine_, layout ? arena_sizes(*layout) : ArenaSizes{}, request.sharing.budget);
  if (world_.reduce(reserved ? 0 : 1, Reduction::Max) != 0) throw NoMemory();
  return layout;
}

// The warm-up has met only the shapes of its own order.
void Solver::Impl::load_kernels(const Layout& layout) {
  if (layout.problem.n <= warmed_order_) return;
  const std::pair shape(layout.local_rows, layout.steps.widest());
  if (std::exchange(loaded_shape_, shape) != shape) queues_.panel->load_kernels(shape.first, shape.second);
}

double Solver::Impl::prepare_emulation(const std::optional<Layout>& layout, Balancer& balancer) {
  double break_even = 0;
  if (layout) {
    // Also where its result is not used, since it loads the kernels.
    const BreakEven measured = measure_break_even(*layout, workspace_.cut(*layout), queues_, gpu_rate());
    const double usual = tuning_.usual_break_even / (engine_->is_weak() ? kWeakGpuFactor : 1);
    break_even = balancer.is_fixed() ? usual : measured.depth;
    if (!balancer.is_fixed()) balancer = Balancer({measured.gflops, rates_.cpu}, std::nullopt, tuning_);
  }
  // Every process row solves its own copy of a panel's top block, and the copies must round alike.
  world_.reduce(std::span(&break_even, 1), Reduction::Max);
  return break_even;
}

// CUDA loads each kernel, and MPI opens each connection, at its first use.
void Solver::Impl::warm_up(const Request& request) {
  const Problem& problem = request.problem;
  Index order = tuning_.warm_up_order;
  if (on_gpu()) {
    const double flops = tuning_.warm_up_seconds * gpu_rate() * 1e9;
    order = world_.reduce(static_cast<Index>(std::cbrt(1.5 * flops)), Reduction::Min);
  }
  order = std::min(order, problem.n);
  links_for(problem.grid);
  if (std::exchange(warmed_order_, order) == order) return;

  Request small{.problem = problem, .check = false, .sharing = {request.sharing.budget, 0.0}};
  small.problem.n = order;
  small.problem.nb = std::clamp<Index>(order / std::max(problem.grid.p, problem.grid.q), 1, problem.nb);
  run(small);
}

Result Solver::Impl::solve(const Request& request) {
  if (request.problem.algorithm.moduli > 0 &&
      world_.reduce(engine_->can_emulate() ? 0 : 1, Reduction::Max) != 0)
    throw std::invalid_argument("FP64 emulation needs a GPU with INT8 tensor cores on every rank");
  const double start = now();
  try {
    warm_up(request);
    const double warming = now() - start;
    Result result = run(request);
    result.phases.setup += warming;
    return result;
  } catch (const NoMemory&) {
    return {.status = Status::OutOfMemory};
  }
}

Result Solver::Impl::run(const Request& request) {
  const double setup_start = now();
  const QuietSeconds quiet = quiet_seconds(request.problem, tuning_, gpu_rate());
  world_.enter_phase("the set-up", quiet.setup);
  Balancer balancer = balancer_for(request);
  std::optional<Job> job;
  const std::optional<Layout> layout = reserve(request, balancer);
  const double break_even = request.problem.algorithm.moduli > 0 ? prepare_emulation(layout, balancer) : 0;
  if (layout) {
    load_kernels(*layout);
    job.emplace(*this, *layout, balancer, break_even, request.traces);
    // Touching the memory maps it. NaN, rather than an earlier test's values, exposes a read too early.
    for (const View part : job->buffers.workspace) queues_.panel->fill(part, std::nan(""));
    load_system(job->context, request);
  }

  Result result;
  UpdateTally tally;
  if (request.times_ranks)
    result.compute_seconds.resize(Index{request.problem.grid.p} * request.problem.grid.q);
  if (request.on_clock) request.on_clock(true);
  world_.barrier();
  world_.enter_phase("the factorisation", quiet.step);
  result.start = std::chrono::system_clock::now();
  const double start = now();
  if (job) {
    tally = factor(job->context, balancer, request);
    std::optional<ConstView> local_x;
    if (!request.stop_at_column) {
      world_.enter_phase("the back-solve", quiet.step);
      local_x = back_solve(job->context);
    }
    const double end = now();
    if (request.on_clock) request.on_clock(false);
    result.seconds = end - start;
    result.update_depth = job->layout.steps.widest();
    result.columns = job->layout.steps.end_of_step_before(request.stop_at_column.value_or(kMaxOrder));
    world_.enter_phase("the check", quiet.setup);
    if (local_x) read_solution(job->context, *links_, *local_x, result);
    result.phases = job->timeline.collect();
    result.phases.setup = start - setup_start;
    result.trace = job->timeline.trace(start);
    if (request.times_ranks) result.compute_seconds[world_.rank()] = job->timeline.compute_seconds();
    if (request.check && local_x)
      result.check = measure_norms(job->context, request, result.x, links_->row, links_->column);
    result.phases.check = now() - end;
  } else if (request.on_clock) {
    request.on_clock(false);
  }
  agree_on_result(world_, request.problem.n, result);
  if (request.stop_at_column) {
    result.status = Status::Sliced;
    result.gflops = 0;
  }
  if (request.locates_faults) result.faults = agree_on_faults(world_, tally.fault);
  if (on_gpu())
    agree_on_shares(world_, request.problem.n, std::move(tally), job && job->layout.streams(), result);
  // The slowest rank decides when the timed part ends.
  result.end = result.start + std::chrono::duration_cast<std::chrono::system_clock::duration>(
                                  std::chrono::duration<double>(result.seconds));
  return result;
}

Check Solver::Impl::check(const Request& request, std::span<const double> x) {
  const Balancer gpu_only({}, 0.0, tuning_);
  Result result{.check = Check{}};
  if (const std::optional<Layout> layout = reserve(request, gpu_only)) {
    const Job job(*this, *layout, gpu_only);
    result.check = measure_norms(job.context, request, x, links_->row, links_->column);
  }
  agree_on_result(world_, request.problem.n, result);
  return result.check.value();
}

}  // namespace tandem
