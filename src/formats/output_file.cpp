#include "formats/output_file.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <filesystem>
#include <system_error>
#include <utility>

#include "formats/input_error.hpp"

namespace tandem {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kPermissions = 0666;
constexpr int kAppend = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;

[[noreturn]] void fail(std::string_view action, const std::string& name) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", action, name));
}

int duplicate(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); }

bool is_open_as(const std::string& path, int descriptor) {
  struct stat named{};
  struct stat opened{};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

struct stat status_of(int descriptor, const std::string& name) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) fail("write to", name);
  return status;
}

std::optional<std::string> move_aside(const std::string& path) {
  struct stat status{};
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
      notice_(std::move(other.notice_)),
      claimed_size_(other.claimed_size_) {}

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
  OutputFile file = append_to(path);
  if (kept) file.notice_ = fmt::format("the earlier {} is kept as {}", path, *kept);
  return file;
}

OutputFile OutputFile::create_unique(const std::string& stem, std::string_view extension) {
  for (int number = 1;; ++number) {
    std::string path = fmt::format("{}{}{}", stem, number > 1 ? fmt::format("-{}", number) : "", extension);
    const int descriptor = open(path.c_str(), kAppend | O_EXCL, kPermissions);
    if (descriptor >= 0 || errno != EEXIST) return {descriptor, std::move(path)};
  }
}

OutputFile OutputFile::append_to(const std::string& path) {
  return {open(path.c_str(), kAppend, kPermissions), path};
}

void OutputFile::claim() {
  const bool is_stream = is_open_as(name_, STDOUT_FILENO) || is_open_as(name_, STDERR_FILENO);
  if (is_stream || !S_ISREG(status_of(descriptor_, name_).st_mode)) return;
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(fmt::format("another job is still writing {}; wait for it to end", name_));
  claimed_size_ = status_of(descriptor_, name_).st_size;
}

void OutputFile::truncate(std::int64_t bytes) {
  require_alone();
  if (ftruncate(descriptor_, bytes) != 0) fail("shorten", name_);
  claimed_size_ = bytes;
}

void OutputFile::require_alone() const {
  if (claimed_size_ && status_of(descriptor_, name_).st_size > *claimed_size_)
    throw std::runtime_error(fmt::format("another job has written to {}, so this one leaves it", name_));
}

void OutputFile::write(std::string_view text) const {
  require_alone();
  if (claimed_size_) *claimed_size_ += std::ssize(text);
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) fail("write to", name_);
    if (written > 0) text.remove_prefix(written);
  }
}

void OutputFile::sync() const {
  // Those two are a pipe's or a device's answers.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL && errno != EROFS) fail("write to", name_);
}

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write to", name_);
}

OutputFile create_results(const std::optional<std::string>& path, std::string_view mode) {
  const std::string stem =
      fmt::format("tandem-{}-{:%Y%m%d-%H%M%S}", mode, fmt::localtime(std::time(nullptr)));
  OutputFile file = path ? OutputFile::create(*path) : OutputFile::create_unique(stem, ".jsonl");
  file.claim();
  return file;
}

bool is_unasked_results(std::string_view name, std::string_view mode) {
  return name.starts_with(fmt::format("tandem-{}-", mode)) && name.ends_with(".jsonl");
}

void require_creatable(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || access(fs::absolute(path).parent_path().c_str(), W_OK) != 0)
      fail("write to", path);
  } else if (S_ISDIR(status.st_mode)) {
    errno = EISDIR;
    fail("write to", path);
  }
}

void require_different(const std::string& path, std::string_view role, const std::string& other_path,
                       std::string_view other_role) {
  if (same_regular_file(path, other_path)) {
    throw InputError(fmt::format("{} and {} are both {}; give one another name", role, other_role, path));
  }
}

}  // namespace tandem
