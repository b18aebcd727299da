// Whatever loads as a text embedding must be safe to use, and must survive being saved again.
#include "runebook/text_embedding.hpp"

#include <cstdlib>

#include "support/scratch_folder.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace runebook;
  static const support::ScratchFolder folder;
  const std::filesystem::path path = folder / "layer";
  std::filesystem::remove(path);
  save_file(path, std::string(data, data + size));
  std::optional<TextEmbedding> layer;
  try {
    layer = TextEmbedding::load(path);
  } catch (const Error&) {
    return 0;
  }
  const std::array<Id, 4> ids = {marker::stx, marker::pad, 32, marker::etx};
  if ((*layer)(ids).rows() != 4 || layer->by_text(ids).rows() != 1) std::abort();
  std::filesystem::remove(path);
  layer->save(path);
  if (TextEmbedding::load(path, "", layer->code()).weights() != layer->weights()) std::abort();
  return 0;
}
