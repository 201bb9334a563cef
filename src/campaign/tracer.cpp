#include "campaign/tracer.hpp"

namespace tandem {
namespace {

// Tests are laid one after the other, which needs no common clock. Each takes this many times its seconds.
constexpr double kRoomPerTest = 1.1;

}  // namespace

Tracer::Tracer(const Communicator& world, std::string host, std::optional<OutputFile> file)
    : world_(world), host_(std::move(host)), file_(std::move(file)) {
  if (file_) file_->write(kTraceStart);
}

void Tracer::add(const TestRecord& test) {
  if (!test.result) return;
  const std::string own =
      encoder_.events({world_.rank(), host_, test.index, next_start_}, test.result->trace);
  next_start_ += kRoomPerTest * test.result->seconds;
  for (int rank = 0; rank < test.problem.grid.p * test.problem.grid.q; ++rank) {
    if (!file_ && rank != world_.rank()) continue;
    const std::string events = world_.pass(own, rank, 0);
    if (file_) file_->write(events);
  }
}

void Tracer::finish() {
  if (!file_) return;
  file_->write(kTraceEnd);
  file_->close();
}

}  // namespace tandem
