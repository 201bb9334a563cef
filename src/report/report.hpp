// Puts a report together.
#pragma once

#include "report/document.hpp"
#include "report/results.hpp"

namespace tandem::report {

struct Wording {
  std::string title;                 ///< if empty, one that says what kind of results these are
  std::vector<std::string> signers;  ///< likewise
  std::string version;               ///< of the program that makes the report
};

Document compose(const Results& results, const std::optional<Results>& baseline, const Wording& wording);

/// A few lines for a terminal or a job's log.
std::string text_summary(const Document& document, const Results& results);

}  // namespace tandem::report
