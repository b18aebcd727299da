// Caches the rows that text uses, so that every code encodes at the speed of a copy.
#pragma once

#include <atomic>

#include "runebook/base/function_ref.hpp"
#include "runebook/base/once.hpp"
#include "runebook/output/planes.hpp"

namespace runebook::detail {

/// Writes a row's ones into zeroed bytes, lowest bit first.
inline void set_bits(IndexRow index_row, std::uint8_t* bytes) {
  for (const Column column : index_row) {
    bytes[column / 8] = static_cast<std::uint8_t>(bytes[column / 8] | 1U << column % 8);
  }
}

/// Longer packed rows are not cached: setting their few bits is quicker than copying them.
inline constexpr std::size_t most_packed_bytes = 256;

/// Room to compute the rows that the cache lacks. Packed rows are made from index rows, so they
/// need both. The caller provides it, so that a function which inlines several loops has only one.
template <class Cell>
using RowScratch =
    std::array<Column, (sizeof(Cell) == 1 ? 3 : 2) * limits::weight + 2 * Planes::spill_bytes>;

/// The cache works in pages of 16 neighbouring ids. A page holds index rows or packed bits, so only
/// the forms in use take room. Pages are computed on first use and stored in one arena. Once that
/// is full, other rows are computed each time. Nothing is ever evicted and nobody takes a lock, so
/// a process can fork at any moment.
class RowCache {
 public:
  /// Every row that is handed out may be read this many bytes past its end.
  static constexpr std::size_t overread = 16;
  explicit RowCache(const BoundCode& code)
      : code_(code),
        packed_bytes_(code.packed_bytes() <= most_packed_bytes ? code.packed_bytes() : 0),
        pages_((code.alphabet().size() + page_rows - 1) / page_rows),
        shifts_(keeps_packed() ? 2 * pages_ : pages_) {
    // A page starts at a multiple of its rows' size, which wastes less than a row.
    const std::size_t both_forms =
        (page_rows + 1) * (row_bytes<Column>() + packed_bytes_) + 2 * overread;
    held_back_ = favoured_pages * both_forms;
    shared_bytes_ = std::min(arena_bytes - held_back_, pages_ * both_forms);
    // Left uninitialised, so that pages which are never filled cost no memory.
    arena_.reset(new Column[(shared_bytes_ + held_back_) / sizeof(Column) + 1]);
  }

  [[nodiscard]] bool keeps_packed() const { return packed_bytes_ != 0; }

  /// Calls `visit` with the row of each id in turn: its index row's cells if `Cell` is `Column`,
  /// its packed bits if `Cell` is a byte. A missing page is stored if `fill_cache` is set. Returns
  /// `visit`, with whatever state it has gathered.
  template <class Cell, class Visit>
  RUNEBOOK_INLINE Visit for_each(std::span<const Id> ids, bool fill_cache,
                                 std::span<Column> scratch, const Visit& first_visit) const {
    const std::size_t stride = row_bytes<Cell>() / sizeof(Cell);
    const std::atomic<std::uint32_t>* shifts = shifts_of<Cell>();
    const auto* arena = reinterpret_cast<const Cell*>(arena_.get());
    Visit visit = first_visit;  // A local whose address never escapes can live in registers.
    const Id* next = ids.data();
    const Id* const end = next + ids.size();
    while (true) {
      const auto visit_next = [&]() RUNEBOOK_INLINE {
        const std::size_t id = *next;
        const std::size_t shift = shifts[id / page_rows].load(std::memory_order_acquire);
        if (shift == 0) [[unlikely]]
          return false;
        visit(arena + (id + shift - limits::capacity) * stride);
        ++next;
        return true;
      };
      while (end - next >= 4 && visit_next() && visit_next() && visit_next() && visit_next())
        continue;
      while (next != end && visit_next()) continue;
      if (next == end) return Visit(visit);
      if (fill_cache && fill<Cell>(*next / page_rows, scratch)) continue;
      const std::size_t count = compute<Cell>({next, end}, scratch);
      const auto* const rows = reinterpret_cast<const Cell*>(scratch.data());
      for (std::size_t i = 0; i < count; ++i) visit(rows + i * stride);
      next += count;
    }
  }

  /// Calls `visit` with pointers to the index rows of the ids, a group at a time.
  void for_each_group(std::span<const Id> ids, bool fill_cache,
                      FunctionRef<void(std::span<const Column* const>)> visit) const {
    RowScratch<Column> scratch;
    std::array<const Column*, scratch_rows> rows;
    const std::size_t stride = code_.index_row_size();
    for (std::size_t count = 0; !ids.empty(); ids = ids.subspan(count)) {
      for (count = 0; count < std::min(ids.size(), scratch_rows); ++count) {
        const std::size_t shift = shifts_[ids[count] / page_rows].load(std::memory_order_acquire);
        if (shift == 0) break;
        rows[count] = &arena_[(ids[count] + shift - limits::capacity) * stride];
      }
      if (count == 0 && fill_cache && fill<Column>(ids[0] / page_rows, scratch)) continue;
      if (count == 0) {
        count = compute<Column>(ids, scratch);
        for (std::size_t i = 0; i < count; ++i) rows[i] = &scratch[i * stride];
      }
      visit({rows.data(), count});
    }
  }

 private:
  static constexpr std::size_t page_rows = 16;
  static constexpr std::size_t arena_bytes = std::size_t{13} << 18;
  static constexpr std::size_t scratch_rows = plane_ids;
  /// Room is held back for these first pages, so that no earlier text can crowd out ASCII.
  static constexpr std::size_t favoured_pages = 16;

