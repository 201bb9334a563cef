#include "app/report.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "app/build_info.hpp"
#include "campaign/header.hpp"
#include "formats/input_error.hpp"
#include "formats/output_file.hpp"
#include "report/csv.hpp"
#include "report/page.hpp"
#include "report/report.hpp"

namespace tandem {
namespace {

namespace fs = std::filesystem;

std::string page_name(Text text) {
  // As when the name is left out of: xhpl report --html *.jsonl
  if (text.ends_with(".jsonl")) throw Unexpected("a name for the page, and not a results file");
  return convert::file_name(text);
}

void notify(std::string_view text) { OutputFile::standard_error().write(labelled_line("Notice", text)); }

report::Results load(const std::vector<std::string>& paths, const ReportCommand& command) {
  constexpr Index kMostNotices = 10;
  const std::vector<std::string> files = report::list_files(paths);
  for (const std::string& file : files) {
    require_different(file, "a results file", "/dev/stdout", "standard output");
    if (command.html_file) require_different(file, "a results file", *command.html_file, "the page");
  }
  report::Results results = report::load_results(files);
  const Index losses = std::ssize(results.losses);
  for (Index at = 0; at < std::min(losses, kMostNotices); ++at) notify(results.losses[at]);
  if (losses > kMostNotices) notify(fmt::format("{} more files are cut short", losses - kMostNotices));
  return results;
}

void write_page(const std::string& path, const std::string& page) {
  // A link's target would be appended to, which leaves an earlier verdict at the top of the page.
  std::error_code unreachable;  // creating the file will report it
  const bool is_link = fs::is_symlink(path, unreachable) && fs::is_regular_file(path, unreachable);
  OutputFile file = OutputFile::create(is_link ? fs::canonical(path).string() : path);
  if (file.notice()) notify(*file.notice());
  file.write(page);
  file.close();
}

// Returns false for an acceptance test that the machine did not pass.
bool make_report(const ReportCommand& command) {
  if (command.paths.empty()) throw InputError("name a results file, as in: xhpl report results.jsonl");
  if (command.csv && command.baseline && !command.html_file)
    throw InputError("the table of --csv has no place for --baseline; leave out --csv, or add --html");
  const report::Results results = load(command.paths, command);
  std::optional<report::Results> baseline;
  if (command.baseline) baseline = load({*command.baseline}, command);

  OutputFile output = OutputFile::standard_output();
  if (command.html_file || !command.csv) {
    const report::Document document = report::compose(
        results, baseline, {command.title, command.signers, std::string(build_info::version())});
    if (command.html_file) write_page(*command.html_file, report::html_page(document));
    if (!command.csv && command.html_file != "/dev/stdout")
      output.write(report::text_summary(document, results));
  }
  if (command.csv)
    report::write_csv(results, command.title, [&](std::string_view text) { output.write(text); });
  output.close();
  return !results.assessment || results.assessment->passes();
}

}  // namespace

void add_options(const Options& options, ReportCommand& command) {
  options.rest("FILE", "Results files, or folders of .jsonl files",
               [&](Text text) { command.paths.push_back(text); });
  options.value("--html", "OUT", "Also write a page that can be printed and signed",
                [&](Text text) { command.html_file = page_name(text); });
  options.flag("--csv", "Print a table for spreadsheets in the place of the summary", command.csv);
  options.value("--baseline", "OLD", "Show what changed since this results file or folder",
                [&](Text text) { command.baseline = convert::file_name(text); });
  options.value("--title", "TEXT", "The report's heading", [&](Text text) { command.title = text; });
  options.list("--signers", "Who signs the page, as in Site,Supplier",
               [&](Text text) { command.signers.push_back(text); });
  options.needs("--signers", "--html");
}

ExitCode execute(const Job& job, const ReportCommand& command) {
  bool passes = true;
  job.on_root([&] { passes = make_report(command); });
  return job.world().reduce(Index{passes ? 0 : 1}, Reduction::Max) == 0 ? ExitCode::Success
                                                                        : ExitCode::CriterionMissed;
}

}  // namespace tandem
