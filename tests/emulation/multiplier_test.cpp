// Emulated products on the rig's GPU, against sums of twice FP64's precision.
#include "emulation/multiplier.hpp"

#include "support/bench.hpp"
#include "support/catch.hpp"

namespace tandem::testing {
namespace {

struct ExactSum {
  double value = 0;
  double rest = 0;
  double magnitudes = 0;

  void add_product(double x, double y) {
    const double term = x * y;
    const double sum = value + term;
    const double added = sum - value;
    rest += std::fma(x, y, -term) + (value - (sum - added)) + (term - added);
    value = sum;
    magnitudes += std::abs(term);
  }
};

// On the whole of an sm_90 GPU the engine multiplies with a kernel of its own, and on a part of one with
// cuBLAS.
std::vector<RigOptions> whole_and_part() {
  if (!rig_resources().gpu) return {{}};
  return {{}, {.gpu_sms = 16}};
}

class EmulatedProduct {
 public:
  EmulatedProduct(const RigOptions& options, Index rows, Index cols, Index depth, int layouts = 1)
      : bench_(options),
        a(bench_.random(rows, depth, major(layouts, 0))),
        b(bench_.random(depth, cols, major(layouts, 1))),
        c(bench_.random(rows, cols, major(layouts, 2))) {}

  // The largest error, in units of 2^-53 times the sum of the terms' magnitudes.
  double error(int moduli, bool encodes_first = false) {
    const TileShape shape =
        rig_is_tiny() ? TileShape{24, 40} : TileShape{c.host.rows > 1000 ? 4096 : 300, 2600};
    EmulationScheme scheme{Moduli(moduli), shape, 0};
    const Index depth = a.host.cols;
    const Multiplier multiplier(bench_.queue(), scheme,
                                bench_.scratch(shape.scratch_elements(depth, moduli)));
    for (const auto& matrix : {a, b, c}) bench_.upload(matrix);
    Factor left{a.device};
    if (encodes_first)
      left.encoded =
          multiplier.encode(a.device, bench_.scratch(encoded_elements(a.host.rows, depth, moduli)));
    multiplier.multiply_subtract(left, b.device, c.device);
    REQUIRE(scheme.emulated_flops == static_cast<double>(2 * c.host.size() * depth));

    const View result = bench_.fetch(c);
    double largest = 0;
    Bench::for_each(result,
                    [&](Index i, Index j) { largest = std::max(largest, error_of(result(i, j), i, j)); });
    return largest;
  }

 private:
  static Major major(int layouts, int which) {
    return (layouts >> which) % 2 == 0 ? Major::Row : Major::Column;
  }

  [[nodiscard]] double error_of(double result, Index i, Index j) const {
    ExactSum sum;
    sum.add_product(c.host(i, j), 1);
    for (Index k = 0; k < a.host.cols; ++k) sum.add_product(-a.host(i, k), b.host(k, j));
    if (result == sum.value && (sum.rest == 0 || std::isinf(result))) return 0;
    if (std::isnan(result) && std::isnan(sum.value)) return 0;
    const double error = std::abs(result - sum.value - sum.rest) / (0x1p-53 * sum.magnitudes);
    return std::isnan(error) ? HUGE_VAL : error;
  }

  Bench bench_;

 public:
  Bench::Matrix a;
  Bench::Matrix b;
  Bench::Matrix c;
};

void scale(View vector, double factor) {
  Bench::for_each(vector, [&](Index i, Index j) { vector(i, j) *= factor; });
}

}  // namespace

TEST_CASE("Emulated products are as accurate as FP64 in every layout", "[emulation][product]") {
  const RigOptions options = GENERATE(from_range(whole_and_part()));
  const Index edge = rig_is_tiny() ? 45 : 333;
  for (int layouts = 0; layouts < 8; ++layouts) {
    INFO("layouts " << layouts);
    const bool tall = layouts % 3 == 0;
    EmulatedProduct product(options, tall ? 2 * edge : edge, tall ? edge : 2 * edge - 1, 150 + layouts,
                            layouts);
    CHECK(product.error(kDefaultModuli, layouts % 2 == 1) < 3);
  }
  CHECK(EmulatedProduct(options, 1, 1, 1).error(kDefaultModuli) < 8);
  if (!rig_is_tiny()) CHECK(EmulatedProduct(options, 2300, 2500, 9).error(kDefaultModuli) < 12);
}

TEST_CASE("Each modulus adds accuracy, up to FP64's", "[emulation][product][brief]") {
  const RigOptions options = GENERATE(from_range(whole_and_part()));
  EmulatedProduct product(options, 30, 20, rig_is_tiny() ? 500 : 9000);
  const double fewest = product.error(12);
  const double more = product.error(13);
  CHECK(fewest < 400);
  CHECK(more < fewest / 8);
  for (const int moduli : {14, 15, 16}) CHECK(product.error(moduli) < 2);
}

TEST_CASE("Very different scales, zeros, NaN and infinity give FP64's answer",
          "[emulation][product][brief]") {
  const RigOptions options = GENERATE(from_range(whole_and_part()));
  constexpr Index kDepth = 140;
  EmulatedProduct product(options, 40, 37, kDepth);
  const View a = product.a.host;
  const View b = product.b.host;
  scale(product.c.host, 0);

  SECTION("across the rows and the columns") {
    for (Index i = 0; i < a.rows; ++i) scale(a.row_block({i, i + 1}), std::pow(1e7, i - 20));
    for (Index j = 0; j < b.cols; ++j) scale(b.column(j), std::pow(1e8, j - 18));
  }
  SECTION("along them") {
    for (Index k = 0; k < kDepth; ++k) {
      scale(a.column(k), std::pow(3, k));
      scale(b.row_block({k, k + 1}), std::pow(3, -k));
    }
  }
  SECTION("special values") {
    scale(a.row_block({0, 2}), 0);
    a(1, 7) = 1;
    b(7, 0) = 1e-30;
    scale(b.column(1), 0);
    a(2, 3) = HUGE_VAL;
    b(4, 2) = -HUGE_VAL;
    a(3, 5) = b(6, 3) = std::nan("");
  }
  CHECK(product.error(kDefaultModuli) < 8);
}

}  // namespace tandem::testing
