// Whatever `load_model` accepts must be safe to use, and must survive being saved again.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "runebook/train/model_file.hpp"
#include "runebook/train/sampler.hpp"

namespace model_fuzzer {

namespace train = runebook::train;

void use(const train::Model& model) {
  const train::Prediction next = model.predict(model.start());
  if (std::isnan(next.outside) || std::isnan(next.log_probabilities[0])) std::abort();
  train::Sampler(model).text(2);
  const std::string saved = train::save_model(model);
  if (train::save_model(train::load_model(saved)) != saved) std::abort();
}

void try_to_load(const std::string& bytes) {
  bool loaded = false;
  try {
    const train::Model model = train::load_model(bytes);
    loaded = true;
    use(model);
  } catch (const runebook::FileError&) {
    if (loaded) throw;
  }
}

}  // namespace model_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(data, data + size);
  model_fuzzer::try_to_load(bytes);
  // Again with a checksum that fits, which mutation would hardly ever find.
  if (size < runebook::detail::word_bytes) return 0;
  bytes.resize(size - runebook::detail::word_bytes);
  runebook::detail::put_word(bytes, runebook::detail::checksum(bytes));
  model_fuzzer::try_to_load(bytes);
  return 0;
}
