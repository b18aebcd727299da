// Turns a code and some ids into the lookups of an embedding, and word ids into its pooling.
#pragma once

#include "runebook/codebook/make_codebook.hpp"
#include "runebook/embedding/lookups.hpp"
#include "runebook/ngrams/remainders-inl.hpp"
#include "runebook/text_embedding/code.hpp"

namespace runebook::detail {

/// The line of an n-gram code starts with a digit, and that of a codebook never does.
inline EmbeddingCode parse_embedding_code(std::string_view line) {
  if (!line.empty() && line[0] >= '0' && line[0] <= '9') return NgramCode(line);
  return make_codebook(line);
}

inline Alphabet alphabet_of_code(const NgramCode& /*code*/) { return Alphabet::any(); }
inline Alphabet alphabet_of_code(const Codebook& book) { return book.alphabet(); }

inline std::size_t slices_of(const Codebook& /*book*/) { return 1; }
inline std::size_t slices_of(const NgramCode& code) {
  const std::vector<NgramOrder>& orders = layout_of(code).orders;
  for (const NgramOrder& order : orders) {
    if (order.moduli.size() == orders[0].moduli.size()) continue;
    fail<ConfigError>("an embedding needs as many moduli in each order, not {} and {}",
                      orders[0].moduli.size(), order.moduli.size());
  }
  return orders[0].moduli.size();
}

using UseLookups = FunctionRef<void(const Lookups&)>;

/// Puts `count` rows of indices, which `index_at` numbers from 0, into planes.
template <class IndexAt>
void transpose_indices(std::size_t count, std::size_t ones, const IndexAt& index_at,
                       Plane* planes) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t one = 0; one < ones; ++one) planes[one][i] = index_at(i * ones + one);
  }
}

/// Hands `use` the lookups of the input's rows.
inline void with_lookups(const Codebook& book, OrderWeights /*weights*/, const Sequences& input,
                         UseLookups use) {
  const std::size_t ones = book.max_weight();
  const auto write = [&](std::size_t first, std::size_t count, Plane* planes) {
    std::vector<Column> indices(count * ones);
    book.indices_into(std::span(&input.ids[input.first_row + first], count), indices);
    transpose_indices(
        count, ones, [&](std::size_t i) { return indices[i]; }, planes);
  };
  use({input.rows(), 1, std::vector(ones, 1.0F), write});
}

inline void with_lookups(const NgramCode& ngrams, OrderWeights weights, const Sequences& input,
                         UseLookups use) {
  const NgramLayout& code = layout_of(ngrams);
  const std::size_t slices = slices_of(ngrams);
  const std::size_t terms = code.orders.size();
  std::array<float, limits::ngram> factors{};
  for (std::size_t term = 0; term < terms; ++term)
    factors[term] =
        weights == OrderWeights::equal ? 1 : 2 / static_cast<float>(1 << code.orders[term].n);
  const auto write_planes = [&](const NgramPlanes& digits, Plane* planes) RUNEBOOK_INLINE {
    for (std::size_t term = 0; term < terms; ++term) {
      for (std::size_t slice = 0; slice < slices; ++slice)
        digits.write(code, term * slices + slice, planes[slice * terms + term].data());
    }
  };
  const auto write = [&](std::size_t first, std::size_t count, Plane* planes) {
    simd::dispatch([&](auto) RUNEBOOK_INLINE {
      write_planes({code, input, input.first_row + first, count}, planes);
    });
  };
  const auto read_keys = [&](std::size_t first, std::span<std::uint64_t> keys) {
    simd::dispatch([&](auto) RUNEBOOK_INLINE {
      for (std::size_t i = 0; i < keys.size(); i += plane_ids) {
        NgramPlanes(code, input, input.first_row + first + i, std::min(plane_ids, keys.size() - i))
            .write_numbers(ngrams.n(), &keys[i]);
      }
    });
  };
  const auto write_keys = [&](const std::uint64_t* keys, Plane* planes) {
    simd::dispatch([&](auto) RUNEBOOK_INLINE { write_planes({code, keys}, planes); });
  };
  const LookupKeys keys{read_keys, write_keys};
  // A short text repeats too little.
  const bool has_keys = ngrams.n() <= NgramPlanes::number_digits && input.rows() >= 2048;
  use({input.rows(), slices, {factors.data(), terms}, write, has_keys ? &keys : nullptr});
}

/// Gives each sequence `words` rows. A position adds to the row of its word. One whose word is
/// negative adds to that of the position before it, so a word takes in the space after it, whose
/// n-grams hold the word's ending. PAD adds to no row.
template <std::invocable<std::size_t> WordAt>
Pooling pool_words(const Sequences& input, std::size_t words, const WordAt& word_at) {
  if (words != 0 && input.size() > std::numeric_limits<std::int32_t>::max() / words)
    fail<SizeError>("{} sequences of {} words are too many to pool", input.size(), words);
  Pooling pooling{{}, {}, input.starts};
  reserve(pooling.rows, input.ids.size());
  reserve(pooling.scales, input.size() * words);
  pooling.scales.resize(input.size() * words);
  for (std::size_t sequence = 0; sequence < input.size(); ++sequence) {
    std::int64_t before = no_word;
    for (std::size_t t = input.starts[sequence]; t < input.starts[sequence + 1]; ++t) {
      const std::int64_t own = word_at(t);
      if (std::cmp_greater_equal(own, words))
        throw RowError(fmt::format("the word id {} is past the {} words", own, words), t);
      const std::int64_t word = own >= 0 ? own : before;
      before = own;
      const bool counts = word >= 0 && input.ids[t] != marker::pad;
      pooling.rows.push_back(counts ? static_cast<std::int32_t>(sequence * words + word) : -1);
      if (counts) ++pooling.scales[pooling.rows.back()];
    }
  }
  for (double& scale : pooling.scales) scale = 1 / std::sqrt(std::max(scale, 1.0));
  return pooling;
}

}  // namespace runebook::detail
