#include "emulation/multiplier.hpp"

#include "engine/blas_shapes.hpp"

namespace tandem {
namespace {

// Encoding an element of a factor takes about this part of the time of rebuilding one of the result.
constexpr double kEncodingCost = 0.8;

// A block of rows may start anywhere, and is read in whole groups.
Index rows_of_plane(Index rows) { return round_up(rows, Encoded::kRowUnit) + Encoded::kRowUnit; }

Index product_elements(const TileShape& shape, int moduli) {
  return product_bytes(shape.strip, shape.tile, moduli) / Index{sizeof(double)};
}

}  // namespace

Index encoded_elements(Index rows, Index depth, int moduli) {
  return rows_of_plane(rows) * (1 + moduli * round_up(depth, Encoded::kDepthUnit) / Index{sizeof(double)});
}

Index TileShape::scratch_elements(Index depth, int moduli) const {
  return product_elements(*this, moduli) + encoded_elements(strip, depth, moduli) +
         encoded_elements(tile, depth, moduli);
}

double effective_depth(Index rows, Index cols, Index depth, bool left_is_encoded) {
  const auto inverse = [](Index extent) { return 1 / static_cast<double>(extent); };
  return 1 / (inverse(depth) + kEncodingCost * (inverse(rows) + (left_is_encoded ? 0 : inverse(cols))));
}

bool EmulationScheme::pays(Index rows, Index cols, Index depth, bool left_is_encoded) const {
  return rows > 0 && cols > 0 && depth > 0 && depth <= kMostEmulatedDepth &&
         effective_depth(rows, cols, depth, left_is_encoded) >= break_even;
}

void Multiplier::multiply_subtract(const Factor& a, ConstView b, View c) const {
  if (scheme_ == nullptr || !scheme_->pays(c.rows, c.cols, b.rows, a.encoded.has_value()))
    return queue_.multiply_subtract(a.values, b, c);
  scheme_->emulated_flops += 2 * static_cast<double>(c.size()) * static_cast<double>(b.rows);
  // Tiles are encoded again for every strip, so the strips cut the shorter side.
  if (a.encoded || c.cols <= c.rows) return emulate(a, b.transposed(), c);
  emulate({b.transposed()}, a.values, c.transposed());
}

void Multiplier::solve_unit_lower(ConstView l, View b) const {
  if (scheme_ == nullptr || !scheme_->pays(l.rows / 2, b.cols, l.rows / 2, false))
    return queue_.solve_unit_lower(l, b);
  substitute_in_blocks(
      l, b, ceil_div(l.rows, 2), [&](ConstView block, View rows) { solve_unit_lower(block, rows); },
      [&](ConstView left, ConstView right, View c) { multiply_subtract({left}, right, c); });
}

Encoded Multiplier::encode(ConstView rows, View room) const {
  const Index count = rows_of_plane(rows.rows);
  const View used = room.row_block({0, encoded_elements(rows.rows, rows.cols, scheme_->moduli.count)});
  Encoded encoded{
      .values = rows, .units = used.data, .residues = reinterpret_cast<std::uint8_t*>(&used(count))};
  encoded.plane = count * encoded.depth();
  queue_.integer_operations()->encode(scheme_->moduli, encoded);
  return encoded;
}

void Multiplier::emulate(const Factor& a, ConstView b, View c) const {
  const Moduli& moduli = scheme_->moduli;
  const TileShape& shape = scheme_->shape;
  const Index strip_begin = product_elements(shape, moduli.count);
  const Index tile_begin = strip_begin + encoded_elements(shape.strip, b.cols, moduli.count);
  IntegerOperations& operations = *queue_.integer_operations();

  for (const Range cols : Range{0, c.cols}.even_pieces(shape.strip)) {
    const Encoded strip = encode(b.row_block(cols), scratch_.row_block({strip_begin, tile_begin}));
    for (const Range rows : Range{0, c.rows}.even_pieces(shape.tile)) {
      const Encoded tile =
          a.encoded ? a.encoded->row_block(rows)
                    : encode(a.values.row_block(rows), scratch_.row_block({tile_begin, scratch_.rows}));
      const View block = c.block(rows, cols);
      if (block.is_column_major()) {
        operations.multiply_subtract_encoded(moduli, tile, strip, block, scratch_.data);
      } else {
        operations.multiply_subtract_encoded(moduli, strip, tile, block.transposed(), scratch_.data);
      }
    }
  }
}

}  // namespace tandem
