#include "app/plan.hpp"

namespace tandem {

void add_options(const Options&, PlanCommand&) {}

ExitCode execute(const Job&, const PlanCommand&) { return ExitCode::BadInputOrEnvironment; }

}  // namespace tandem
