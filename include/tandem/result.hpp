// What a solve returns.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "tandem/problem.hpp"

namespace tandem {

enum class Status {
  Solved,
  ZeroPivot,    ///< the matrix is exactly singular: see Result::zero_pivot
  NotFinite,    ///< a pivot or the solution is NaN or infinite
  OutOfMemory,  ///< some rank could not allocate; nothing was run
  Sliced,       ///< Request::stop_at_column ended it
};

/// HPL's residual check, on the original A and b.
struct Check {
  /// ||Ax-b||_oo / (eps (||A||_oo ||x||_oo + ||b||_oo) n) with eps = 2^-53; 0 for n = 0.
  double residual = 0;
  double r_inf = 0;  ///< ||Ax-b||_oo
  double a_inf = 0;
  double a_one = 0;
  double x_inf = 0;
  double x_one = 0;
  double b_inf = 0;

  /// False for a residual of NaN, whatever the threshold.
  [[nodiscard]] bool passes(double threshold) const { return residual < threshold; }
};

/// Seconds per phase: the largest over the ranks. The four phases of the factorisation overlap, and
/// each includes the time that it spent waiting for the others or for a message.
struct PhaseSeconds {
  double setup = 0;  ///< allocation, generation and warm-up, outside the clock
  double panel = 0;
  double broadcast = 0;
  double swap = 0;  ///< row exchange and the triangular solve for U
  double update = 0;
  double back_solve = 0;
  double check = 0;  ///< outside the clock
};

/// How rank 0 divided one trailing update between its GPU and its cores.
struct StepBalance {
  Index column = 0;       ///< the step's first column
  double cpu_share = 0;   ///< of this update's flops
  double gpu_gflops = 0;  ///< while it worked, averaged over the latest few updates
  double cpu_gflops = 0;  ///< while they worked on this update; 0 if they had no part
  double gpu_wait = 0;    ///< seconds without work since its previous update
  double cpu_wait = 0;
};

/// One stretch of work on one of a rank's queues, in seconds from the start of the timed part.
struct TraceSpan {
  const char* name = "";
  const char* queue = "";
  double begin = 0;
  double end = 0;
};

/// Columns that no longer matched their checksums, by more than rounding can explain.
struct Fault {
  int rank = 0;
  bool on_gpu = false;     ///< whether its GPU or its cores held them
  Index first_column = 0;  ///< it happened during the steps that eliminate these columns
  Index end_column = 0;    ///< one past the last
  double error = 0;        ///< as a multiple of the rounding bound
};

/// The same on every rank of the communicator, except where noted.
struct Result {
  Status status = Status::Solved;
  Index zero_pivot = -1;  ///< the 0-based column of the first zero pivot

  double seconds = 0;  ///< the slowest rank's factorisation and solve
  double gflops = 0;
  Index columns = 0;                            ///< that were eliminated: n, unless the status is Sliced
  std::chrono::system_clock::time_point start;  ///< of the timed part, by this rank's clock
  std::chrono::system_clock::time_point end;
  PhaseSeconds phases;
  Index update_depth = 0;  ///< of the widest step

  std::optional<Check> check;  ///< if asked for, and the status is Solved or NotFinite

  std::vector<Fault> faults;  ///< if asked for: the ranks on which it showed first, the largest first

  double cpu_share = 0;              ///< of all ranks' update flops, in a GPU run
  double emulated_share = 0;         ///< of the credited flops, with Algorithm::moduli
  bool streamed = false;             ///< some rank kept columns on the host for want of GPU memory
  std::vector<StepBalance> balance;  ///< on rank 0 of a GPU run

  /// If asked for, for each rank of the grid: the seconds in which it had a panel or a trailing update
  /// under way. For the rest of `seconds` those waited for rows, for panels or for other ranks.
  std::vector<double> compute_seconds;
  std::vector<TraceSpan> trace;  ///< if asked for, this rank's own

  /// On the ranks of the grid: the solution, and for each column j the 0-based row that was swapped
  /// with row j (LAPACK's ipiv, less one).
  std::vector<double> x;
  std::vector<Index> pivots;
};

}  // namespace tandem
