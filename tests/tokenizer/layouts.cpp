// The batch options in combination, against a plain oracle.
#include <fstream>
#include <set>
#include <sstream>

#include "runebook/ngrams.hpp"
#include "runebook/random.hpp"
#include "runebook/tokenizer.hpp"
#include "support/catch.hpp"

namespace layout_tests {

using namespace runebook;
using support::says;

/// What is known of one row.
struct Cell {
  Id id = marker::pad;
  bool is_special = true;
  bool starts_cluster = true;
  Span span{};
  std::uint8_t type = 0;
  std::int32_t position = 0;
};
using Cells = std::vector<Cell>;

// None of these joins a neighbour, and all are in NFC.
const std::array<std::string, 10> clusters = {"a",
                                              "b",
                                              " ",
                                              "\u3000",
                                              "世",
                                              "x\u0301\u0302",
                                              "\r\n",
                                              "\U0001F1E9\U0001F1EA",
                                              "\U0001F468\u200D\U0001F469",
                                              "\u0915\u094D\u0937\u093F"};
const std::vector<std::string> names = {"user", "end"};

struct Text {
  std::vector<std::string> pieces;  ///< An empty one is a special token.
  Cells cells;

  Text(Random& random, std::size_t length, bool has_parts) {
    static const Codebook book = make_codebook();
    std::int64_t offset = 0;
    std::string piece;
    for (std::size_t i = 0; i < length; ++i) {
      if (has_parts && random.below(6) == 0) {
        if (!piece.empty()) pieces.push_back(std::exchange(piece, ""));
        pieces.emplace_back();
        cells.push_back({1112071, true, true, {offset, offset}});
        continue;
      }
      const std::string& cluster = clusters[random.below(clusters.size())];
      piece += cluster;
      bool starts = true;
      for (const Id id : book.ids(cluster)) {
        const std::int64_t begin = std::exchange(offset, offset + utf8::length(book.int2char(id)));
        cells.push_back({id, false, std::exchange(starts, false), {begin, offset}});
      }
    }
    if (!piece.empty()) pieces.push_back(piece);
  }

  [[nodiscard]] TextParts parts() const {
    TextParts all;
    for (const std::string& piece : pieces)
      all.push_back(piece.empty() ? TextPart(Special{"user"}) : TextPart(piece));
    return all;
  }
};

class Oracle {
 public:
  explicit Oracle(const Tokenizer& tokenizer)
      : tokenizer_(tokenizer), options_(tokenizer.settings().batch) {}

  void add(const Cells* first, const Cells& last) {
    std::size_t room = options_.room() - (first != nullptr ? options_.rows_between() : 0);
    Cells head = first != nullptr ? *first : Cells();
    if (options_.overflow == Overflow::truncate && head.size() + last.size() > room) {
      const std::size_t half = head.size() > last.size() ? room - room / 2 : room / 2;
      head = truncated(head, std::max(half, room - std::min(last.size(), room)));
    }
    room -= head.size();
    const auto frame = [&](const Cells& text) {
      sequences_.push_back(framed(first != nullptr ? &head : nullptr, text));
    };
    if (options_.overflow != Overflow::windows) return frame(truncated(last, room));
    std::size_t begin = 0;
    for (std::size_t end = 0;;) {
      const auto end_from = [&](std::size_t from) {
        std::size_t to = std::min(from + room, last.size());
        while (!can_cut(last, to)) --to;
        return to;
      };
      if (end_from(begin) <= end) begin = end;
      end = end_from(begin);
      frame({last.data() + begin, last.data() + end});
      if (end == last.size()) return;
      begin = end - begin > options_.overlap ? end - options_.overlap : end;
      while (!can_cut(last, begin)) ++begin;
    }
  }

