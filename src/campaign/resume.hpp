// Goes on with a sweep from its results file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "campaign/ranking.hpp"
#include "formats/output_file.hpp"
#include "formats/provenance.hpp"

namespace tandem {

/// The tests that earlier jobs finished. They are the first of their sweep.
struct EarlierTests {
  std::string sweep;  ///< as stored, for with_stored_choices
  Tally tally;
  Ranking ranking;
  bool ended = false;  ///< the file has its `end` record, and takes no more
};

struct Resumption {
  OutputFile file;                      ///< claimed, and ready for the next record
  std::optional<EarlierTests> earlier;  ///< unless the file had no record
};

/// Takes up the last run of the file at `path`, which is made if there is none, and adds notices. `asked` is
/// the sweep before any of provenance.choices. Throws InputError, and leaves the file as it is, if another
/// job is writing it or if its run is not the one asked for.
Resumption resume(const std::string& path, const Sweep& asked, Provenance& provenance);

/// `asked` with the N, NB, grid and BCAST that the first job chose. Measuring anew would give others.
Sweep with_stored_choices(Sweep asked, const std::string& stored);

/// Of the results files that runs wrote unasked in the working folder. Throws InputError if there is none.
std::string newest_unasked_results();

}  // namespace tandem
