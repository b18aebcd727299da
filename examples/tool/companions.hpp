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
    if (lengths.empty()) return;
    rows_ += std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
    write_last();
    if (lengths_) lengths_->append(lengths.first(lengths.size() - 1));
    last_ = lengths.back();
  }

  /// Returns the rows of the records so far.
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

  /// The padding of the last packed block counts towards the last record.
  void lengthen_last_record(std::int64_t rows) {
    if (last_) *last_ += rows;
  }

  void finish(Shape shape) {
    write_last();
    description_.shape = std::move(shape);
    if (lengths_) description_.lengths_shape = lengths_->finish();
    if (json_ != nullptr) *json_ << to_json(description_);
  }

 private:
  void write_last() {
    if (lengths_ && last_) lengths_->append(std::span<const std::int64_t>(&*last_, 1));
  }

  std::optional<std::int64_t> last_;  ///< The length of the last record, which is not written yet.
  std::uint64_t rows_ = 0;
  Description description_;
  std::optional<NpyOutput> lengths_;
  std::ostream* json_ = nullptr;
};

}  // namespace tool
