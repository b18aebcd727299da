// Moves rows to the caller's memory, and touches no other byte.
//
// Most rows are written in place. They go through a staging area in two cases: if the writer's wide
// stores would overshoot into memory that is not its own, and if the result takes non-temporal
// stores, which must write whole, aligned cache lines.
#pragma once

#include "runebook/limits.hpp"
#include "runebook/output/row_buffer.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

/// Decides whether to use non-temporal (streaming) stores, which bypass the cache. An ordinary
/// store first reads its cache line, which halves the speed for a result that is larger than the
/// cache. New pages are the exception, because the system has just zeroed them through the cache.
inline bool wants_non_temporal(std::size_t bytes, bool new_memory) {
  return !new_memory && bytes >= std::size_t{24} << 20 && simd::active_isa() >= simd::Isa::avx2;
}

/// Rows wait here on their way out. The two spare lines are for a partial line and for overshoot.
/// It lies on the stack, of which WebAssembly has only 64 KB.
template <std::size_t Bytes>
struct alignas(simd::cache_line) Staging : std::array<std::byte, Bytes + 2 * simd::cache_line> {};

/// The staging size for bits and indices. It leaves most of the first-level cache to the row cache,
/// and still holds the widest row of indices.
inline constexpr std::size_t short_row_staging = limits::weight * sizeof(std::uint64_t);
/// Dense rows and embeddings take non-temporal stores only if a row fits in this.
inline constexpr std::size_t long_row_staging = 16384;

/// The caller fills the memory that `reserve` returns, and then calls `commit`.
class RowSink {
 public:
  /// A writer that `spills` may write this many bytes past its rows, so its last rows are staged.
  static constexpr std::size_t spill_bytes = 16;

  /// It will write `rows` rows of `buffer`, from the row `first` on. `staging` is a `Staging`,
  /// which must hold a whole row if the writer spills.
  template <class T>
  RowSink(const RowBuffer<T>& buffer, std::size_t first, std::size_t rows, bool non_temporal,
          bool spills, std::span<std::byte> staging)
      : staging_(staging.data()),
        staging_bytes_(static_cast<std::uint32_t>(staging.size() - 2 * simd::cache_line)),
        out_(reinterpret_cast<std::byte*>(buffer.row(first))),
        rows_left_(rows),
        row_bytes_(buffer.columns * sizeof(T)),
        stride_(buffer.stride * sizeof(T)),
        spills_(spills),
        non_temporal_(non_temporal && stride_ == row_bytes_ && row_bytes_ <= staging_bytes_) {
    if (non_temporal_) skipped_ = held_ = reinterpret_cast<std::uintptr_t>(out_) % simd::cache_line;
  }
  RowSink(const RowSink&) = delete;
  RowSink& operator=(const RowSink&) = delete;

  ~RowSink() {
    if (!non_temporal_) return;
    std::memcpy(out_, staging_ + skipped_, held_ - skipped_);
    simd::dispatch([]<class Set>(Set) RUNEBOOK_INLINE { Set::fence(); });
  }

  /// Returns the most rows that `reserve` can take at once.
  [[nodiscard]] std::size_t most_rows() const {
    if (stride_ != row_bytes_) return 1;
    constexpr std::uint32_t in_place =
        24576;  // Rows that are zeroed and then set stay in the cache.
    const std::uint32_t bytes = spills_ || non_temporal_ ? staging_bytes_ : in_place;
    return row_bytes_ > bytes ? 1 : bytes / static_cast<std::uint32_t>(row_bytes_);
  }

  template <class T>
  T* reserve(std::size_t rows) {
    const bool spill_is_overwritten =
        stride_ == row_bytes_ && rows_left_ * row_bytes_ >= rows * row_bytes_ + spill_bytes;
    staged_ = non_temporal_ || (spills_ && !spill_is_overwritten);
    return reinterpret_cast<T*>(staged_ ? staging_ + held_ : out_);
  }

  void commit(std::size_t rows) {
    rows_left_ -= rows;
    if (non_temporal_) return send_lines(rows * row_bytes_);
    if (staged_) std::memcpy(out_, staging_, rows * row_bytes_);
    if (rows_left_ != 0) out_ += rows * stride_;
  }

 private:
  /// Stores the complete cache lines of the staging area, which is aligned like the destination.
  void send_lines(std::size_t bytes) {
    held_ += bytes;
    std::size_t lines = held_ / simd::cache_line;
    if (lines == 0) return;
    const std::byte* from = staging_;
    if (skipped_ != 0) {
      std::memcpy(out_, from + skipped_, simd::cache_line - skipped_);
      out_ += simd::cache_line - skipped_;
      from += simd::cache_line;
      skipped_ = 0;
      --lines;
    }
    simd::dispatch([to = out_, from, lines]<class Set>(Set)
                       RUNEBOOK_INLINE { Set::store_non_temporal(to, from, lines); });
    out_ += lines * simd::cache_line;
    std::memcpy(staging_, from + lines * simd::cache_line, simd::cache_line);
    held_ %= simd::cache_line;
  }

  std::byte* staging_;
  std::uint32_t staging_bytes_;
  std::byte* out_;  ///< The next byte of the destination.
  std::size_t rows_left_;
  std::size_t row_bytes_;
  std::size_t stride_;       ///< The bytes from one row of the destination to the next.
  std::size_t held_ = 0;     ///< The bytes in the staging area that wait for a whole cache line.
  std::size_t skipped_ = 0;  ///< How many of those stand for bytes before the destination.
  bool spills_;
  bool non_temporal_;
  bool staged_ = false;  ///< Whether the last `reserve` returned the staging area.
};

}  // namespace runebook::detail
