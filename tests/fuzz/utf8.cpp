// The UTF-8 kernel on every instruction set, and the stream encoder, against the reference decoder.
#include <cstdlib>
#include <string>

#include "runebook/runebook.hpp"
#include "runebook/simd/dispatch.hpp"
#include "runebook/stream_encoder.hpp"
#include "support/reference_utf8.hpp"
#include "support/thrown.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace runebook;
  static const std::array books = {make_codebook(), make_codebook("segment-2"),
                                   make_codebook("european")};
  if (size < 2) return 0;
  const Codebook& book = books[data[0] % books.size()];
  // The padding moves the input across window and block edges, and onto the route for long texts.
  const std::string text = std::string(data[1] < 128 ? data[1] : 1800 + data[1], 'a') +
                           std::string(data + 2, data + size);
  const support::ReferenceText reference = support::reference_decode(text);
  std::vector<Id> expected;
  for (const char32_t c : reference.characters) {
    expected.push_back(book.alphabet().contains(c) ? book.char2int(c) : marker::unk);
  }
  const EncodeOptions lenient{Invalid::replace, Unknown::unk};
  for (const detail::simd::Isa isa : {detail::simd::Isa::portable, detail::simd::Isa::neon,
                                      detail::simd::Isa::avx2, detail::simd::Isa::avx512}) {
    detail::simd::limit_isa(isa);
    const auto error =
        support::thrown<TextError>([&] { return book.ids(text, {.unknown = Unknown::unk}); });
    if (error ? error->offset() != reference.first_fault : reference.first_fault.has_value())
      std::abort();
    if (book.ids(text, lenient) != expected) std::abort();
  }
  StreamEncoder stream(book, lenient);
  const std::size_t cut = text.size() - data[0] % (size - 1);
  std::size_t count = stream.feed(text.substr(0, cut)).size();
  count += stream.feed(text.substr(cut)).size();
  if (count + stream.finish().size() != expected.size()) std::abort();
  return 0;
}
