// The one owner of all the files that a run writes. The path "-" is standard output.
#pragma once

#include <initializer_list>
#include <list>
#include <ostream>

#include "tool/draft.hpp"
#include "tool/paths.hpp"

namespace tool {

/// Files that appear together and whole, or not at all. Each is written as a draft, and `commit`
/// puts them in place. After an error or a signal, the earlier files are as they were.
///
/// A file that the user named may be replaced, and its old companions then go with it. A companion,
/// whose name is only derived, is replaced only if runebook wrote it. No input is ever replaced.
class Outputs {
 public:
  explicit Outputs(std::vector<fs::path> inputs = {}) : inputs_(std::move(inputs)) {}

  /// Returns a seekable stream that becomes `path`. A failed write throws.
  std::ostream& open(const fs::path& path);
  /// The same, or null if the option that gives `path` was left out.
  std::ostream* open_if_named(const fs::path& path) { return path.empty() ? nullptr : &open(path); }
  /// Returns a stream that reaches a descriptor, device or pipe without waiting for `commit`.
  std::ostream& open_direct(const fs::path& path);
  /// Names a folder, which `commit` makes if it is missing. The files in it are companions.
  void open_folder(const fs::path& path);
  std::ostream& open_companion(const fs::path& path);
  /// Has `commit` remove a companion that this run does not write.
  void remove_companion(const fs::path& path);

  /// Throws unless the disk of the file that was opened last has room for `bytes`.
  void require_space(double bytes);
  /// Returns standard output, or standard error if one of the outputs goes there.
  [[nodiscard]] std::ostream& report_stream() const;
  void commit();

 private:
  struct File {
    fs::path name;
    fs::path target;  ///< It is empty for a stream.
    bool is_companion = false;
    std::optional<Draft> draft{};      ///< Without one, the target is removed.
    std::optional<FileBuffer> sink{};  ///< A stream's draft is copied here at the end.
    std::ostream stream{nullptr};

    std::ostream& write_to(FileBuffer& buffer);
  };

  File& add_stream(const fs::path& path, const Destination& destination);
  File& add_file(const fs::path& path, bool is_companion);
  File& add_companion(const fs::path& path);
  std::ostream& start_draft(File& file);
  [[nodiscard]] bool is_input(const fs::path& path) const;
  [[nodiscard]] std::vector<fs::path> replaceable_companions() const;
  void check_companions() const;
  void replace_files(const std::vector<File*>& files, const FolderLock& lock, bool sync);

  std::vector<fs::path> inputs_;
  std::vector<fs::path> named_;  ///< The files and the folder that the user named.
  fs::path folder_;
  std::list<File> files_;
};

}  // namespace tool
