// The bits that users train on. These values must never change.
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runebook/runebook.hpp"
#include "support/catch.hpp"

namespace digests {

using namespace runebook;

struct Digest {
  std::string_view code;
  Id rows;
  Column columns;
  std::uint32_t crc;
};

// CRC-32 of rows as one byte a cell. The first twenty come from running Leonardo M. Rocha's
// generators, the others from the definitions.
constexpr std::array<Digest, 37> all = {{
    {"choose:17,2", 128, 17, 0xec378d34},
    {"choose:24,3", 1984, 24, 0xd29a8052},
    {"choose:37,4", 59328, 37, 0x9b803e59},
    {"choose:45,5", 1107904, 45, 0x3d97d252},
    {"coprime:3,5,11", 128, 19, 0xcaa9b6c0},
    {"coprime:3,5,11,13", 1984, 32, 0x945592ea},
    {"coprime:11,13,19,23", 59328, 66, 0x67d84aaa},
    {"coprime:23,31,37,43", 1107904, 134, 0x2361f108},
    {"choose:17,2+coprime:3,5,7", 128, 32, 0xe2eef8a3},
    {"choose:24,3+coprime:5,8,11", 1984, 48, 0x8298c157},
    {"choose:37,4+coprime:3,5,8,11", 59328, 64, 0xc714d070},
    {"choose:45,5+coprime:3,7,11,13,17", 1107904, 96, 0x7bcd1356},
    {"coprime:3,5,11+choose:13,3", 128, 32, 0xfc5363f6},
    {"coprime:3,5,11,13+choose:32,3", 1984, 64, 0x5cf559dc},
    {"coprime:11,13,19,23+choose:30,4", 27405, 96, 0xbe17e8d0},
    {"coprime:23,31,37,43+choose:58,5", 1107904, 192, 0x4a65ee54},
    {"segment:1", 128, 260, 0xe54bd8e5},
    {"segment:2", 2048, 324, 0x0e619dbe},
    {"segment:3", 63488, 388, 0xa71657a8},
    {"segment:4", 1112064, 452, 0x0d7b7d70},
    {"cycle:4,6,8,10,12", 2055, 40, 0xf58e0305},
    {"coprime:11,13,19,23+choose:30,4", 63495, 96, 0xccd3322c},
    {"coprime:3,5,11,13+choose:24,3+cycle:4,6,8,10,12", 2055, 96, 0xa590fb5c},
    {"rs:8,8,4", 2055, 64, 0x67b7f699},
    {"rs:16,8,4", 63495, 128, 0xb4c96410},
    {"rs:16,12,6", 1112071, 192, 0x06a6e45b},
    {"utf8:1/segment", 135, 260, 0x098d6272},
    {"utf8:2/segment", 2055, 324, 0x07b435de},
    {"utf8:3/segment", 63495, 388, 0x0e1e364b},
    {"utf8:4/segment", 1112071, 452, 0xfb1e25e5},
    {"utf8:2/choose:25,3", 2055, 25, 0x96c30f80},
    {"utf8:3/coprime:11,17,18,19", 63495, 65, 0x34824aaf},
    {"utf8:4/coprime:23,31,37,43+cycle:11,17,30", 1112071, 192, 0xc968d974},
    {"utf8:1/rs:4,4,4", 135, 16, 0x7895bcd8},
    {"utf8:2/rs:32,5,3+rs:64,3,2+rs:128,3,2+rs:256,3,2", 2055, 1504, 0xb5908424},
    {"utf8:2/binary:12", 2055, 12, 0x97e8edef},
    {"wide-4", 1112071, 2048, 0x37e9faa7},
}};

/// zlib's CRC-32 of rows of zeros and ones. It is linear, so a row costs only its ones.
class RowCrc {
 public:
  explicit RowCrc(Column columns) : of_one_(columns) {
    std::uint32_t state = 1;
    for (Column column = columns; column-- > 0;) of_one_[column] = state = after_zeros(state, 1);
    for (unsigned byte = 0; byte < 4; ++byte) {
      for (std::uint32_t value = 0; value < 256; ++value) {
        after_row_[byte][value] = after_zeros(value << 8 * byte, columns);
      }
    }
  }

  template <class Ones>
  void add(const Ones& ones) {
    std::uint32_t next = 0;
    for (unsigned byte = 0; byte < 4; ++byte) next ^= after_row_[byte][state_ >> 8 * byte & 0xFF];
    for (const auto one : ones)
      next ^= static_cast<Column>(one) < of_one_.size() ? of_one_[one] : 0;
    state_ = next;
  }

  [[nodiscard]] std::uint32_t value() const { return ~state_; }

 private:
  static std::uint32_t after_zeros(std::uint32_t state, Column bytes) {
    for (Column bit = 0; bit < 8 * bytes; ++bit) state = state >> 1 ^ (state & 1) * 0xEDB88320;
    return state;
  }

  std::vector<std::uint32_t> of_one_;
  std::array<std::array<std::uint32_t, 256>, 4> after_row_{};
  std::uint32_t state_ = 0xFFFFFFFF;
};

void add_rows(const Codebook& book, const Source& source, RowCrc& crc) {
  const Matrix<std::int32_t> indices = book.indices(source);
  for (Eigen::Index i = 0; i < indices.rows(); ++i) {
    crc.add(std::span(indices.row(i).data(), book.max_weight()));
  }
}

/// A generator's own rows, in which id 0 is not zeroed and rows may repeat.
void add_raw_rows(const Digest& digest, RowCrc& crc) {
  const Alphabet alphabet(fmt::format("chars:21@{}", digest.rows));
  const detail::BoundCode code(alphabet, concat(parse_code(digest.code), OneHot{}));
  REQUIRE(code.dimension() == digest.columns + digest.rows);
  std::vector<Column> record(code.index_row_size());
  for (Id id = 0; id < digest.rows; ++id) {
    record[0] = 0;
    for (const auto& part : code.parts())
      part.part->append({&id, 1}, part.placement, record.data(), 0);
    crc.add(detail::IndexRow(record.data()));
  }
}

TEST_CASE("every code gives the bits of its digest") {
  for (const Digest& digest : all) {
    INFO(digest.code);
    RowCrc crc(digest.columns);
    if (digest.code.starts_with("utf8:") || digest.code.ends_with("-4")) {
      const Codebook book = make_codebook(digest.code);
      REQUIRE(book.size() == digest.rows);
      REQUIRE(book.dimension() == digest.columns);
      add_rows(book, book.all_ids(), crc);
    } else if (digest.code.starts_with("segment:")) {
      const Codebook book =
          make_codebook(fmt::format("utf8:{}/{}", digest.code.back(), digest.code));
      REQUIRE(book.dimension() == digest.columns);
      std::string text;
      for (Id n = 0; n < digest.rows; ++n) utf8::append(text, utf8::from_ordinal(n));
      add_rows(book, text, crc);
    } else {
      add_raw_rows(digest, crc);
    }
    CHECK(crc.value() == digest.crc);
  }
}

}  // namespace digests
