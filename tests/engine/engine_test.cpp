// Each operation of the rig's engine against a plain loop, at sizes that cross its tiles and blocks.
#include <cblas.h>

#include <cmath>
#include <numeric>
#include <random>

#include "engine/host_engine.hpp"
#include "support/bench.hpp"
#include "support/catch.hpp"
#include "support/rig.hpp"

namespace tandem::testing {
namespace {

void swap_whole_rows(View a, Index first, Index second) {
  for (Index j = 0; j < a.cols; ++j) std::swap(a(first, j), a(second, j));
}

void check_leaf(Bench& bench, Index rows, Index width, Order order) {
  INFO(rows << " rows, " << width << " columns");
  const Range leaf{3, 3 + width};
  const auto panel = bench.random(rows + 3, leaf.end + 2, Major::Column);
  bench.queue().factor_leaf(panel.device, leaf, order);
  const View a = panel.host;
  for (Index col = leaf.begin; col < leaf.end; ++col) {
    Index pivot = col;
    for (Index i = col; i < a.rows; ++i) pivot = std::abs(a(i, col)) > std::abs(a(pivot, col)) ? i : pivot;
    swap_whole_rows(a, col, pivot);
    for (Index i = col + 1; i < a.rows; ++i) a(i, col) /= a(col, col);
    const View rest = a.block({col + 1, a.rows}, {col + 1, leaf.end});
    Bench::for_each(rest, [&](Index i, Index j) { rest(i, j) -= a(col + 1 + i, col) * a(col, col + 1 + j); });
  }
  CHECK(bench.error(panel) < 1e-11);
}

}  // namespace

TEST_CASE("OpenBLAS is single-threaded while there are workers", "[unit]") {
  const int before = openblas_get_num_threads();
  openblas_set_num_threads(2);
  {
    const WorkerPool pool({.threads = 2});
    CHECK(openblas_get_num_threads() == 1);
  }
  CHECK(openblas_get_num_threads() == 2);
  openblas_set_num_threads(before);
}

TEST_CASE("However many threads share an update, each element gets it once", "[unit]") {
  WorkerPool pool({.threads = GENERATE(1, 4, 9, 16)});
  Scheduler scheduler(pool, false);
  HostQueue queue(scheduler, pool, Priority::Bulk);
  constexpr Index kDepth = 64;
  const auto [rows, cols] = GENERATE(std::pair<Index, Index>{1001, 703}, std::pair<Index, Index>{40, 9000});
  std::vector<double> ones(kDepth * std::max(rows, cols), 1);
  std::vector<double> c(rows * cols);
  const View operands = View::vector(ones.data(), std::ssize(ones));
  queue.multiply_subtract(operands.as_column_major(rows, kDepth), operands.as_row_major(kDepth, cols),
                          View::vector(c.data(), rows * cols).as_row_major(rows, cols));
  queue.finish();
  CHECK(std::ranges::count(c, -kDepth) == rows * cols);
}

TEST_CASE("Copies and products work between any layouts", "[engine][small]") {
  Bench bench;
  for (const auto& [m, n, k] : std::vector<std::array<Index, 3>>{
           {1, 1, 1}, {70, 1, 9}, {1, 70, 9}, {33, 45, 1}, {131, 61, 39}, {301, 203, 65}}) {
    for (const Major major : {Major::Row, Major::Column}) {
      const auto a = bench.random(m, k, Major::Column);
      const auto b = bench.random(k, n, major);
      const auto c = bench.random(m, n, major);
      bench.queue().multiply_subtract(a.device, b.device, c.device);
      Bench::for_each(c.host, [&](Index i, Index j) {
        for (Index p = 0; p < a.host.cols; ++p) c.host(i, j) -= a.host(i, p) * b.host(p, j);
      });
      CHECK(bench.error(c) < 1e-13);

      const auto turned = bench.random(m, k, Major::Row);
      bench.queue().copy(a.device, turned.device);
      CHECK(bench.error({turned.device, a.host}) == 0);
    }
  }
}

TEST_CASE("A large product with odd edges agrees with the host's BLAS", "[engine]") {
  Bench bench;
  const auto a = bench.random(2049, 1024, Major::Column);
  const auto b = bench.random(1024, 2051, Major::Row);
  const auto c = bench.random(2049, 2051, Major::Row);
  bench.queue().multiply_subtract(a.device, b.device, c.device);
  host::multiply_subtract(a.host, b.host, c.host);
  CHECK(bench.error(c) < 1e-11);
}

TEST_CASE("The triangular solve undoes a product", "[engine][small]") {
  Bench bench;
  for (const auto& [rows, cols] : std::vector<std::pair<Index, Index>>{
           {1, 5}, {17, 1}, {32, 32}, {50, 9}, {100, 21}, {256, 10}, {300, 7}, {150, 1100}}) {
    for (const Major major : {Major::Row, Major::Column}) {
      const auto l = bench.random(rows, rows, Major::Column);
      Bench::for_each(l.host,
                      [&](Index i, Index j) { l.host(i, j) = i > j ? l.host(i, j) / 8 : std::nan(""); });
      bench.upload(l);
      const auto x = bench.random(rows, cols, major);
      const auto b = bench.random(rows, cols, major);
      Bench::for_each(b.host, [&](Index i, Index j) {
        b.host(i, j) = x.host(i, j);
        for (Index p = 0; p < i; ++p) b.host(i, j) += l.host(i, p) * x.host(p, j);
      });
      bench.upload(b);
      bench.queue().solve_unit_lower(l.device, b.device);
      CHECK(bench.error({b.device, x.host}) < 1e-12);
    }
  }
}

TEST_CASE("A leaf is unblocked LU with whole rows swapped", "[engine][small]") {
  Bench bench;
  for (const Order order : {Order::Left, Order::Crout, Order::Right}) {
    for (const auto& [rows, width] :
         std::vector<std::pair<Index, Index>>{{1, 1}, {32, 32}, {40, 7}, {700, 20}, {2500, 32}, {2500, 16}}) {
      check_leaf(bench, rows, width, order);
    }
  }
}

TEST_CASE("A leaf divides by a pivot that has no reciprocal", "[engine][small]") {
  Bench bench;
  const auto column = bench.random(2, 1, Major::Column);
  column.host(0) = 0x1p-1030;
  column.host(1) = 0x1p-1031;
  bench.upload(column);
  bench.queue().factor_leaf(column.device, {0, 1}, Order::Right);
  column.host(1) = 0.5;
  CHECK(bench.error(column) == 0);
}

TEST_CASE("A leaf may be taller than the GPU's registers", "[engine]") {
  for (const std::optional<int> sms : {std::optional<int>(), std::optional(8)}) {
    Bench bench({.gpu_sms = sms});
    for (const Index rows : {3000, 7000, 12000, 30000, 160000}) {
      check_leaf(bench, rows, bench.engine().leaf_width(rows, 12), Order::Crout);
    }
  }
}

TEST_CASE("Swaps apply in order, also where they chain", "[engine][small]") {
  Bench bench;
  const auto a = bench.random(80, 37, Major::Column);
  const auto partners = bench.random(70, 1, Major::Column);
  for (Index i = 0; i < 70; ++i) {
    const Index partner = i + (i * 7919) % (80 - i);
    partners.host(i) = static_cast<double>(partner);
    swap_whole_rows(a.host, i, partner);
  }
  bench.upload(partners);
  bench.queue().swap_rows(a.device, partners.device);
  CHECK(bench.error(a) == 0);
}

TEST_CASE("The generator follows HPL's sequence on any block", "[engine][small]") {
  constexpr Index kOrder = 1000;
  std::vector<double> whole(kOrder * (kOrder + 1));
  std::uint64_t state = 100;
  for (double& element : whole) {
    state = state * 6364136223846793005ULL + 1;
    element = 0.5 - static_cast<double>(state) * 0x1p-64;
  }
  CHECK(whole[0] == -0x1.b0d8f532d8p-15);
  CHECK(whole.back() == 0x1.96afed4b8e3eap-3);

  Bench bench;
  const SystemBlock block{
      .n = kOrder, .rows = {7, 3, 2}, .cols = {7, 2, 0}, .first_row = 5, .first_col = 200};
  const auto a = bench.random(300, 304, Major::Row);
  bench.queue().generate(a.device, block);
  Bench::for_each(a.host, [&](Index i, Index j) {
    a.host(i, j) = whole[block.rows.global_of_local(5 + i) + kOrder * block.cols.global_of_local(200 + j)];
  });
  CHECK(bench.error(a) == 0);
}

}  // namespace tandem::testing
