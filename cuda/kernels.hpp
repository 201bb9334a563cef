// Launchers of the kernels. engine/engine.hpp says what each operation does; no view here is empty.
// Also compiled as CUDA C++17.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda/residue_products.hpp"
#include "emulation/modular.hpp"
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

/// A leaf's blocks wait for each other, so it has no more than are sure to run at once.
struct LeafLimits {
  int blocks = 0;
  int cluster_blocks = 0;  ///< 0 unless the code is for sm_90 or later, and has the whole GPU
};

/// The device memory through which the blocks of a leaf talk. One serves one stream.
struct LeafMailboxes {
  void* memory = nullptr;  ///< bytes_for(LeafLimits::blocks), zeroed
  unsigned last_tag = 0;

  static Index bytes_for(int blocks);
};

/// For the whole of the current device, with the code that this build has for it.
int largest_leaf_cluster();
Index widest_leaf(Index rows, const LeafLimits& limits);
void factor_leaf(cudaStream_t stream, const LeafLimits& limits, LeafMailboxes& mailboxes, View panel,
                 Range leaf);

/// The most rows that solve_unit_lower takes for right-hand sides like `b`.
Index widest_substitution(ConstView b);
void solve_unit_lower(cudaStream_t stream, const LeafLimits& limits, ConstView l, View b);

/// c -= a b, if that is a thin product within a panel and the GPU has early launches.
bool try_thin_product(cudaStream_t stream, const LeafLimits& limits, ConstView a, ConstView b, View c);

/// cuBLAS takes only `centred` residues.
void encode(cudaStream_t stream, const Moduli& moduli, const Encoded& rows, bool centred);
/// False if the toolkit was too old to build it. It runs only on the whole of an sm_90 GPU.
bool has_residue_product_kernel();
void multiply_residues(cudaStream_t stream, const Moduli& moduli, const Encoded& a, const Encoded& b,
                       const ReducedProducts& products);
template <class Products>
void subtract_rebuilt(cudaStream_t stream, const Moduli& moduli, const Encoded& a, const Encoded& b, View c,
                      const Products& products);

/// cudaSuccess if this build has code that the current device runs.
cudaError_t find_kernels();

}  // namespace tandem::cuda
