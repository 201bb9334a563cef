// What the LU needs of a processor. The host engine and the CUDA engine implement it.
#pragma once

#include <functional>
#include <memory>

#include "engine/generator.hpp"
#include "engine/scheduler.hpp"
#include "engine/view.hpp"
#include "tandem/problem.hpp"

namespace tandem {

class IntegerOperations;

/// Operations on views, which return at once and run in order. The memory must outlive them. Empty
/// views are allowed. Row numbers are held as doubles, so that they can travel as a column of the panel.
class Queue : public Sequence {
 public:
  using Sequence::Sequence;

  virtual void fill(View a, double value) = 0;
  /// Between any layouts and spaces. Unpinned host memory is allowed where both sides are consecutive.
  virtual void copy(ConstView from, View to) = 0;
  /// a = that block of HPL's matrix. `a` is row-major.
  virtual void generate(View a, const SystemBlock& block) = 0;
  /// numbers(i) = the global index of local index first + i.
  virtual void number_rows(View numbers, const Axis& axis, Index first) = 0;
  /// sums(i) += the sum over j of |a(i, j)|.
  virtual void add_absolute_row_sums(ConstView a, View sums) = 0;

  /// c -= a b.
  virtual void multiply_subtract(ConstView a, ConstView b, View c) = 0;
  /// b = inverse(L) b, where L is the strict lower triangle of `l`, column-major, with ones on the diagonal.
  virtual void solve_unit_lower(ConstView l, View b) = 0;
  /// x = inverse(U) x, where U is the upper triangle of `u` and x is one column.
  virtual void solve_upper(ConstView u, View x) = 0;

  /// LU with partial pivoting, ties to the lowest row, of columns `leaf` of a column-major `panel`, from
  /// row leaf.begin down. Whole rows of the panel are swapped. A zero pivot leaves its column as it is.
  virtual void factor_leaf(View panel, Range leaf, Order order) = 0;
  /// For i = 0, 1, ...: swaps rows i and partners(i) >= i.
  virtual void swap_rows(View a, ConstView partners) = 0;

  // These three take row-major matrices.

  /// to(i, :) = from(rows(i), :).
  virtual void gather_rows(ConstView from, ConstView rows, View to) = 0;
  /// to(rows(i), :) = from(i, :).
  virtual void scatter_rows(ConstView from, ConstView rows, View to) = 0;
  /// Applies a panel's swaps, where row first + i is to become what row origins(i) is now. The first
  /// u.rows of those go to `u` instead of `a`; of the rest, only the ones that they leave have changed.
  virtual void pull_pivot_rows(View a, ConstView origins, Index first, View u) = 0;

  /// Prepares for the products of an LU of up to `rows` local rows, in steps of up to `depth`, without doing
  /// any.
  virtual void load_kernels(Index /*rows*/, Index /*depth*/) {}

  /// Not null if Engine::can_emulate().
  [[nodiscard]] virtual IntegerOperations* integer_operations() { return nullptr; }
};

using Allocation = std::unique_ptr<double, std::function<void(double*)>>;

class Engine {
 public:
  Engine() = default;
  virtual ~Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// Where the engine's own memory is.
  [[nodiscard]] virtual Space space() const = 0;
  /// `count` doubles in space(), or in host memory that the engine can reach. Throws std::bad_alloc.
  [[nodiscard]] virtual Allocation allocate(Index count, Space where) = 0;
  /// The bytes of Space::Device that could be allocated now.
  [[nodiscard]] virtual Index free_device_bytes() const = 0;

  [[nodiscard]] virtual std::unique_ptr<Queue> make_queue(Priority priority) = 0;
  /// The widest leaf that Queue::factor_leaf should get in a panel of `rows`, given the user's NBMIN.
  [[nodiscard]] virtual Index leaf_width(Index rows, Index nbmin) const = 0;
  /// True for a GPU of less than some 10 TFLOP/s. Not measured, so that results repeat.
  [[nodiscard]] virtual bool is_weak() const { return false; }
  /// True for a GPU with INT8 tensor cores.
  [[nodiscard]] virtual bool can_emulate() const { return false; }
};

}  // namespace tandem
