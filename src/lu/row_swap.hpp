// Applies a panel's swaps to a chunk of columns, and solves for their U.
#pragma once

#include "lu/checksums.hpp"
#include "lu/panel.hpp"

namespace tandem {

/// Chunks pass through a lane one after the other.
struct Lane {
  Queue& queue;
  Channel& channel;
  const ExchangeBuffers& buffers;
  const Checksums* checksums;  ///< if they are carried
};

/// u = inverse(L11) (the pivot rows of `chunk`) on every rank of the process column, and the displaced
/// rows take the pivot rows' places. With P > 1 this waits for the panel, since the pivots say what to send.
void swap_and_solve(const Context& context, const Lane& lane, Panel& panel, Range chunk, View u);

/// Puts my rows of `u` in the matrix, for the back-solve.
void store_u(const Context& context, Queue& queue, const Panel& panel, Range chunk, ConstView u);

}  // namespace tandem