  /// Returns all the rows, and the word id of each.
  std::pair<Cells, std::vector<std::int32_t>> rows() {
    if (options_.packs()) pack();
    std::size_t width = options_.packs() ? options_.max_length : 0;
    for (const Cells& sequence : sequences_) width = std::max(width, sequence.size());
    Cells all;
    std::vector<std::int32_t> words;
    for (Cells sequence : sequences_) {
      if (options_.padding != Padding::none)
        sequence.insert(options_.padding == Padding::left ? sequence.begin() : sequence.end(),
                        width - sequence.size(), Cell());
      std::int32_t word = -1;
      std::size_t run = 0;
      for (const Cell& cell : sequence) {
        const bool is_outside = cell.is_special || cell.id <= ' ' || cell.id == 0x3000;
        if (!is_outside && run % options_.max_word_length == 0) ++word;
        run = is_outside ? 0 : run + 1;
        words.push_back(is_outside ? no_word : word);
        all.push_back(cell);
      }
    }
    return {all, options_.split_words ? words : std::vector<std::int32_t>()};
  }

 private:
  [[nodiscard]] bool can_cut(const Cells& text, std::size_t at) const {
    return !options_.whole_graphemes || at == text.size() || text[at].starts_cluster;
  }

  [[nodiscard]] Cells truncated(Cells text, std::size_t room) const {
    if (text.size() <= room) return text;
    const bool left = options_.truncation_side == Side::left;
    std::size_t at = left ? text.size() - room : room;
    while (!can_cut(text, at)) left ? ++at : --at;
    return left ? Cells(text.data() + at, text.data() + text.size())
                : Cells(text.data(), text.data() + at);
  }

  [[nodiscard]] Cells framed(const Cells* first, const Cells& last) const {
    Cells all;
    const auto mark = [&](bool is_wanted, const std::vector<std::string>& tokens, std::int64_t at) {
      for (const std::string& name : tokens) {
        if (is_wanted) all.push_back({tokenizer_.token_id(name), true, true, {at, at}});
      }
    };
    const auto end_of = [](const Cells& text) { return text.empty() ? 0 : text.back().span.end; };
    const Cells& start = first != nullptr ? *first : last;
    mark(options_.stx, {"STX"}, start.empty() ? 0 : start[0].span.begin);
    mark(true, options_.prefix, start.empty() ? 0 : start[0].span.begin);
    if (first != nullptr) {
      all.insert(all.end(), first->begin(), first->end());
      mark(options_.separator.empty(), {"ETX"}, end_of(*first));
      mark(true, options_.separator, end_of(*first));
    }
    const std::size_t second = all.size();
    all.insert(all.end(), last.begin(), last.end());
    mark(true, options_.suffix, end_of(last));
    mark(options_.etx, {"ETX"}, end_of(last));
    mark(options_.packs(), {"EOT"}, end_of(last));
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].type = first != nullptr && i >= second ? 1 : 0;
      all[i].position = static_cast<std::int32_t>(i);
    }
    return all;
  }

  void pack() {
    std::vector<Cells> blocks;
    for (const Cells& document : sequences_) {
      for (Cell cell : document) {
        if (blocks.empty() || blocks.back().size() == options_.max_length) blocks.emplace_back();
        if (cell.position != 0)
          cell.position = blocks.back().empty() ? 0 : blocks.back().back().position + 1;
        blocks.back().push_back(cell);
      }
    }
    sequences_ = blocks;
  }

  const Tokenizer& tokenizer_;
  BatchOptions options_;
  std::vector<Cells> sequences_;
};

BatchOptions random_options(Random& random) {
  const auto coin = [&] { return random.below(2) == 0; };
  const auto tokens = [&] {
    return std::vector(names.begin(), names.begin() + static_cast<int>(random.below(3)));
  };
  BatchOptions options{.stx = coin(),
                       .etx = coin(),
                       .prefix = tokens(),
                       .suffix = tokens(),
                       .separator = tokens(),
                       .split_words = coin(),
                       .max_word_length = 1 + static_cast<std::size_t>(random.below(5))};
  options.overflow = std::array{Overflow::truncate, Overflow::truncate, Overflow::windows,
                                Overflow::pack}[random.below(4)];
  options.padding = std::array{Padding::right, Padding::none,
                               Padding::left}[random.below(options.packs() ? 2 : 3)];
  const bool has_windows = options.overflow == Overflow::windows;
  options.max_length =
      options.marker_rows() + (has_windows ? 16 : 4) + static_cast<std::size_t>(random.below(12));
  options.overlap = has_windows ? static_cast<std::size_t>(random.below(6)) : 0;
  options.whole_graphemes = !options.packs() && coin();
  if (options.overflow == Overflow::truncate && coin()) options.truncation_side = Side::left;
  return options;
}

