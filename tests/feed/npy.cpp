// Files as NumPy itself writes them are read in tests/tool.
#include <sstream>
#include <string>

#include "runebook/io/npy.hpp"
#include "support/catch.hpp"

namespace npy {

using namespace runebook;
using namespace std::string_literals;
using support::says;

template <class T = double>
Matrix<T> read(const std::string& header, const std::string& data) {
  std::istringstream in("\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data);
  return NpyReader(in).read_matrix<T>();
}

std::string header(const std::string& descr, const std::string& shape,
                   const char* fortran = "False") {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", descr, fortran,
                     shape);
}

TEST_CASE("a written matrix reads back, in another type too") {
  Eigen::MatrixXf matrix(2, 3);
  matrix << 1, 2, 3, 4, 5, 6.5;
  std::stringstream file;
  write_npy(file, matrix);
  CHECK(file.str().size() == 128 + 24);
  CHECK(NpyReader(file).read_matrix<double>() == matrix.cast<double>());
}

TEST_CASE("byte order, Fortran order and half floats are read") {
  CHECK(read(header(">i2", "(2,)"), "\1\2\xFF\xFE") == Eigen::Vector2d(258, -2));
  CHECK(read(header("<i2", "(2L,)"), "\1\2\xFE\xFF") == Eigen::Vector2d(513, -2));
  CHECK(read(header("<f2", "()"), "\0\x3E"s)(0) == 1.5);
  CHECK(read(header("|b1", "(2,)"), "\0\7"s) == Eigen::Vector2d(0, 1));
  Matrix<double> expected(4, 2);
  expected << 1, 5, 3, 7, 2, 6, 4, 8;
  CHECK(read(header("|u1", "(2, 2, 2)", "True"), "\1\2\3\4\5\6\7\10") == expected);
  CHECK(read(header("|u1", "(0, 3)", "True"), "").cols() == 3);
}

TEST_CASE("a bad file is refused with its cause, whatever size it claims") {
  CHECK_THROWS_WITH(read(header("<f4", "(1000000000000, 452)"), "abcd"), says("truncated"));
  CHECK_THROWS_WITH(read(header("<f4", "(4294967296, 4294967296)"), ""), says("larger than any"));
  CHECK_THROWS_WITH(read(header("<f4", "(0, 4294967296, 4294967296)"), ""),
                    says("larger than any"));
  CHECK_THROWS_WITH(read(header("|u1", "(1,)"), "ab"), says("goes on after"));
  CHECK_THROWS_WITH(read(header("|u1", "(-1,)"), ""), says("expected a size at offset 51"));
  CHECK_THROWS_WITH(read(header("<c8", "(1,)"), ""), says("'<c8' is not"));
  CHECK_THROWS_WITH(read("{'descr': '|u1'}", ""), says("lacks"));
  CHECK_THROWS_WITH(read<int>(header("<f2", "(1,)"), "ab"), says("integers are needed"));
  CHECK_THROWS_WITH(read<std::uint8_t>(header("|i1", "(2,)"), "\1\xFF"), says("item 1 is -1"));
  std::istringstream huge("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s);
  CHECK_THROWS_WITH(NpyReader(huge), says("past the limit of 65536"));
}

TEST_CASE("an array without items keeps its shape") {
  for (const auto& [rows, columns] : {std::pair(3, 0), {0, 3}}) {
    const Matrix<double> empty = read(header("<f4", fmt::format("({}, {})", rows, columns)), "");
    CHECK((empty.rows() == rows && empty.cols() == columns));
  }
}

}  // namespace npy
