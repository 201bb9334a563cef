#include "formats/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "formats/input_error.hpp"

namespace tandem {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kPermissions = 0666;

[[noreturn]] void fail(std::string_view action, const std::string& name) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", action, name));
}

int duplicate(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); }

bool is_open_as(const std::string& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

std::optional<std::string> move_aside(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
    return std::nullopt;
  for (int number = 1;; ++number) {
    // Creating the name first keeps two jobs in one folder from choosing the same.
    std::string kept = fmt::format("{}.{}", path, number);
    const int claim = open(kept.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPermissions);
    if (claim < 0 && errno == EEXIST) continue;
    if (claim < 0 || close(claim) != 0 || rename(path.c_str(), kept.c_str()) != 0) {
      fail("keep the earlier file as", kept);
    }
    return kept;
  }
}

bool same_regular_file(const std::string& first, const std::string& second) {
  std::error_code unreachable;  // opening the file will report it
  if (fs::exists(first, unreachable)) {
    return fs::is_regular_file(first, unreachable) && fs::equivalent(first, second, unreachable);
  }
  const fs::path resolved = fs::weakly_canonical(fs::absolute(first), unreachable);
  return !unreachable && resolved == fs::weakly_canonical(fs::absolute(second), unreachable);
}

}  // namespace

OutputFile::OutputFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail("write to", name_);
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      notice_(std::move(other.notice_)) {}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

OutputFile OutputFile::standard_output() { return {duplicate(STDOUT_FILENO), "standard output"}; }

OutputFile OutputFile::standard_error() { return {duplicate(STDERR_FILENO), "standard error"}; }

OutputFile OutputFile::create(const std::string& path) {
  // Opened anew, a redirected stream would have two positions, and each writer would overwrite the other.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_as(path, stream)) return {duplicate(stream), path};
  }
  const std::optional<std::string> kept = move_aside(path);
  OutputFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, kPermissions), path);
  if (kept) file.notice_ = fmt::format("the earlier {} is kept as {}", path, *kept);
  return file;
}

void OutputFile::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) fail("write to", name_);
    if (written > 0) text.remove_prefix(written);
  }
}

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write to", name_);
}

void require_different(const std::string& path, std::string_view role, const std::string& other_path,
                       std::string_view other_role) {
  if (same_regular_file(path, other_path)) {
    throw InputError(fmt::format("{} and {} are both {}; give one another name", role, other_role, path));
  }
}

}  // namespace tandem
