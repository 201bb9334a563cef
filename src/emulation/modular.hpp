// The arithmetic of the Ozaki II scheme, for the host and the device. Also compiled as CUDA C++17.
//
// Two vectors are scaled to integers whose dot product lies within half of M, the product of some coprime
// moduli. That dot product is taken modulo each, on bytes, and rebuilt by the Chinese remainder theorem.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "engine/view.hpp"
#include "tandem/moduli.hpp"

#ifdef __CUDACC__
#define TANDEM_HOST_DEVICE __host__ __device__
#else
#define TANDEM_HOST_DEVICE
#endif

namespace tandem {

/// The longest dot product of unsigned bytes that is sure to stay below 2^31.
inline constexpr Index kMostEmulatedDepth = 32768;

struct Modulus {
  static constexpr int kLimbBits = 21;
  static constexpr int kReciprocalBits = 39;
  static constexpr int kGuardBits = 28;

  std::uint32_t value = 0;
  std::uint32_t reciprocal = 0;
  // The residues of the upper limbs' places, and of what undoes making an integer unsigned.
  std::uint32_t middle_place = 0;
  std::uint32_t top_place = 0;
  std::uint32_t bias = 0;
  // The number that is 1 modulo this and 0 modulo the others, over M: 64 bits, and the guard bits after them.
  std::int32_t weight_guard = 0;
  std::uint64_t weight = 0;

  /// For numbers below 2^31.
  [[nodiscard]] TANDEM_HOST_DEVICE std::uint32_t reduce(std::uint32_t number) const {
    return number - value * static_cast<std::uint32_t>(std::uint64_t{number} * reciprocal >> kReciprocalBits);
  }

  /// The same residue, within a signed byte.
  [[nodiscard]] TANDEM_HOST_DEVICE std::int32_t centred(std::uint32_t residue) const {
    return static_cast<std::int32_t>(residue < 128 ? residue : residue - value);
  }

  [[nodiscard]] TANDEM_HOST_DEVICE std::uint32_t residue_of(std::int64_t integer) const {
    constexpr std::uint64_t kLimb = (std::uint64_t{1} << kLimbBits) - 1;
    const std::uint64_t shifted = static_cast<std::uint64_t>(integer) ^ (std::uint64_t{1} << 63);
    const std::uint32_t folded = static_cast<std::uint32_t>(shifted & kLimb) + bias +
                                 static_cast<std::uint32_t>((shifted >> kLimbBits) & kLimb) * middle_place +
                                 static_cast<std::uint32_t>(shifted >> 2 * kLimbBits) * top_place;
    return reduce(folded);
  }
};

struct Moduli {
  /// The first `how_many`, up to kMostModuli, of the largest coprime numbers that bytes can stand for.
  explicit Moduli(int how_many);

  int count;
  std::array<Modulus, kMostModuli> each;
  double norm = 0;      ///< to which a vector is scaled, so that no dot product reaches M / 2
  double last_bit = 0;  ///< of a Rebuilt: M / 2^64
};

/// A dot product over M, in fixed point. Whole multiples of M overflow and are gone, so the products of
/// bytes need no reducing, and no FP64 arithmetic until the end.
class Rebuilt {
 public:
  TANDEM_HOST_DEVICE void add(std::int32_t product, const Modulus& modulus) {
    fraction_ += static_cast<std::uint64_t>(std::int64_t{product}) * modulus.weight;
    guard_ += std::int64_t{product} * modulus.weight_guard;
  }

  /// In units of Moduli::last_bit.
  [[nodiscard]] TANDEM_HOST_DEVICE std::int64_t value() const {
    const std::int64_t carry = (guard_ + (1 << (Modulus::kGuardBits - 1))) >> Modulus::kGuardBits;
    return static_cast<std::int64_t>(fraction_ + static_cast<std::uint64_t>(carry));
  }

