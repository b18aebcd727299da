// Hands out the ids of a `Source` in blocks, on one thread or several.
//
// A job first checks the source and counts its ids. So writing rows cannot fail half-way, and each
// thread knows at which row its piece starts. A text that fits one block is decoded only once.
#pragma once

#include "runebook/base/parallel.hpp"
#include "runebook/codes/bound_code.hpp"
#include "runebook/output/source.hpp"
#include "runebook/text/text_reader.hpp"

namespace runebook::detail {

class Job {
 public:
  /// A piece is one thread's share of the job. It is read a block at a time.
  class Piece {
   public:
    /// The piece decodes into `block`. By default that is the job's own, which is for piece 0.
    explicit Piece(const Job& job) : Piece(job, 0, job.block_) {}
    Piece(const Job& job, std::size_t index, IdBlock& block)
        : job_(job),
          block_(block),
          index_(index),
          next_(job.cuts_[index]),
          text_(job.text_to_end_of(index)),
          reader_(job.alphabet_, text_, job.options_, text_.empty() ? 0 : next_) {
      if (job.is_well_formed_) reader_.trust();
    }
    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;

    [[nodiscard]] std::size_t index() const { return index_; }
    [[nodiscard]] std::size_t first_row() const { return job_.first_rows_[index_]; }
    [[nodiscard]] std::size_t rows() const { return job_.first_rows_[index_ + 1] - first_row(); }

    /// Writes all the piece's ids to `out`. The UTF-8 kernel writes past the end of its output, so
    /// it decodes straight into `out` only while a whole block still fits.
    void copy_ids(Id* out) {
      const Id* const end = out + rows();
      while (!reader_.done() && end - out >= std::ssize(block_)) out += reader_.read(out);
      for (std::span<const Id> ids = next(); !ids.empty(); ids = next()) {
        out = std::copy(ids.begin(), ids.end(), out);
      }
    }

    /// Hands `task` the piece's ids, at most `step` at a time.
    template <class Task>
    void for_each_run(std::size_t step, const Task& task) {
      for (std::span<const Id> ids = next(); !ids.empty(); ids = next()) {
        for (std::size_t i = 0; i < ids.size(); i += step)
          task(ids.subspan(i, std::min(step, ids.size() - i)));
      }
    }

   private:
    /// Returns the next ids, or none at the end.
    std::span<const Id> next() {
      const Source& source = job_.source_;
      if (job_.kind_ == Source::Kind::text) return {block_.data(), reader_.read(block_.data())};
      const std::size_t first = next_;
      next_ = std::min(first + block_ids, job_.cuts_[index_ + 1]);
      if (job_.kind_ == Source::Kind::ids) return job_.ids_.subspan(first, next_ - first);
      const std::span<Id> ids(block_.data(), next_ - first);
      if (job_.kind_ == Source::Kind::range) {
        std::iota(ids.begin(), ids.end(), static_cast<Id>(source.first() + first));
      } else {
        for (std::size_t i = 0; i < ids.size(); ++i)
          ids[i] = static_cast<Id>(source.other_id(first + i));
      }
      return ids;
    }

    const Job& job_;
    IdBlock& block_;
    std::size_t index_;
    std::size_t next_;  ///< The index of its next id, if the source is not text.
    TextView text_;     ///< The source's text up to the end of this piece.
    TextReader reader_;
  };

