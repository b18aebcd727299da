#pragma once

#include "runebook/io/save_file.hpp"

namespace support {

/// An empty folder that lasts as long as this object.
struct ScratchFolder : std::filesystem::path {
  ScratchFolder() : path(runebook::hidden_name(std::filesystem::temp_directory_path())) {
    create_directory(*this);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(*this, ignored);
  }
};

}  // namespace support
