#pragma once

#include <optional>

#include "formats/output_file.hpp"
#include "formats/test_record.hpp"
#include "formats/trace_file.hpp"
#include "grid/communicator.hpp"

namespace tandem {

/// Brings all ranks' spans into one file, a rank at a time. Only rank 0 has the file.
class Tracer {
 public:
  Tracer(const Communicator& world, std::string host, std::optional<OutputFile> file);

  /// Collective.
  void add(const TestRecord& test);
  void finish();

 private:
  const Communicator& world_;
  std::string host_;
  std::optional<OutputFile> file_;
  TraceEncoder encoder_;
  double next_start_ = 0;
};

}  // namespace tandem
