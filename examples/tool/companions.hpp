// Writes the files that go with an array: its description, and the lengths of its records.
#pragma once

#include "tool/npy_output.hpp"
#include "tool/outputs.hpp"

namespace tool {

class Companions {
 public:
  /// A table for people, whose `out` is empty, and a stream have no companions.
  Companions(Outputs& outputs, const fs::path& out, Description description)
      : description_(std::move(description)) {
    if (out.empty() || resolve(out).is_stream) return;
    if (description_.records == Records::none) {
      outputs.remove_companion(lengths_path(out));
    } else {
      lengths_.emplace(outputs.open_companion(lengths_path(out)), ElementType::int64);
    }
    json_ = &outputs.open_companion(description_path(out));
  }

  void add_records(std::span<const std::int64_t> lengths) {
    if (lengths_) lengths_->append(lengths);
  }

  void finish(Shape shape) {
    description_.shape = std::move(shape);
    if (lengths_) description_.lengths_shape = lengths_->finish();
    if (json_ != nullptr) *json_ << to_json(description_);
  }

 private:
  Description description_;
  std::optional<NpyOutput> lengths_;
  std::ostream* json_ = nullptr;
};

}  // namespace tool
