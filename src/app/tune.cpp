#include "app/tune.hpp"

namespace tandem {

void add_options(const Options&, TuneCommand&) {}

ExitCode execute(const Job&, const TuneCommand&) { return ExitCode::BadInputOrEnvironment; }

}  // namespace tandem
