// Output that loses nothing: not an earlier file, and not a failed write.
#pragma once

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

  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&&) = delete;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text) const;

  /// Network file systems may report a full disk only here.
  void close();

  /// For the user, if a file was in the way: what it is called now.
  [[nodiscard]] const std::optional<std::string>& notice() const { return notice_; }

 private:
  OutputFile(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
  std::optional<std::string> notice_;
};

/// Throws InputError, naming both roles, if the paths lead to one regular file or would once it is created.
void require_different(const std::string& path, std::string_view role, const std::string& other_path,
                       std::string_view other_role);

}  // namespace tandem
