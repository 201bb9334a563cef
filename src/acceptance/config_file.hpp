// The form of a config file: `key = value` lines and comments.
#pragma once

#include <string>
#include <vector>

#include "formats/provenance.hpp"

namespace tandem::acceptance {

struct ConfigEntry {
  std::string place;  ///< "site.conf, line 7"
  std::string key;
  std::string value;
};

/// Throws InputError for a line of another form, and for a key that comes twice.
std::vector<ConfigEntry> read_config(const InputFile& file);

}  // namespace tandem::acceptance