  /// `row_bytes` tells how much work a row is, and so how many threads are worth starting. If the
  /// rows go to `new_memory`, which an exception discards, the count skips the costly check against
  /// a custom alphabet, and `run` throws for a bad character instead.
  Job(const Alphabet& alphabet, const Source& source, const EncodeOptions& options,
      std::size_t row_bytes, bool new_memory = false)
      : alphabet_(alphabet),
        source_(source),
        kind_(source.kind()),
        ids_(source.ids()),
        options_{options.invalid, options.unknown} {
    cuts_[0] = first_rows_[0] = 0;
    if (source.kind() == Source::Kind::text) require_exact(options);
    if (source.kind() == Source::Kind::text && source.size() <= block_ids) {
      const std::size_t rows = TextReader(alphabet, source.text(), options_).read(block_.data());
      kind_ = Source::Kind::ids;
      ids_ = {block_.data(), rows};
      cuts_[1] = first_rows_[1] = rows;
    } else {
      constexpr std::size_t least_bytes_per_thread = 2 << 20;
      const EncodeOptions asked = options_;
      if (new_memory && alphabet.is_custom()) options_ = {Invalid::replace, Unknown::unk};
      is_well_formed_ = options_.invalid == Invalid::error;
      measure(piece_count(options.threads, source.size(), least_bytes_per_thread / row_bytes + 1));
      options_ = asked;
    }
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  [[nodiscard]] std::size_t rows() const { return first_rows_[pieces_]; }
  [[nodiscard]] std::size_t pieces() const { return pieces_; }

  /// A range names each id once, so caching its rows would only push useful ones out.
  [[nodiscard]] bool ids_repeat() const { return kind_ != Source::Kind::range; }

  /// Calls `task(piece)` for each piece, on a thread of its own.
  template <class Task>
  void run(const Task& task) const {
    for_each_piece(pieces_, [&](std::size_t index) {
      // The other pieces are large, and may share the caller's stack if no thread can start.
      const std::unique_ptr<IdBlock> own(index == 0 ? nullptr : new IdBlock);
      Piece piece(*this, index, own ? *own : block_);
      task(piece);
    });
  }

 private:
  [[nodiscard]] TextView text_to_end_of(std::size_t piece) const {
    return kind_ == Source::Kind::text ? source_.text().substr(0, cuts_[piece + 1]) : TextView();
  }

  /// Cuts the source into pieces, checks them, and counts their rows.
  void measure(std::size_t pieces) {
    const bool is_text = kind_ == Source::Kind::text;
    pieces_ = pieces;
    for (std::size_t i = 1; i <= pieces; ++i) {
      const std::size_t cut = i == pieces ? source_.size() : source_.size() / pieces * i;
      cuts_[i] = first_rows_[i] = is_text ? source_.text().boundary(cut) : cut;
    }
    if (is_text) {
      for_each_piece(pieces, [&](std::size_t i) {
        const TextView text = text_to_end_of(i);
        first_rows_[i + 1] = TextReader(alphabet_, text, options_, cuts_[i]).count();
      });
      for (std::size_t i = 0; i < pieces; ++i) first_rows_[i + 1] += first_rows_[i];
    } else if (kind_ == Source::Kind::ids) {
      check_ids(alphabet_, ids_);
    } else if (kind_ == Source::Kind::other_ids) {
      for (std::size_t i = 0; i < source_.size(); ++i) {
        const std::int64_t id = source_.other_id(i);
        if (id < 0 || id >= alphabet_.size()) throw RowError(alphabet_.why_missing_id(id), i);
      }
    } else if (std::uint64_t{source_.first()} + source_.size() > alphabet_.size()) {
      const Id missing = std::max(source_.first(), alphabet_.size());
      throw RowError(alphabet_.why_missing_id(missing), missing - source_.first());
    }
  }

  const Alphabet& alphabet_;
  const Source& source_;
  Source::Kind kind_;        ///< That of the source, except that a short text has become ids.
  std::span<const Id> ids_;  ///< The ids, if that is the kind.
  EncodeOptions options_;
  bool is_well_formed_ = false;  ///< Whether counting has proved the text well-formed.
  std::size_t pieces_ = 1;
  /// Piece i reads the code units or ids from cuts_[i] to cuts_[i + 1], and gives the rows from
  /// first_rows_[i] to first_rows_[i + 1].
  std::array<std::size_t, limits::threads + 1> cuts_;
  std::array<std::size_t, limits::threads + 1> first_rows_;
  mutable IdBlock block_;  ///< The ids of a short text, or the block of piece 0.
};

}  // namespace runebook::detail
