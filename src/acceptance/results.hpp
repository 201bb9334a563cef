// The acceptance records as lines of the results file, and back.
#pragma once

#include "acceptance/assessment.hpp"
#include "formats/sweep.hpp"

namespace tandem {
struct Record;
}

namespace tandem::acceptance {

/// The `run` record, and the `acceptance` record that follows it.
std::string opening_lines(const Provenance& provenance, const std::optional<Sweep>& sweep,
                          const Opening& opening);
std::string line_of(const Round& round);
std::string line_of(TestRecord test, Stage stage);
std::string line_of(const StageEnd& end);
/// It marks the run as ended. Readers judge the records again, and do not take its word.
std::string line_of(const Assessment& assessment);

/// For read_results(): takes any record of any file, and ignores those that are not about acceptance.
void take_record(Evidence& evidence, const Record& record);

// Ranks send each other these too.
std::string line_of(const Member& member);
Member member_of(const std::string& line);
Round round_of(const std::string& line);

}  // namespace tandem::acceptance
