// The normaliser against utf8proc, in one call and in a stream, and its offsets in any encoding.
#include <cstdlib>

#include "tokenizer/texts.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tokenizer_tests;
  static const Codebook book = make_codebook();
  if (size < 2) return 0;
  const Normalization form = forms[data[0] % forms.size()];
  // The padding moves the input across the end of a block.
  const std::string bytes = std::string(data[1] < 128 ? data[1] : 1800 + data[1], 'a') +
                            std::string(data + 2, data + size);
  const TextView text = (data[0] < 192 ? TextView("") : TextView(u"")).with_bytes(bytes);
  const std::string valid = book.decode(book.ids(text, {Invalid::replace}));
  const Tokenizer tokenizer(book, {form, Invalid::replace});
  const std::vector<Id> ids = tokenizer.ids(text);
  if (valid.find("\xE1\x86\xA7") == std::string::npos && ids != book.ids(reference(valid, form)))
    std::abort();
  Random random(data[0]);
  if (streamed(tokenizer, text, 7, random) != ids) std::abort();
  const std::vector<Span> spans = offset_mapping(tokenizer.encode({text}), {text});
  if (!spans.empty() && spans.back().end != std::ssize(text)) std::abort();
  return 0;
}
