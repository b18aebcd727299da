// Where a path leads, and which files go with a stored array.
#pragma once

#include "tool/descriptor.hpp"

namespace tool {

/// The files in a folder of sparse rows.
inline constexpr std::array<const char*, 4> csr_parts = {"data.npy", "indices.npy", "indptr.npy",
                                                         "shape.npy"};

using runebook::Destination;

/// Also takes "-" for standard output.
Destination resolve(const fs::path& path);

/// The companions of the array `out`. For a link, they lie beside the file that it leads to.
fs::path description_path(const fs::path& out);
fs::path lengths_path(const fs::path& out);

/// Lists the files beside or inside `out` that runebook wrote for it. The description vouches for
/// them, so without a valid one there are none.
std::vector<fs::path> own_companions(const fs::path& out);

/// Keeps other runs from replacing or opening the arrays in some folders. The system releases it
/// however the process ends, and it leaves no file. A folder that cannot be locked is left out.
class FolderLock {
 public:
  explicit FolderLock(std::vector<fs::path> folders);

  /// Makes the folders' entries survive a power cut.
  void sync() const;

 private:
  std::vector<Descriptor> folders_;
};

}  // namespace tool