  template <class Cell>
  [[nodiscard]] std::size_t row_bytes() const {
    return std::is_same_v<Cell, Column> ? code_.index_row_size() * sizeof(Column) : packed_bytes_;
  }

  template <class Cell>
  [[nodiscard]] std::atomic<std::uint32_t>* shifts_of() const {
    return shifts_.data() + (std::is_same_v<Cell, Column> ? 0 : pages_);
  }

  void pack(std::span<const Id> ids, const Column* index_rows, std::uint8_t* packed) const {
    if (packed == nullptr) return;
    std::memset(packed, 0, ids.size() * packed_bytes_);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      set_bits(IndexRow(index_rows + i * code_.index_row_size()), packed + i * packed_bytes_);
    }
  }

  /// Computes the rows of the first few ids at the start of `scratch`, and returns how many. Where
  /// one id is missing, more tend to be, so this does not look for the others.
  template <class Cell>
  RUNEBOOK_NOINLINE std::size_t compute(std::span<const Id> ids, std::span<Column> scratch) const {
    std::size_t count = std::min(scratch_rows, 2 * limits::weight / code_.index_row_size());
    Column* index_rows = scratch.data();
    std::uint8_t* packed = nullptr;
    if constexpr (sizeof(Cell) == 1) {
      // The index rows go to the end, and the packed rows get all the room before them.
      const std::size_t room =
          scratch.size() - count * code_.index_row_size() - Planes::spill_bytes;
      packed = reinterpret_cast<std::uint8_t*>(std::exchange(index_rows, index_rows + room));
      count = std::min(count, (room - Planes::spill_bytes) * sizeof(Column) / packed_bytes_);
    }
    ids = ids.first(std::min(ids.size(), count));
    if (!has_planes_ || ids.size() <= page_rows) {
      code_.write(ids, index_rows);
      pack(ids, index_rows, packed);
    } else if (const Planes planes(code_, ids); packed != nullptr && planes.packs()) {
      planes.write_bits(packed);
    } else {
      planes.write_index_rows(index_rows);
      pack(ids, index_rows, packed);
    }
    return ids.size();
  }

  /// Computes and stores a page. Returns false if the arena has no room for it. Two threads may
  /// store the same page, each in a place of its own.
  template <class Cell>
  RUNEBOOK_COLD bool fill(std::size_t page, std::span<Column> scratch) const {
    Plane ids{};  // With only a page of them, GCC warns that `compute` could read a whole plane.
    const auto first_id = static_cast<Id>(page * page_rows);
    const std::size_t rows = std::min<std::size_t>(page_rows, code_.alphabet().size() - first_id);
    const std::size_t size = row_bytes<Cell>();
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t used = used_.load(std::memory_order_relaxed);
    do {
      first = (used + size - 1) / size;
      // Pages end in a gap, so that reading past a row never touches a page that is being filled.
      end = (first + rows) * size + overread;
      if (end > shared_bytes_ + (page < favoured_pages ? held_back_ : 0)) return false;
    } while (!used_.compare_exchange_weak(used, end, std::memory_order_relaxed));
    std::iota(ids.begin(), ids.end(), first_id);
    for (std::size_t done = 0, count = 0; done < rows; done += count) {
      count = compute<Cell>({&ids[done], rows - done}, scratch);
      std::memcpy(reinterpret_cast<std::byte*>(arena_.get()) + (first + done) * size,
                  scratch.data(), count * size);
    }
    shifts_of<Cell>()[page].store(static_cast<std::uint32_t>(first + limits::capacity - first_id),
                                  std::memory_order_release);
    return true;
  }

  const BoundCode& code_;
  bool has_planes_ = Planes::suit(code_);
  std::size_t packed_bytes_;      ///< The size of a packed row, or 0 if those are not cached.
  std::size_t pages_;             ///< The number of pages that the alphabet has.
  std::size_t shared_bytes_ = 0;  ///< The part of the arena that any page may use.
  std::size_t held_back_ = 0;     ///< The bytes after that, for favoured pages only.
  std::unique_ptr<Column[]> arena_;
  /// One for each page of each form. An id's row is number `id + shift - limits::capacity` of the
  /// arena. Adding the capacity keeps every shift positive, so that 0 can mean "not cached".
  mutable std::vector<std::atomic<std::uint32_t>> shifts_;
  mutable std::atomic<std::size_t> used_{0};  ///< The bytes of the arena that are taken.
};

/// This is what every codebook holds. The cache is left out of `BoundCode` so that users of
/// runebook::compiled need not compile it.
struct CachedCode : BoundCode {
  using BoundCode::BoundCode;
  RowCache cache{*this};

  ~CachedCode() { delete plan_.load(); }

  /// Returns the decoder's plan, which is made on first use. Its type belongs to a later layer.
  template <class Plan>
  const Plan& scan_plan() const {
    const auto make = [this] { return std::make_shared<const Plan>(*this); };
    return *static_cast<const Plan*>(made_once(plan_, make).get());
  }

 private:
  mutable std::atomic<const std::shared_ptr<const void>*> plan_{nullptr};
};

inline const RowCache& cache_of(const BoundCode& code) {
  return static_cast<const CachedCode&>(code).cache;
}

/// Visits the rows of a few valid ids, where the checks of `Codebook::for_each_row` would cost too
/// much. Unless `fill_cache` is set, no row is added to the cache.
template <class Visit>
void for_each_index_row(const BoundCode& code, std::span<const Id> ids, bool fill_cache,
                        const Visit& visit) {
  RowScratch<Column> scratch;
  cache_of(code).for_each<Column>(ids, fill_cache, scratch,
                                  [visit](const Column* cells) { visit(IndexRow(cells)); });
}

}  // namespace runebook::detail
