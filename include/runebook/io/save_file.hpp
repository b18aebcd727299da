// Decides how a path is written, for the library and for the tool alike. A file is replaced whole
// or not at all. An open descriptor, a device or a pipe is written through.
//
//     runebook::save_file("model.runebook", text);
#pragma once

#include "runebook/io/files.hpp"

#if __has_include(<unistd.h>) && !defined(_WIN32)
#define RUNEBOOK_POSIX 1
#endif

namespace runebook {

struct Destination {
  /// The absolute path after following every link, also a link to a file that does not exist yet.
  std::filesystem::path path;
  /// It is set for any name of one of this process's descriptors, such as /dev/stdout or /dev/fd/3.
  std::optional<int> descriptor;
  /// Whether this is a descriptor, a device or a pipe, which is never replaced.
  bool is_stream;
};

RUNEBOOK_API Destination destination_of(const std::filesystem::path& path);

/// Returns an unused hidden name in `folder`, for a draft that will replace a file there.
RUNEBOOK_API std::filesystem::path hidden_name(const std::filesystem::path& folder);

/// Tests whether `target` exists. If it is a folder or is protected from writing, it throws an
/// error about `name`.
RUNEBOOK_API bool would_replace(const std::filesystem::path& target,
                                const std::filesystem::path& name);

#ifdef RUNEBOOK_POSIX
/// Gives an open draft the owner, the group and the permissions of the file that it will replace.
RUNEBOOK_API void copy_access(const std::filesystem::path& earlier, int draft);
#endif

/// An earlier file is replaced only once the new one is complete, and a link keeps pointing to it.
RUNEBOOK_API void save_file(const std::filesystem::path& path, std::string_view content);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/io/save_file-inl.hpp"
#endif
