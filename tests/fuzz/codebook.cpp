// Codebook lines and saved settings: whatever is accepted must save, reload and decode its rows.
#include <cstdlib>
#include <optional>
#include <string>

#include "runebook/io/settings.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace runebook;
  std::optional<Settings> settings;
  try {
    settings = parse_settings(std::string(data, data + size));
  } catch (const Error&) {
    return 0;
  }
  const std::string saved = to_text(*settings);
  if (to_text(parse_settings(saved)) != saved) std::abort();
  const Codebook& book = settings->codebook;
  if (book.dimension() > 20000) return 0;
  const std::vector<Id> ids = {marker::pad, marker::soh, book.size() / 2, book.size() - 1};
  if (book.decode_ids(Packed{book.bits(ids)}) != ids || book.decode_ids(book.sparse(ids)) != ids)
    std::abort();
  return 0;
}
