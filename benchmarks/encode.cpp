// Every output of one codebook on one text, with memset and the obvious C++ beside them.
#include <cstring>
#include <string>
#include <vector>

#include "runebook/batch.hpp"
#include "runebook/dense_buffer.hpp"
#include "runebook/embedding.hpp"
#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "timing.hpp"

namespace {

using namespace runebook;

Codebook codebook_named(const std::string& name) {
  if (name != "typed") return make_codebook(name);
  return {Alphabet::utf8(4), Coprime{constants<23, 31, 37, 43>}};
}

template <class T>
void add_dense(const std::string& name, const Codebook& book, const std::string& text) {
  const auto memory = [&] { return bench::reused<T>(book.count(text) * book.dimension()); };
  bench::add(name + "_new", [&] { return book.dense<T>(text); });
  bench::add(name + "_reused", memory,
             [&](std::span<T> out) { return book.dense_into(text, out); });
  // It takes turns between two texts, so that the ones to clear are not those to set.
  bench::add(
      name + "_buffer",
      [&] {
        const std::size_t half = utf8::boundary(text, text.size() / 2);
        return std::tuple(DenseBuffer<T>(book, book.count(text)), text,
                          text.substr(half) + text.substr(0, half));
      },
      [](auto& given) {
        auto& [buffer, next, other] = given;
        next.swap(other);
        return buffer.encode(next).rows();
      });
  bench::add(name + "_memset", memory,
             [](std::span<T> out) { return std::memset(out.data(), 0, out.size_bytes()); });
}

void add_outputs(const Codebook& book, const std::string& text) {
  const std::size_t rows = book.count(text);
  const std::size_t entries = rows * book.max_weight();
  add_dense<double>("f64", book, text);
  add_dense<float>("f32", book, text);
  add_dense<std::uint8_t>("u8", book, text);
  bench::add("f32_threads", [&] { return book.dense<float>(text, {.threads = 2}); });
  bench::add("ids_new", [&] { return book.ids(text); });
  bench::add(
      "ids_reused", [=] { return bench::reused<Id>(rows); },
      [&](std::span<Id> out) { return book.ids_into(text, out); });
  bench::add("bits_new", [&] { return book.bits(text); });
  bench::add(
      "bits_reused", [&, rows] { return bench::reused<std::uint8_t>(rows * book.packed_bytes()); },
      [&](std::span<std::uint8_t> out) { return book.bits_into(text, out); });
  bench::add("indices_new", [&] { return book.indices(text); });
  bench::add(
      "indices_reused", [=] { return bench::reused<int>(entries); },
      [&](std::span<int> out) { return book.indices_into(text, out); });
  bench::add("csr_new", [&] { return book.sparse<float>(text); });
  bench::add(
      "csr_reused", [&] { return book.sparse<float>(text); },
      [&](SparseMatrix<float>& out) { return book.sparse_into(text, out); });
  bench::add("table", [&] { return book.table(); });
  bench::add("table_zero", [&] {
    Matrix<std::uint8_t> table = detail::new_matrix<std::uint8_t>(book.size(), book.dimension());
    table.setZero();
    return table;
  });
}

/// What a user would write by hand, given the ids and a table of indices.
void add_obvious(const Codebook& book, const std::string& text) {
  const auto table = [&] { return book.indices(book.all_ids()); };
  const auto for_each_one = [&](const Matrix<int>& columns, const auto& visit) {
    int row = 0;
    for (const Id id : book.ids(text)) {
      for (const int column : columns.row(id)) {
        if (column != static_cast<int>(book.dimension())) visit(row, column);
      }
      ++row;
    }
  };
  const auto rows = static_cast<Eigen::Index>(book.count(text));
  bench::add("obvious_f32", table, [=, &book](const Matrix<int>& columns) {
    Matrix<float> x = Matrix<float>::Zero(rows, book.dimension());
    for_each_one(columns, [&](int row, int column) { x(row, column) = 1; });
    return x;
  });
  bench::add("obvious_csr", table, [=, &book](const Matrix<int>& columns) {
    std::vector<Eigen::Triplet<float>> entries;
    entries.reserve(static_cast<std::size_t>(rows) * book.max_weight());
    for_each_one(columns, [&](int row, int column) { entries.emplace_back(row, column, 1.0F); });
    SparseMatrix<float> x(rows, book.dimension());
    x.setFromTriplets(entries.begin(), entries.end());
    return x;
  });
}

void add_embeddings(const Codebook& book, const std::string& text) {
  for (const int width : {64, 256}) {
    const auto weights = [&, width] {
      return Matrix<float>::Random(book.dimension(), width).eval();
    };
    bench::add(fmt::format("embed{}_new", width), weights,
               [&](const Matrix<float>& w) { return embed(book, text, w); });
    bench::add(
        fmt::format("embed{}_reused", width),
        [&, weights, width] {
          return std::pair(weights(), bench::reused<float>(book.count(text) * width));
        },
        [&](auto& given) { return embed_into(book, text, given.first, given.second); });
  }
}

/// The text's lines as one padded batch.
void add_batches(const Codebook& book, const std::string& text) {
  struct Given {
    std::vector<std::string_view> lines;
    BatchEncoder encoder;
    std::span<int> indices;
    std::span<float> dense;
    std::span<std::uint8_t> bits;
    SparseMatrix<float> sparse;
  };
  const auto prepare = [&] {
    Given given{{}, BatchEncoder(book), {}, {}, {}, {}};
    for (detail::Splitter lines(text, '\n'); lines.more();) given.lines.push_back(lines.next());
    const std::size_t rows = given.encoder.encode(given.lines).ids.size();
    given.indices = bench::reused<int>(rows * book.max_weight(), 1);
    given.dense = bench::reused<float>(rows * book.dimension());
    given.bits = bench::reused<std::uint8_t>(rows * book.packed_bytes(), 2);
    given.sparse = book.sparse<float>(given.encoder.encode(given.lines).ids);
    return given;
  };
  const auto ids = [](Given & given) -> auto& { return given.encoder.encode(given.lines).ids; };
  bench::add("batch_ids", prepare, [=](Given& given) { return ids(given).data(); });
  bench::add("batch_indices", prepare,
             [=, &book](Given& given) { return book.indices_into(ids(given), given.indices); });
  bench::add("batch_bits", prepare,
             [=, &book](Given& given) { return book.bits_into(ids(given), given.bits); });
  bench::add("batch_csr", prepare,
             [=, &book](Given& given) { return book.sparse_into(ids(given), given.sparse); });
  bench::add("batch_f32", prepare,
             [=, &book](Given& given) { return book.dense_into(ids(given), given.dense); });
  bench::add("batch_memset", prepare, [](Given& given) {
    return std::memset(given.dense.data(), 0, given.dense.size_bytes());
  });
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, 2, "TEXT_FILE CODEBOOK", [](const std::vector<std::string>& given) {
    const std::string text = bench::read_text(given[0]);
    const Codebook book = codebook_named(given[1]);
    bench::add("build", [&] { return codebook_named(given[1]); });
    add_outputs(book, text);
    add_obvious(book, text);
    add_embeddings(book, text);
    add_batches(book, text);
    benchmark::RunSpecifiedBenchmarks();
  });
}
