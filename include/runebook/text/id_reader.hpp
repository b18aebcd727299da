// How batches and streams read their text. This reader is exact, and the tokenizer derives one that
// normalises, so that neither needs to know about the other.
#pragma once

#include "runebook/base/function_ref.hpp"
#include "runebook/text/alphabet.hpp"
#include "runebook/text/encode_options.hpp"
#include "runebook/text/text_view.hpp"

namespace runebook::detail {

/// Immutable, and so safe to share between threads.
class IdReader {
 public:
  /// It gets the first and the last offset of a character, and returns whether to go on.
  using VisitSpan = FunctionRef<bool(std::size_t, std::size_t)>;

  /// It tells whether a grapheme cluster ends between two characters. It must see each pair of a
  /// text in turn, with a state that starts as 0.
  using EndsCluster = bool (*)(std::int32_t, std::int32_t, std::int32_t* state);

  IdReader(Alphabet alphabet, const EncodeOptions& options, EndsCluster ends = nullptr)
      : alphabet_(std::move(alphabet)), options_(options), ends_cluster_(ends) {}
  IdReader(const IdReader&) = delete;
  IdReader& operator=(const IdReader&) = delete;
  virtual ~IdReader() = default;

  /// Checks the whole text and returns the number of its ids. It stores at least the first `wanted`
  /// of them from `out[at]` on, and enlarges `out` as needed.
  RUNEBOOK_API virtual std::size_t read(const TextView& text, std::vector<Id>& out, std::size_t at,
                                        std::size_t wanted) const;

  /// Calls `visit(piece, is_last)` for pieces of about `size` code units, whose ids together are
  /// those of the text. The offset of a TextError from `visit` comes to count from the text's
  /// start.
  template <class Visit>
  void for_each_piece(const TextView& text, std::size_t size, const Visit& visit) const {
    std::size_t at = 0;
    try {
      for (std::size_t limit = size; limit < text.size(); limit += size) {
        const std::size_t cut = boundary(text, limit, limit - size);
        if (cut <= at) continue;
        visit(text.substr(at, cut - at), false);
        at = cut;
      }
      visit(text.substr(at), true);
    } catch (const TextError& error) {
      throw error.shifted(at);
    }
  }

  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }
  /// Only the reader of a tokenizer has this function.
  [[nodiscard]] EndsCluster ends_cluster() const { return ends_cluster_; }

  /// Visits the code units that each id comes from.
  virtual void locate(TextView text, VisitSpan visit) const {
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
      end = begin + text.decode(begin).length;
      if (!visit(begin, end)) return;
    }
  }

  /// Returns the last offset up to `offset` where the text can be cut without changing its ids,
  /// even if it goes on past its end. It may return 0 if there is none after `least`.
  [[nodiscard]] virtual std::size_t boundary(TextView text, std::size_t offset,
                                             std::size_t /*least*/) const {
    return std::min(text.boundary(offset), text.size() - text.unfinished());
  }

 protected:
  Alphabet alphabet_;
  EncodeOptions options_;
  EndsCluster ends_cluster_;
};

inline std::shared_ptr<const IdReader> exact_reader(const Alphabet& alphabet,
                                                    const EncodeOptions& options) {
  require_exact(options);
  return std::make_shared<const IdReader>(alphabet, options);
}

/// Makes room for the ids of one block of a text of so many code units from `out[at]` on, and
/// returns that place.
RUNEBOOK_API Id* room_for_block(std::size_t units, std::vector<Id>& out, std::size_t at);

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/text/id_reader-inl.hpp"
#endif
