#include "formats/quantities.hpp"

#include "support/catch.hpp"

namespace tandem {
namespace {

TEST_CASE("sizes are read in powers of 1024") {
  CHECK(parse_bytes("4096") == 4096);
  CHECK(parse_bytes("16G") == Index{16} << 30);
  CHECK(parse_bytes("1.5 GiB") == Index{3} << 29);
  CHECK(parse_bytes("512mb") == Index{512} << 20);
  for (const char* text : {"", "G", "0", "-1G", "1X", "1GG", "1,5G", "1.2.3G", "90%", "9E"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_bytes(text));
  }
}

TEST_CASE("a real must be finite and stand alone") {
  CHECK(parse_real("+1e-3") == 1e-3);
  for (const char* text : {"", "nan", "inf", "1e999", "16x", "+-1"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_real(text));
  }
}

TEST_CASE("sizes and durations are shown in a fitting unit") {
  CHECK(show_bytes(1023) == "1023 B");
  CHECK(show_bytes(Index{3} << 29) == "1.50 GiB");
  CHECK(show_bytes(INT64_MAX) == "8.00 EiB");
  CHECK(show_percent(0.05) == "5%");
  CHECK(show_percent(0.123449) == "12.34%");
  CHECK(show_percent(std::nullopt).empty());
  CHECK(show_duration(0) == "0 s");
  CHECK(show_duration(1e-5) == "1 ms");
  CHECK(show_duration(0.25) == "250 ms");
  CHECK(show_duration(0.9999) == "1 s");
  CHECK(show_duration(59.4) == "59 s");
  CHECK(show_duration(125) == "2 min 05 s");
  CHECK(show_duration(7500) == "2 h 05 min");
}

}  // namespace
}  // namespace tandem
