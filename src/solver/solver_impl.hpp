// The inside of a Solver. The tests build one with parts of their own.
#pragma once

#include "lu/factorization.hpp"
#include "solver/grid_links.hpp"
#include "solver/workspace.hpp"

namespace tandem {

struct SolverParts {
  std::function<std::unique_ptr<Scheduler>(WorkerPool&)> make_scheduler;
  std::function<std::unique_ptr<Engine>(Scheduler&, WorkerPool&)> make_engine;
  Tuning tuning;
  MpiOptions mpi;
  DirectTransports direct;

  static SolverParts standard(MPI_Comm communicator, const Resources& resources);
};

class Solver::Impl {
 public:
  Impl(MPI_Comm communicator, const Resources& resources, const SolverParts& parts);

  Result solve(const Request& request);
  Check check(const Request& request, std::span<const double> x);
  [[nodiscard]] Index gpu_bytes_available() const;
  [[nodiscard]] const TransportChoice& transport() const { return transport_; }
  Rates dgemm_rates();

 private:
  /// One rank's state for one problem.
  struct Job {
    Job(Impl& solver, const Layout& planned, const Balancer& balancer, double break_even = 0,
        bool traces = false);

    Layout layout;
    Buffers buffers;
    LocalMatrix matrix;
    Timeline timeline;
    Emulation emulation;
    Context context;
  };

  [[nodiscard]] bool on_gpu() const { return engine_->space() == Space::Device; }
  GridLinks& links_for(const Grid& grid);
  double gpu_rate();
  Balancer balancer_for(const Request& request);
  /// Collective. Plans and allocates; ranks that sit out get no layout. Throws std::bad_alloc on all.
  std::optional<Layout> reserve(const Request& request, const Balancer& balancer);
  void load_kernels(const Layout& layout);
  /// Collective. The effective depth from which to emulate. Tells `balancer` of the GPU's emulated rate.
  double prepare_emulation(const std::optional<Layout>& layout, Balancer& balancer);
  void warm_up(const Request& request);
  Result run(const Request& request);

  Communicator world_;
  Tuning tuning_;
  Workspace workspace_;  // before the pool, whose threads must end first
  WorkerPool pool_;
  std::unique_ptr<Scheduler> scheduler_;
  std::unique_ptr<Engine> engine_;
  Queues queues_;
  Carrier carrier_;
  TransportChoice transport_;
  std::unique_ptr<GridLinks> links_;

  Rates rates_;                           // 0 until measured
  Index warmed_order_ = 0;                // on this grid
  std::pair<Index, Index> loaded_shape_;  // rows and depth
};

}  // namespace tandem
