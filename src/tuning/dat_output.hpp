// Where plan and tune put their HPL.dat.
#pragma once

#include <string>

namespace tandem::tuning {

/// Throws InputError if `path` is sure to fail later. It touches nothing, so that a command which is then
/// stopped leaves the user's file where it was.
void require_writable(const std::string& path);

/// A file that is in the way is kept under a numbered name. Returns the lines that tell the user.
std::string save_dat(const std::string& path, const std::string& text);

}  // namespace tandem::tuning
