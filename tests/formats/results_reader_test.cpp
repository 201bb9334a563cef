#include "formats/results_reader.hpp"

#include <cmath>
#include <fstream>

#include "formats/results_file.hpp"
#include "formats/scratch_folder.hpp"
#include "formats/text_checks.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

using Kinds = std::vector<std::string>;

std::string bare_record(const std::string& kind, const std::string& more = "") {
  return R"({"format":"tandem-hpl-results","format_version":1,"record":")" + kind + '"' + more + "}\n";
}

struct Reading {
  Kinds kinds;
  ResultsEnd end;
  std::string error;
};

Reading read(
    const std::string& text, const std::function<void(const Record&)>& visit = [](const Record&) {}) {
  const ScratchFolder folder;
  std::ofstream(folder / "r.jsonl") << text;
  Reading reading;
  reading.error = input_error_of([&] {
    reading.end = read_results(folder / "r.jsonl", [&](const Record& record) {
      reading.kinds.push_back(record.kind);
      visit(record);
    });
  });
  return reading;
}

TEST_CASE("records of any kind and length come in order") {
  for (std::size_t padding = 4010; padding < 4030; ++padding) {  // around the size of the reader's buffer
    const std::string text =
        bare_record("run") + bare_record("new", R"(,"a":")" + std::string(padding, '[') + '"');
    CHECK(read(text + bare_record("end")).kinds == Kinds{"run", "new", "end"});
    CHECK(read(text.substr(0, text.size() - 1)).end.whole_bytes == std::ssize(text) - 1);
  }
  CHECK(read("").error.empty());
}

TEST_CASE("records have the moduli of their run, and no test has others") {
  const std::string native = bare_record("run");
  const std::string emulated = bare_record("run", R"(,"sweep":{"moduli":14})");
  const auto test_with = [](const std::string& moduli) {
    return bare_record("test", R"(,"moduli":)" + moduli);
  };
  std::vector<int> moduli;
  read(emulated + test_with("14") + bare_record("end") + native + bare_record("test") + test_with("0"),
       [&](const Record& record) { moduli.push_back(record.moduli); });
  CHECK(moduli == std::vector{14, 14, 14, 0, 0, 0});
  CHECK(
      read(native + test_with("14")).error.contains("line 2: this record has FP64 emulated with 14 moduli"));
  CHECK(read(emulated + bare_record("test")).error.contains("line 2: this record has native FP64"));
  CHECK(read(emulated + bare_record("resumed")).error.contains("line 2: this record has native FP64"));
  const std::string stripped =
      R"({"format":"tandem-hpl-results","format_version":2,"record":"run","sweep":{}})";
  CHECK(read(stripped + '\n').error.contains("says that FP64 was emulated"));
  for (const char* bad : {"-1", "0.5", "4294967296", "null", R"("14")"})
    CHECK(read(native + test_with(bad)).error.contains("in the place of a count of moduli"));
}

TEST_CASE("a file that is cut at any byte gives its whole records") {
  const std::string run = bare_record("run");
  const std::string text = run + test_record({0, {}, Verdict::Skipped, "Z\u00FCrich \"{"});
  for (std::size_t size = 1; size <= text.size(); ++size) {
    CAPTURE(size);
    const Reading reading = read(text.substr(0, size));
    const std::size_t whole = (size + 1 >= run.size() ? 1 : 0) + (size + 1 >= text.size() ? 1 : 0);
    const bool lacks_newline = size + 1 == run.size() || size + 1 == text.size();
    const bool is_torn = !lacks_newline && size != run.size() && size != text.size();
    REQUIRE(reading.error.empty());
    REQUIRE(reading.kinds.size() == whole);
    REQUIRE(reading.end.torn_line.value_or(0) == static_cast<Index>(is_torn ? whole + 1 : 0));
    REQUIRE(reading.end.whole_bytes == static_cast<Index>(is_torn ? whole * run.size() : size));
    REQUIRE(reading.end.lacks_newline == lacks_newline);
  }
  CHECK(read(run + run.substr(0, 9) + std::string(99, '\0')).end.torn_line == 2);
}

TEST_CASE("a file reads the same after an editor has saved it") {
  std::string run = bare_record("run");
  run.insert(run.size() - 1, "\r");
  CHECK(read("\uFEFF" + run + " \r\n" + bare_record("end") + "\n").kinds == Kinds{"run", "end"});
  CHECK(read(std::string("\xFF\xFE{\0", 4)).error.contains("UTF-16"));
}

TEST_CASE("any other fault is named with its file and line") {
  const std::string run = bare_record("run");
  CHECK(read("HPLinpack benchmark input file").error.contains("r.jsonl, line 1: this is not a results file"));
  CHECK(read(R"({"ranks":[]})").error.contains("not a results file"));
  CHECK(read(std::string("\0data", 5)).error.contains("not a results file"));
  CHECK(read(bare_record("test")).error.contains("does not start with a run"));
  CHECK(read(run + run.substr(0, 50) + '\n' + run).error.contains("line 2: the line is not one whole"));
  const std::string ended_by_return = run.substr(0, run.size() - 1) + '\r';
  CHECK(read(ended_by_return + ended_by_return).error.contains("line 1: the line has parts of several"));
  CHECK(read(run + "a note").error.contains("line 2"));
  CHECK(read(run + R"({"format":"tandem-hpl-results","format_version":3})").error.contains("version is 3"));
  CHECK(read(run + std::string(100'000, '[')).error.contains("nested"));
  CHECK(read(run, [](const Record& first) {
          verdict_of(first);
        }).error.contains("line 1: the record is damaged: key 'verdict' not found"));
  const auto error_of = [](const char* path) { return input_error_of([&] { read_results(path, {}); }); };
  CHECK(error_of("/").contains("directory"));
  CHECK(error_of("/no/such.jsonl").contains("cannot read /no/such.jsonl"));
  CHECK(error_of("/dev/zero").contains("longer than 256.00 MiB"));
}

TEST_CASE("measured numbers come back as they were written") {
  const auto fields = nlohmann::json::parse(test_record(
      {0, {}, Verdict::Failed, "", Result{.seconds = 0.1, .gflops = -HUGE_VAL, .check = Check{NAN}}}));
  CHECK(real_at(fields, "seconds") == 0.1);
  CHECK(real_at(fields, "gflops") == -HUGE_VAL);
  CHECK(std::isnan(real_at(fields, "residual").value()));
  CHECK_FALSE(real_at(fields, "telemetry"));
  CHECK_FALSE(real_at(fields, "absent"));
  CHECK_THROWS_AS(real_at(fields, "variant"), BadRecord);
  CHECK(verdict_of({.fields = fields}) == Verdict::Failed);
}

}  // namespace
}  // namespace tandem::test
