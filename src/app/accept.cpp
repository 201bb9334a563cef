#include "app/accept.hpp"

namespace tandem {

void add_options(const Options&, AcceptCommand&) {}

ExitCode execute(const Job&, const AcceptCommand&) { return ExitCode::BadInputOrEnvironment; }

}  // namespace tandem
