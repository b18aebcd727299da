// The first line is a saved word configuration, or else the default applies. Each line is a token.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "runebook/compose.hpp"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

runebook::Composer composer_from(std::string_view line) {
  static const runebook::Composer standard;
  runebook::Composer composer = standard;
  try {
    composer = runebook::Composer(runebook::WordConfig::parse(line));
  } catch (const runebook::ConfigError&) {
    return standard;
  }
  const std::string saved = composer.config().line();
  require(runebook::WordConfig::parse(saved).line() == saved);
  return composer;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  runebook::Vocabulary words(composer_from(input.substr(0, input.find('\n'))));
  if (words.dimension() > 4096) return 0;  // Wide codes are slow, and take no other path.
  runebook::detail::Splitter lines(input, '\n');
  while (lines.more() && words.size() < 8) {
    const std::string_view token = lines.next();
    runebook::Id id = 0;
    try {
      id = words.append(token);
    } catch (const runebook::TextError& error) {
      require(error.offset() <= token.size());
      continue;
    }
    require(words.nearest(token, {2}).at(0) == runebook::Match{id, 1});
    const Eigen::RowVectorXf row = words.composer().vector(token);
    require(row.allFinite());
    require(row.isZero(0) || words.decode(row)[0].at(0).score == 1);
  }
  return 0;
}
