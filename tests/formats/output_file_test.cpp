#include "formats/output_file.hpp"

#include <filesystem>
#include <set>
#include <system_error>
#include <thread>

#include "formats/hpl_dat.hpp"
#include "formats/scratch_folder.hpp"
#include "formats/text_checks.hpp"
#include "support/catch.hpp"

namespace tandem::test {
namespace {

TEST_CASE("earlier files are kept under numbered names") {
  const ScratchFolder folder;
  const std::string path = folder / "HPL.out";
  OutputFile::create(path).write("first");
  OutputFile::create(path).write("second");
  const OutputFile third = OutputFile::create(path);
  third.write("third");
  CHECK(third.notice().value().ends_with("HPL.out.2"));
  CHECK(load_input(path + ".1") == "first");
  CHECK(load_input(path + ".2") == "second");
  CHECK(load_input(path) == "third");
}

TEST_CASE("a symbolic link stays, and its target is appended to") {
  const ScratchFolder folder;
  OutputFile::create(folder / "target").write("old ");
  std::filesystem::create_symlink("target", folder / "link");
  OutputFile::create(folder / "link").write("new");
  CHECK(std::filesystem::is_symlink(folder / "link"));
  CHECK(load_input(folder / "target") == "old new");
}

TEST_CASE("an output that is full or cannot be opened is an error") {
  const ScratchFolder folder;
  CHECK_THROWS_AS(OutputFile::create("/dev/full").write("x"), std::system_error);
  CHECK_THROWS_AS(OutputFile::create(folder / "missing/file"), std::system_error);
  CHECK_THROWS_AS(OutputFile::create(folder / "."), std::system_error);
}

TEST_CASE("jobs that start together each get a file of their own") {
  const ScratchFolder folder;
  std::vector<std::string> names(16);
  {
    std::vector<std::jthread> jobs;
    jobs.reserve(names.size());
    for (std::string& name : names)
      jobs.emplace_back([&] { name = OutputFile::create_unique(folder / "r", ".jsonl").name(); });
  }
  const std::set<std::string> distinct(names.begin(), names.end());
  CHECK(distinct.size() == 16);
  CHECK(distinct.contains(folder / "r.jsonl"));
  CHECK(distinct.contains(folder / "r-16.jsonl"));
}

TEST_CASE("a claimed file has one writer, even where locks do not reach") {
  const ScratchFolder folder;
  const OutputFile first = create_results(folder / "r", "run");
  first.write("one ");
  OutputFile second = OutputFile::append_to(folder / "r");
  CHECK(input_error_of([&] { second.claim(); }).contains("still writing"));
  second.write("two ");
  CHECK_THROWS_AS(first.write("three"), std::runtime_error);
  CHECK(load_input(folder / "r") == "one two ");
}

TEST_CASE("two names for one file are refused") {
  const ScratchFolder folder;
  const auto clash = [](const std::string& first, const std::string& second) {
    return input_error_of([&] { require_different(first, "one", second, "other"); })
        .contains("one and other");
  };
  CHECK(clash(folder / "new", folder / "./new"));
  OutputFile::create(folder / "a").write("x");
  std::filesystem::create_hard_link(folder / "a", folder / "b");
  CHECK(clash(folder / "a", folder / "b"));
  CHECK_FALSE(clash(folder / "a", folder / "c"));
  CHECK_FALSE(clash("/dev/null", "/dev/null"));
}

}  // namespace
}  // namespace tandem::test