 private:
  std::uint64_t fraction_ = 0;
  std::int64_t guard_ = 0;
};

/// The unit of a vector whose products are left to FP64.
inline constexpr double kNativeUnit = -1;

/// What decides a vector's scale, gathered in one pass.
struct Magnitudes {
  double squares;
  std::uint64_t logarithms;  ///< the upper half of a double is nearly linear in its logarithm

  TANDEM_HOST_DEVICE void add(double element) {
    const double magnitude = std::fabs(element);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &magnitude, sizeof(bits));
    add({element * element, (bits + 0xffffffffU) >> 32});
  }
  TANDEM_HOST_DEVICE void add(const Magnitudes& other) {
    squares += other.squares;
    logarithms += other.logarithms;
  }

  /// What the integer 1 is to stand for: 0 if all are 0, NaN if any is, or else positive or kNativeUnit.
  ///
  /// Rounding to integers errs in proportion to the two norms, and FP64 in proportion to the sum of the
  /// terms' magnitudes. That sum is at least `length` times the two geometric means, so a vector is scaled
  /// only if its geometric mean is near its root mean square.
  [[nodiscard]] TANDEM_HOST_DEVICE double unit(Index length, const Moduli& moduli) const {
    constexpr double kLeastSquaredRatio = 1.0 / 16;
    if (logarithms == 0 || std::isnan(squares)) return squares;
    if (squares < 0x1p-800 || squares > 0x1p800) return kNativeUnit;
    const std::uint64_t bits = logarithms / static_cast<std::uint64_t>(length) << 32;
    double mean = 0;
    std::memcpy(&mean, &bits, sizeof(bits));
    if (mean * mean * static_cast<double>(length) < kLeastSquaredRatio * squares) return kNativeUnit;
    return std::sqrt(squares) / moduli.norm;
  }
};

/// Rounds the elements of one vector to integers.
class Rounder {
 public:
  TANDEM_HOST_DEVICE explicit Rounder(double unit) : scale_(unit > 0 ? 1 / unit : 0) {}
  TANDEM_HOST_DEVICE std::int64_t operator()(double element) const {
    return scale_ > 0 ? std::llrint(element * scale_) : 0;
  }

 private:
  double scale_;
};

/// The rows of a matrix, as residues. It owns nothing.
struct Encoded {
  /// Rows are padded with zeros to a multiple of this.
  static constexpr Index kDepthUnit = 128;
  /// Tensor cores take rows in groups of this many, so a few after the last may be read.
  static constexpr Index kRowUnit = 16;

  ConstView values;
  double* units = nullptr;  ///< of each row
  std::uint8_t* residues =
      nullptr;  ///< row-major, in a plane for each modulus; signed if the engine needs that
  Index plane = 0;

  [[nodiscard]] constexpr Index depth() const { return round_up(values.cols, kDepthUnit); }
  [[nodiscard]] constexpr Index padded_rows() const { return round_up(values.rows, kRowUnit); }
  [[nodiscard]] constexpr std::uint8_t* row(int modulus, Index i) const {
    return residues + modulus * plane + i * depth();
  }
  [[nodiscard]] Encoded row_block(Range rows) const {
    return {values.row_block(rows), units + rows.begin, row(0, rows.begin), plane};
  }
};

/// The dot product of row i of `a` and row j of `b`.
TANDEM_HOST_DEVICE inline double dot_product(const Encoded& a, Index i, const Encoded& b, Index j,
                                             const Rebuilt& rebuilt, const Moduli& moduli) {
  const double a_unit = a.units[i];
  const double b_unit = b.units[j];
  if (a_unit != kNativeUnit && b_unit != kNativeUnit)
    return static_cast<double>(rebuilt.value()) * (moduli.last_bit * b_unit) * a_unit;
  double sum = 0;
  for (Index k = 0; k < a.values.cols; ++k) sum += a.values(i, k) * b.values(j, k);
  return sum;
}

}  // namespace tandem
