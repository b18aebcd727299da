// Reads several files as one text, and cuts that text into shards.
#pragma once

#include "tool/records.hpp"

namespace tool {

/// A file, or the slice of it that belongs to a shard.
struct FilePart {
  std::string path;
  ByteRange range;
  std::uint64_t least_bytes;  ///< It is 0 if the size is unknown.
};

/// Returns the parts of the slice that `I/N` names, or the whole files if `shard` is empty. Slices
/// meet at the start of a line, or else where the tokenizer allows a cut.
std::vector<FilePart> select_parts(const std::vector<std::string>& files, const std::string& shard,
                                   bool by_lines, const Tokenizer& tokenizer);

/// Calls `visit` with the ids of the parts' bytes, joined as `cat` would join them. An error names
/// the file and the offset in it.
void for_each_id_run(const std::vector<FilePart>& parts, const Tokenizer& tokenizer,
                     const VisitIds& visit);

}  // namespace tool
