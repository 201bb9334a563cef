#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/job.hpp"
#include "formats/hpl_dat.hpp"
#include "formats/provenance.hpp"

namespace tandem {

/// Collective. The file that `choose` names on rank 0, if any. Only that rank needs to see it.
inline std::optional<InputFile> share_input(const Job& job,
                                            const std::function<std::optional<std::string>()>& choose) {
  InputFile input;
  job.on_root([&] {
    if (const auto path = choose()) input = {*path, load_input(*path)};
  });
  input = {job.world().broadcast(input.path, 0), job.world().broadcast(input.text, 0)};
  return input.path.empty() ? std::nullopt : std::optional(input);
}

}  // namespace tandem
