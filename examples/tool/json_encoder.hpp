// Turns JSON Lines into ids on several threads, and hands the records on in their order.
#pragma once

#include <deque>

#include "tool/background.hpp"
#include "tool/json_lines.hpp"

namespace tool {

class JsonEncoder {
 public:
  /// It gets the ids of some records back to back, and the length of each.
  using Visit = std::function<void(std::span<const Id>, std::span<const std::int64_t>)>;

  /// With `is_live`, no record waits for later ones.
  JsonEncoder(const std::vector<std::string>& keys, runebook::Settings settings, unsigned threads,
              bool is_live, Visit visit)
      : visit_(std::move(visit)), chunk_bytes_(is_live ? 0 : std::size_t{1} << 19) {
    settings.batch.fixed_length = false;
    settings.batch.multiple = 1;
    if (threads == 0) threads = std::thread::hardware_concurrency();
    // More workers would only wait for the one thread that reads and writes.
    for (unsigned i = is_live ? 1 : std::clamp(threads, 1U, 8U); i != 0; --i)
      workers_.emplace_back(keys, settings);
  }

  void encode(Input& input, ByteRange range) {
    range_ = range;
    for_each_line(input, range, [&](std::string_view line, std::uint64_t number) {
      // A worker keeps the memory of its longest line, so all long lines go to the first, alone.
      const bool is_long = line.size() > long_line_bytes;
      if (is_long) {
        drain();
        current_ = 0;
      }
      Worker& worker = workers_[current_];
      if (worker.line_ends.empty()) worker.first_line = number;
      worker.line_ends.push_back(worker.lines.append(line).size());
      if (is_long) return drain();
      if (worker.lines.size() + worker.line_ends.size() > chunk_bytes_) pass_on();
    });
    drain();
  }

  void report_nulls() const {
    std::uint64_t nulls = 0;
    for (const Worker& worker : workers_) nulls += worker.json.nulls();
    tool::report_nulls(nulls);
  }

 private:
  static constexpr std::size_t long_line_bytes = std::size_t{1} << 20;

  struct Worker {
    Worker(const std::vector<std::string>& keys, const runebook::Settings& settings)
        : json(keys, settings.encode.invalid), encoder(Tokenizer(settings).batch_encoder()) {}

    void run(ByteRange range) {
      const JsonLines::Visit add = [&](std::span<const std::string_view> texts) {
        const std::vector<Id>& own =
            (texts.size() == 1 ? encoder.encode(texts)
                               : encoder.encode(texts.first(1), texts.last(1)))
                .ids;
        ids.insert(ids.end(), own.begin(), own.end());
        lengths.push_back(std::ssize(own));
      };
      std::size_t begin = 0;
      for (const std::size_t end : line_ends) {
        json.read(std::string_view(lines).substr(begin, end - begin), first_line++, range, add);
        begin = end;
      }
      lines.clear();
      line_ends.clear();
    }

    JsonLines json;
    runebook::BatchEncoder encoder;
    std::string lines;
    std::vector<std::size_t> line_ends;
    std::uint64_t first_line = 0;
    std::vector<Id> ids;
    std::vector<std::int64_t> lengths;
    Background thread;  ///< It comes last, so its task ends before the buffers do.
  };

  /// Starts the current worker, and then takes the results of the one that has run longest.
  void pass_on() {
    Worker& full = workers_[current_];
    if (workers_.size() == 1) {
      full.run(range_);
    } else if (!full.line_ends.empty()) {
      full.thread.start([&full, range = range_] { full.run(range); });
    }
    current_ = (current_ + 1) % workers_.size();
    Worker& oldest = workers_[current_];
    oldest.thread.wait();
    visit_(oldest.ids, oldest.lengths);
    oldest.ids.clear();
    oldest.lengths.clear();
  }

  void drain() {
    for (std::size_t i = 0; i < workers_.size(); ++i) pass_on();
  }

  Visit visit_;
  std::size_t chunk_bytes_;
  ByteRange range_;
  std::deque<Worker> workers_;
  std::size_t current_ = 0;
};

}  // namespace tool