template <class Member>
auto column(const Cells& cells, Member Cell::*member) {
  std::vector<std::conditional_t<std::is_same_v<Member, bool>, std::uint8_t, Member>> values;
  values.reserve(cells.size());
  for (const Cell& cell : cells) values.push_back(cell.*member);
  return values;
}

TEST_CASE("special tokens, truncation, graphemes, windows, packing and words work together") {
  Random random(24);
  const Codebook book = with_special_tokens(make_codebook(), names);
  for (int trial = 0; trial < 600; ++trial) {
    const BatchOptions options = random_options(random);
    const Tokenizer tokenizer(
        book, {trial % 2 == 0 ? Normalization::nfc : Normalization::none, {}, {}, options});
    const bool has_pairs = random.below(2) == 0;
    const bool has_parts = random.below(2) == 0;
    INFO(to_text(tokenizer.settings()) << "pairs " << has_pairs << ", parts " << has_parts);
    // Now and then a text is so long that its start is forgotten while it is read.
    const std::size_t longest = options.overflow != Overflow::truncate ? 25
                                : trial % 20 == 0                      ? 20'000
                                                                       : 25 + trial % 3 * 40;
    std::vector<Text> firsts;
    std::vector<Text> lasts;
    Oracle oracle(tokenizer);
    for (int i = 0; i < 3; ++i) {
      firsts.emplace_back(random, random.below(options.overflow == Overflow::windows ? 3 : longest),
                          has_parts);
      lasts.emplace_back(random, random.below(longest), has_parts);
      oracle.add(has_pairs ? &firsts.back().cells : nullptr, lasts.back().cells);
    }
    const auto [cells, words] = oracle.rows();
    const auto check = [&, &cells = cells, &words = words](const auto& as_input) {
      const std::vector a = {as_input(firsts[0]), as_input(firsts[1]), as_input(firsts[2])};
      const std::vector b = {as_input(lasts[0]), as_input(lasts[1]), as_input(lasts[2])};
      const Batch batch = has_pairs ? tokenizer.encode(a, b) : tokenizer.encode(b);
      REQUIRE(batch.ids == column(cells, &Cell::id));
      CHECK(batch.special_mask() == column(cells, &Cell::is_special));
      CHECK(batch.type_ids() == column(cells, &Cell::type));
      CHECK(batch.position_ids() == column(cells, &Cell::position));
      CHECK(batch.word_ids == words);
      CHECK(((has_pairs ? offset_mapping(batch, a, b) : offset_mapping(batch, b)) ==
             column(cells, &Cell::span)));
      if (options.overflow == Overflow::truncate) return;
      CHECK(tokenizer.decode(batch.documents()) == tokenizer.decode(batch));
      CHECK(batch.documents().word_ids.empty() == batch.word_ids.empty());
      if (!has_pairs) CHECK(byte_offsets(batch, b).size() == cells.size());
      const std::vector<std::string> decoded = tokenizer.decode(batch);
      CHECK(decoded.size() == (has_pairs ? 6U : 3U));
      CHECK(decoded.back() == tokenizer.decode(column(lasts[2].cells, &Cell::id)));
    };
    const auto plain = [](const Text& text) {
      return text.pieces.empty() ? std::string() : text.pieces[0];
    };
    has_parts ? check([](const Text& text) { return text.parts(); }) : check(plain);

    if (has_parts || options.overflow == Overflow::windows) continue;
    const std::string text = plain(lasts[0]);
    StreamEncoder stream = tokenizer.stream();
    std::vector<Id> streamed;
    const std::size_t step = 1 + text.size() / 9;
    for (std::size_t at = 0; at < text.size(); at += step) {
      for (const Id id : stream.feed(std::string_view(text).substr(at, step)))
        streamed.push_back(id);
    }
    for (const Id id : stream.finish()) streamed.push_back(id);
    CHECK(streamed == tokenizer.encode(text).documents().ids);
  }
}

