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

  IdReader(Alphabet alphabet, const EncodeOptions& options)
      : alphabet_(std::move(alphabet)), options_(options) {}
  IdReader(const IdReader&) = delete;
  IdReader& operator=(const IdReader&) = delete;
  virtual ~IdReader() = default;

  /// Checks the whole text and returns the number of its ids. It stores at least the first `wanted`
  /// of them from `out[at]` on, and enlarges `out` as needed.
  RUNEBOOK_API virtual std::size_t read(const TextView& text, std::vector<Id>& out, std::size_t at,
                                        std::size_t wanted) const;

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
