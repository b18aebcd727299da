// Turns JSON Lines into ids on several threads, and hands the records on in their order.
#pragma once

#include <deque>

#include "tool/background.hpp"
#include "tool/json_lines.hpp"

namespace tool {

class JsonEncoder {
 public:
  /// It gets the next ids of the records, and the length of each record that ends with them.
  using Visit = std::function<void(std::span<const Id>, std::span<const std::int64_t>)>;

  /// With `is_live`, no record waits for later ones.
  JsonEncoder(const std::vector<std::string>& keys, runebook::Settings settings, unsigned threads,
              bool is_live, Visit visit)
      : visit_(std::move(visit)),
        settings_(settings),
        chunk_bytes_(is_live ? 0 : std::size_t{1} << 19) {
    settings.batch.fixed_length = false;
    settings.batch.multiple = 1;
    settings.batch.padding = runebook::Padding::none;
    settings.batch.split_words = false;
    if (threads == 0) threads = std::thread::hardware_concurrency();
    // More workers would only wait for the one thread that reads and writes.
    for (unsigned i = is_live ? 1 : std::clamp(threads, 1U, 8U); i != 0; --i)
      workers_.emplace_back(keys, settings);
  }

  void encode(Input& input, ByteRange range) {
    range_ = range;
    for_each_line(input, range, [&](std::string_view line, std::uint64_t number) {
      if (line.size() > long_line_bytes) return encode_long(line, number);
      Worker& worker = workers_[current_];
      if (worker.line_ends.empty()) worker.first_line = number;
      worker.line_ends.push_back(worker.lines.append(line).size());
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

  /// Hands the ids on piece by piece, since they take four times the memory of the text. A parser
  /// keeps the memory of its longest line, so the first worker's reads all the long ones.
  void encode_long(std::string_view line, std::uint64_t number) {
    drain();
    Worker& worker = workers_[0];
    worker.json.read(line, number, range_, [&](std::span<const std::string_view> texts) {
      std::int64_t length = 0;
      const VisitIds add = [&](std::span<const Id> ids) {
        visit_(ids, {});
        length += std::ssize(ids);
      };
      // Each cut of a pair depends on both texts, and a stream takes no parts.
      if ((settings_.batch.max_length != 0 && texts.size() == 2) || !worker.json.parts().empty()) {
        add(worker.encode(texts));
      } else {
        for (std::size_t i = 0; i < texts.size(); ++i) stream_text(texts[i], i, texts.size(), add);
      }
      visit_({}, {&length, 1});
    });
  }

  /// Passes on the ids of one of a record's `count` texts, with the markers that go with it.
  void stream_text(std::string_view text, std::size_t index, std::size_t count,
                   const VisitIds& add) const try {
    runebook::Settings own = settings_;
    if (index != 0) {
      own.batch.stx = false;
      own.batch.prefix.clear();
    } else if (count == 2) {
      own.batch.suffix = own.batch.separator;
      own.batch.etx = own.batch.separator.empty();
    }
    runebook::StreamEncoder stream = Tokenizer(own).stream();
    for_each_id_run(text, stream, add);
  } catch (const runebook::TextError& error) {
    throw runebook::TextError(error.cause(),
                              {.offset = error.offset(), .in_second_text = index == 1});
  }

  struct Worker {
    Worker(const std::vector<std::string>& keys, const runebook::Settings& settings)
        : json(keys, settings.encode.invalid, true),
          encoder(Tokenizer(settings).batch_encoder()),
          separator(settings.batch.separator.empty() ? "ETX" : settings.batch.separator[0]) {}

    const std::vector<Id>& encode(std::span<const std::string_view> texts) {
      const auto ids_of = [&](auto own) -> const std::vector<Id>& {
        return (own.size() == 1 ? encoder.encode(own) : encoder.encode(own.first(1), own.last(1)))
            .ids;
      };
      if (json.parts().empty()) return ids_of(texts);
      for (const runebook::TextPart& part : json.parts()[0]) {
        if (texts.size() == 2 && part.special == separator) {
          throw ConfigError(
              fmt::format("the first text places {}, which ends a pair's first text; choose "
                          "another --separator",
                          runebook::excerpt(separator)));
        }
      }
      return ids_of(json.parts());
    }

    void run(ByteRange range) {
      const JsonLines::Visit add = [&](std::span<const std::string_view> texts) {
        const std::vector<Id>& own = encode(texts);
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
    std::string separator;  ///< Only this token shows where the first text of a pair ends.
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
  runebook::Settings settings_;
  std::size_t chunk_bytes_;
  ByteRange range_;
  std::deque<Worker> workers_;
  std::size_t current_ = 0;
};

}  // namespace tool
