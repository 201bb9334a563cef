// Launchers of the kernels. engine/engine.hpp says what each operation does; no view here is empty.
// Also compiled as CUDA C++17.
#pragma once

#include <cuda_runtime_api.h>

#include "engine/generator.hpp"
#include "engine/view.hpp"

namespace tandem::cuda {

void fill(cudaStream_t stream, View a, double value);
void copy(cudaStream_t stream, ConstView from, View to);
void number_rows(cudaStream_t stream, View numbers, const Axis& axis, Index first);
void swap_rows(cudaStream_t stream, View a, ConstView partners);
void gather_rows(cudaStream_t stream, ConstView from, ConstView rows, View to);
void scatter_rows(cudaStream_t stream, ConstView from, ConstView rows, View to);
void pull_pivot_rows(cudaStream_t stream, View a, ConstView origins, Index first, View u);

void generate(cudaStream_t stream, View a, const SystemBlock& block);
void add_absolute_row_sums(cudaStream_t stream, ConstView a, View sums);

inline constexpr Index kWidestSubstitution = 256;
/// For at most kWidestSubstitution rows.
void solve_unit_lower(cudaStream_t stream, ConstView l, View b);

/// The device memory through which the blocks of a leaf talk. One serves one stream.
struct LeafMailboxes {
  void* memory = nullptr;  ///< bytes_for(most_blocks), zeroed
  int most_blocks = 0;     ///< that are sure to run at once, each on its own multiprocessor
  unsigned last_tag = 0;

  static Index bytes_for(int blocks);
};

Index widest_leaf(Index rows, int most_blocks);
void factor_leaf(cudaStream_t stream, LeafMailboxes& mailboxes, View panel, Range leaf);

/// cudaSuccess if this build has code that the current device runs.
cudaError_t find_kernels();

}  // namespace tandem::cuda
