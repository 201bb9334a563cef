#include "tuning/dat_output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "campaign/header.hpp"
#include "formats/input_error.hpp"
#include "formats/output_file.hpp"

namespace tandem::tuning {

namespace fs = std::filesystem;

void require_writable(const std::string& path) {
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("cannot write to {}: {}", path, why));
  };
  std::error_code unreachable;  // access() reports it
  const fs::file_status status = fs::status(path, unreachable);
  if (fs::is_directory(status)) refuse("it is a folder");
  if (fs::exists(status) && !fs::is_regular_file(status)) return;
  // An OutputFile would append to the link's target, where no reader gets past the old lines.
  if (fs::is_symlink(path, unreachable) && fs::exists(status) && fs::file_size(path) > 0)
    refuse("it is a link to a file that is not empty; name that file, or another");
  const fs::path folder = fs::absolute(path).parent_path() / ".";
  if (access(folder.c_str(), W_OK) != 0 && !fs::is_symlink(path, unreachable))
    refuse(std::generic_category().message(errno));
}

std::string save_dat(const std::string& path, const std::string& text) {
  OutputFile file = OutputFile::create(path);
  file.write(text);
  file.close();
  return (file.notice() ? labelled_line("Notice", *file.notice()) : "") + labelled_line("Saved", path);
}

}  // namespace tandem::tuning
