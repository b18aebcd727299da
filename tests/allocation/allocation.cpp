// A program of its own, since it replaces operator new to count what the library asks for.
#define EIGEN_RUNTIME_NO_MALLOC

#include <cstdlib>
#include <new>
#include <string>
#include <vector>

#include "runebook/batch.hpp"
#include "runebook/runebook.hpp"
#include "support/samples.hpp"

namespace {
std::size_t bytes_asked = 0;
}

// This and the plain delete stay out of line, or GCC sees `malloc` meet `delete` and takes it for a
// mismatch.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  bytes_asked += size;
  return std::malloc(size == 0 ? 1 : size);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void* operator new[](std::size_t size) { return operator new(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t) noexcept { operator delete(memory); }

TEST_CASE("the into forms allocate nothing, not even on a codebook's first use") {
  using namespace runebook;
  for (const char* name : {"segment-4", "rs-4", "european"}) {
    const std::size_t at_start = bytes_asked;
    const Codebook book = make_codebook(name);
    CHECK(bytes_asked - at_start < 4'000'000);  // All that it will ever hold.
    const std::string text = support::random_text(book.alphabet(), 20000, 1);
    Matrix<std::uint8_t> bytes(20001, book.dimension());
    std::vector<std::int32_t> numbers(20001 * book.max_weight());
    SparseMatrix<float> sparse(20001, book.dimension());
    sparse.reserve(std::ssize(numbers));

    const std::size_t before = bytes_asked;
    Eigen::internal::set_is_malloc_allowed(false);
    const std::size_t rows =
        book.dense_into(text, bytes, {.pad = true}) +
        book.bits_into(text, bytes.leftCols(static_cast<Eigen::Index>(book.packed_bytes()))) +
        book.indices_into(text, numbers) + book.ids_into(text, numbers) +
        book.sparse_into(text, sparse);
    Eigen::internal::set_is_malloc_allowed(true);
    const std::size_t asked = bytes_asked - before;
    CHECK(asked == 0);
    CHECK(rows == 5 * 20000);
  }
}

TEST_CASE("a truncated batch takes memory for its result, and still checks the whole text") {
  using namespace runebook;
  const Codebook book = make_codebook();
  std::string text(4'000'000, 'a');
  const BatchOptions options{.max_length = 8, .overflow = Overflow::truncate};
  const std::size_t before = bytes_asked;
  CHECK(encode_batch(book, {text}, options).ids == std::vector<Id>(8, 'a'));
  CHECK(bytes_asked - before < 100'000);
  text.back() = '\xFF';
  CHECK_THROWS_WITH(encode_batch(book, {text}, options), support::says("offset 3999999"));
}