TEST_CASE("n-grams do not reach across packed documents") {
  const Tokenizer tokenizer({.batch = {.max_length = 7, .overflow = Overflow::pack}});
  const NgramCode code({.n = 4});
  CHECK(code.indices(tokenizer.encode({"ab", "cde"})).middleRows(3, 3) == code.indices("cde"));
}

TEST_CASE("a cluster that is longer than the room is dropped, or cut by windows") {
  const std::string marks = "x\u0301\u0302\u0303\u0304";
  BatchOptions options{.max_length = 3, .overflow = Overflow::truncate, .whole_graphemes = true};
  CHECK(Tokenizer({.batch = options}).encode(marks).ids.empty());
  options.overflow = Overflow::windows;
  const Tokenizer windows({.batch = options});
  CHECK(windows.encode(marks).lengths == std::vector<std::size_t>{3, 2});
  CHECK(windows.decode(windows.encode(marks))[0] == marks);
  CHECK_THROWS_WITH(BatchEncoder(make_codebook(), options), says("takes a Tokenizer"));
  options.truncation_side = Side::left;
  CHECK_THROWS_WITH(options.check(), says("cannot truncate on the left"));
}

TEST_CASE("a virama joins two consonants, unless a non-joiner follows it") {
  const Tokenizer tokenizer(
      {.batch = {.max_length = 3, .overflow = Overflow::truncate, .whole_graphemes = true}});
  for (const char32_t last : {0x09B0, 0x09F0, 0x097F, 0x0AF9, 0x0B71, 0x0D3A})
    CHECK(tokenizer.encode(std::u32string(U"a\u09AA\u09CD") + last).ids.size() == 1);
  CHECK(tokenizer.encode("a\u0D15\u0D4D\u0D5F").ids.size() == 3);  // The last is a vowel.
  CHECK(tokenizer.encode("\u0915\u094D\u200C\u0937").ids.size() == 3);
}

TEST_CASE("truncation cuts where Unicode's GraphemeBreakTest allows") {
  std::ifstream file("/usr/share/unicode/auxiliary/GraphemeBreakTest.txt");
  if (!file) WARN("not tested, since Debian's unicode-data is missing: GraphemeBreakTest");
  // Later versions of Unicode give some characters other properties.
  if (std::string title;
      std::getline(file, title) && title.find(unicode_version()) == std::string::npos) {
    WARN("not tested, since utf8proc has another version of Unicode: GraphemeBreakTest");
    return;
  }
  std::size_t cases = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line.substr(0, line.find('#')));
    std::u32string text;
    std::set<std::size_t> breaks;
    for (std::string field; fields >> field;) {
      if (field == "÷") breaks.insert(text.size());
      if (field != "÷" && field != "×")
        text += static_cast<char32_t>(std::stoul(field, nullptr, 16));
    }
    if (!std::all_of(text.begin(), text.end(), utf8::is_character)) continue;
    INFO(line);
    for (std::size_t room = 1; room < text.size(); ++room, ++cases) {
      static const Codebook book = make_codebook();
      const auto kept = [&](Side side) {
        const BatchOptions options{.max_length = room,
                                   .overflow = Overflow::truncate,
                                   .truncation_side = side,
                                   .whole_graphemes = true};
        return Tokenizer(book, {Normalization::none, {}, {}, options}).encode(text).ids.size();
      };
      CHECK(kept(Side::right) == *std::prev(breaks.upper_bound(room)));
      CHECK(kept(Side::left) == text.size() - *breaks.lower_bound(text.size() - room));
    }
  }
  CHECK((!file.is_open() || cases > 600));
}

}  // namespace layout_tests
