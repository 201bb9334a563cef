#include "app/report.hpp"

namespace tandem {

void add_options(const Options&, ReportCommand&) {}

ExitCode execute(const Job&, const ReportCommand&) { return ExitCode::BadInputOrEnvironment; }

}  // namespace tandem
