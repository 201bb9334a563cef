// Solves dense linear systems on an MPI communicator, by LU with partial pivoting in FP64.
#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <span>

#include "tandem/hardware.hpp"
#include "tandem/problem.hpp"
#include "tandem/result.hpp"

namespace tandem {

struct Request {
  Problem problem;

  /// The caller's system: element(i, j) is A's, 0-based, and column n is b. A rank asks only for the
  /// elements that it owns, and asks again for the check. If empty, HPL's own matrix is used.
  std::function<double(Index, Index)> element;

  bool check = true;
  bool times_ranks = false;  ///< fills Result::compute_seconds
  bool traces = false;       ///< fills Result::trace, which costs a few more time stamps
  Sharing sharing;           ///< may differ from rank to rank

  /// Times a slice: only the steps that begin before this column are done, with their whole trailing
  /// updates. The result has Status::Sliced, `seconds` and `columns`, and no rate, solution or check.
  std::optional<Index> stop_at_column;

  /// Carries checksums through the updates, and fills Result::faults. Only for HPL's own matrix.
  bool locates_faults = false;

  /// Called on every rank with true just before the clock starts, and with false once it has stopped there.
  std::function<void(bool)> on_clock;

  /// Called between steps with the fraction of the flops that is done and the seconds so far.
  std::function<void(double, double)> on_progress;

  /// L is not kept. If this is set, it gets the multipliers that this rank holds of each column of L,
  /// in no particular order, at the cost of a wait at every step.
  std::function<void(Index, std::span<const double>)> on_multipliers;
};

/// DGEMM rates of one rank, in GFLOP/s.
struct Rates {
  double gpu = 0;
  double cpu = 0;
};

/// Keeps threads, queues, communicators and memory from one solve to the next.
///
/// MPI must be initialised with MPI_THREAD_FUNNELED or more, and the solver used from the main thread.
/// Invalid parameters throw std::invalid_argument before anything is sent. Any other exception may
/// come on one rank alone, while the others wait for it: end the job with MPI_Abort.
class Solver {
 public:
  /// Collective. Throws std::runtime_error if the GPU cannot be opened or runs none of the built kernels,
  /// and TransportError, on all ranks, if the transport that was asked for does not work.
  Solver(MPI_Comm communicator, const Resources& resources);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  Solver(Solver&&) = delete;
  Solver& operator=(Solver&&) = delete;

  /// Collective, with the same problem, `check`, `times_ranks`, `stop_at_column` and `locates_faults`
  /// on every rank.
  Result solve(const Request& request);

  /// Collective. Checks any `x`, given whole on every rank, against the request's system.
  Check check(const Request& request, std::span<const double> x);

  /// What the GPU has free for problems, counting what this solver holds from earlier ones; 0 without one.
  [[nodiscard]] Index gpu_bytes_available() const;

  [[nodiscard]] const TransportChoice& transport() const;

  /// Measured on the first call, in about a second. The first solve that needs them calls it.
  Rates dgemm_rates();

  class Impl;
  explicit Solver(std::unique_ptr<Impl> impl);

 private:
  std::unique_ptr<Impl> impl_;
};

}  // namespace tandem
