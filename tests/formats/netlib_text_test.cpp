#include "formats/netlib_text.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace tandem::test {
namespace {

std::string block_with(double residual, Verdict verdict) {
  return result_block(
      {.n = 1000, .nb = 64, .grid = {1, 2}},
      {.seconds = 0.0417, .gflops = 16.032, .check = Check{.residual = residual, .a_inf = 262.7734681}},
      verdict);
}

TEST_CASE("the result block has netlib's columns") {
  const std::string block = block_with(3.98750446e-03, Verdict::Passed);
  CHECK(
      block.starts_with("WR11R2C8        1000    64     1     2               0.04             1.6032e+01\n"
                        "HPL_pdgesv() start time "));
  CHECK(block.contains("\n\nHPL_pdgesv() end time   "));
  CHECK(block.ends_with(
      "\n||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   3.98750446e-03 ...... PASSED\n"));
}

TEST_CASE("a failure prints the norms unless its residual is NaN") {
  CHECK(block_with(20, Verdict::Failed)
            .contains("\n||A||_oo . . . . . . . . . . . . . . . . . . . =         262.773468\n"));
  CHECK(block_with(NAN, Verdict::Failed).ends_with("nan ...... FAILED\n"));
}

TEST_CASE("the echo breaks a list after eight values") {
  const Sweep sweep{.orders = {1, 2, 3, 4, 5, 6, 7, 8, 9}, .block_sizes = {64}, .grids = {{}}};
  CHECK(parameter_echo(sweep).contains("       7        8 \n               9 \nNB     :      64 \n"));
}

TEST_CASE("the summary accounts for every test") {
  CHECK(summary({.passed = 3, .failed = 2, .skipped = 1}, true)
            .contains("Finished      6 tests with the following results:\n"
                      "              3 tests completed and passed residual checks,\n"
                      "              2 tests completed and failed residual checks,\n"
                      "              1 tests skipped because of illegal input values.\n"));
  CHECK(summary({.unchecked = 2}, false)
            .contains(" 2 tests completed without checking,\n              0 tests skipped"));
  CHECK(summary({.failed = 1}, false).contains(" 1 tests failed with NaN"));
}

TEST_CASE("an added line cannot pass for a result") {
  CHECK(added_line("Input: Zürich/a b.dat") == "Input: Zürich/a b.dat\n");
  CHECK(added_line("/WRF/WWC PASSED FAILED Gflops _oo/ HPLinpack") ==
        "/W\\RF/WW\\C P\\ASSED F\\AILED G\\flops _\\oo/ H\\PLinpack\n");
  CHECK(added_line("x 1 2  3 4 5.5 6") == "x 1 2  3 4 5\\.5 6\n");
  CHECK(added_line("x 1 2 3 5.5 6") == "x 1 2 3 5.5 6\n");
  CHECK(added_line(R"("" is not "0-3")") == "\"\" is not \"0-3\"\n");
  CHECK(added_line("Watts 700") == " Watts 700\n");
  CHECK(added_line("two\nlines \xFF and \xE2 more") == "two\\nlines \\xff and \\xe2 more\n");
}

}  // namespace
}  // namespace tandem::test
