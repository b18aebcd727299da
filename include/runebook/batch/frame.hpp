// The ids that batch options put around the texts of a sequence.
#pragma once

#include "runebook/batch/options.hpp"
#include "runebook/text/id_reader.hpp"

namespace runebook::detail {

struct Frame {
  std::vector<Id> before;
  std::vector<Id> between;
  std::vector<Id> after;
};

/// Throws if the options contradict each other, or do not suit the reader.
RUNEBOOK_NOINLINE inline std::shared_ptr<const Frame> frame_of(const BatchOptions& options,
                                                               const IdReader& reader) {
  options.check();
  if (options.whole_graphemes && reader.ends_cluster() == nullptr)
    fail<ConfigError>("whole_graphemes needs the data of Unicode, so it takes a Tokenizer");
  const auto append = [&](const std::vector<std::string>& names, std::vector<Id>& ids) {
    for (const std::string& name : names) ids.push_back(reader.alphabet().token_id(name));
  };
  Frame frame;
  if (options.stx) frame.before.push_back(marker::stx);
  append(options.prefix, frame.before);
  append(options.separator, frame.between);
  if (frame.between.empty()) frame.between.push_back(marker::etx);
  append(options.suffix, frame.after);
  if (options.etx) frame.after.push_back(marker::etx);
  if (options.packs()) frame.after.push_back(marker::eot);
  return std::make_shared<const Frame>(std::move(frame));
}

}  // namespace runebook::detail
