// Output that loses nothing: not an earlier file, and not a failed write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tandem {

/// Unbuffered, so that what was written survives a kill. Every failure throws std::system_error.
class OutputFile {
 public:
  static OutputFile standard_output();
  static OutputFile standard_error();

  /// A regular file at `path` that holds anything is first renamed to the first free one of `path`.1,
  /// `path`.2 and so on. Devices, pipes and the targets of symbolic links are appended to.
  static OutputFile create(const std::string& path);

  /// A new file `stem``extension`, or else `stem`-2`extension` and so on. No two callers get the same.
  static OutputFile create_unique(const std::string& stem, std::string_view extension);

  /// Appends to the file at `path`, which is made if there is none.
  static OutputFile append_to(const std::string& path);

  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&&) = delete;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text) const;

  /// Returns once what was written would survive a crash of this node.
  void sync() const;

  /// Network file systems may report a full disk only here.
  void close();

  /// Makes a regular file this process's alone, until it is closed or the process ends. Throws InputError if
  /// it is another's. Not all file systems have locks, so a write also fails once anyone else has appended.
  void claim();
  [[nodiscard]] bool is_claimed() const { return claimed_size_.has_value(); }

  /// Drops all but the first `bytes` of a claimed file.
  void truncate(std::int64_t bytes);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// For the user, if a file was in the way: what it is called now.
  [[nodiscard]] const std::optional<std::string>& notice() const { return notice_; }

 private:
  OutputFile(int descriptor, std::string name);
  void require_alone() const;

  int descriptor_;
  std::string name_;
  std::optional<std::string> notice_;
  mutable std::optional<std::int64_t> claimed_size_;
};

/// The results file at `path`, claimed. With no path, a new one in the working folder whose name() is like
/// tandem-`mode`-20270102-173812.jsonl.
OutputFile create_results(const std::optional<std::string>& path, std::string_view mode);

/// Whether `name` is one that create_results would choose.
bool is_unasked_results(std::string_view name, std::string_view mode);

/// Throws InputError, naming both roles, if the paths lead to one regular file or would once it is created.
void require_different(const std::string& path, std::string_view role, const std::string& other_path,
                       std::string_view other_role);

/// Throws if `path` is a folder, or is absent and cannot be made. It changes nothing.
void require_creatable(const std::string& path);

}  // namespace tandem
