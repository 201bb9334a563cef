// Non-owning views of matrices. Also compiled as CUDA C++17.
#pragma once

#include <stdexcept>
#include <type_traits>

#include "grid/range.hpp"

namespace tandem {

/// Where memory is. The host reads only host memory; a GPU reads its own and pinned host memory.
enum class Space { Host, Device };

template <class T>
struct BasicView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;
  Index col_stride = 1;
  Space space = Space::Host;

  /// `count` consecutive values, as one column.
  static constexpr BasicView vector(T* values, Index count, Space where = Space::Host) {
    return {values, count, 1, 1, count, where};
  }

  template <class U, class = std::enable_if_t<std::is_same_v<U, const T> && !std::is_const_v<T>>>
  constexpr operator BasicView<U>() const {  // NOLINT(google-explicit-constructor): as T* to const T*
    return {data, rows, cols, row_stride, col_stride, space};
  }

  constexpr T& operator()(Index row, Index col = 0) const {
    return data[row * row_stride + col * col_stride];
  }

  [[nodiscard]] constexpr Index size() const { return rows * cols; }
  [[nodiscard]] constexpr bool empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] constexpr BasicView transposed() const {
    return {data, cols, rows, col_stride, row_stride, space};
  }

  /// True if each column is consecutive in memory. A single row or column can be both this and row-major.
  [[nodiscard]] constexpr bool is_column_major() const {
    return (row_stride == 1 || rows <= 1) && (col_stride >= rows || cols <= 1);
  }
  [[nodiscard]] constexpr bool is_row_major() const { return transposed().is_column_major(); }
  /// Of a column-major view.
  [[nodiscard]] constexpr Index leading_dimension() const { return std::max({col_stride, rows, Index{1}}); }

  [[nodiscard]] BasicView block(Range row_range, Range col_range) const {
    if (row_range.begin < 0 || row_range.end < row_range.begin || row_range.end > rows ||
        col_range.begin < 0 || col_range.end < col_range.begin || col_range.end > cols) {
      throw std::logic_error("a block lies outside its matrix");
    }
    // An empty block points nowhere: its corner may be past the end of the allocation.
    T* corner = row_range.empty() || col_range.empty() ? nullptr : &(*this)(row_range.begin, col_range.begin);
    return {corner, row_range.size(), col_range.size(), row_stride, col_stride, space};
  }
  [[nodiscard]] BasicView row_block(Range range) const { return block(range, {0, cols}); }
  [[nodiscard]] BasicView col_block(Range range) const { return block({0, rows}, range); }
  [[nodiscard]] BasicView column(Index col) const { return col_block({col, col + 1}); }
  [[nodiscard]] constexpr BasicView diagonal() const {
    return {data, std::min(rows, cols), 1, row_stride + col_stride, 1, space};
  }

  /// The start of this vector, as a column-major matrix without gaps.
  [[nodiscard]] BasicView as_column_major(Index new_rows, Index new_cols) const {
    return {row_block({0, new_rows * new_cols}).data, new_rows, new_cols, 1, new_rows, space};
  }
  [[nodiscard]] BasicView as_row_major(Index new_rows, Index new_cols) const {
    return as_column_major(new_cols, new_rows).transposed();
  }
};

using View = BasicView<double>;
using ConstView = BasicView<const double>;

}  // namespace tandem
