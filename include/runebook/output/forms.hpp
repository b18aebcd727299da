// The forms whose rows all have one length. Each says how a run of ids becomes its rows.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "runebook/base/memory.hpp"
#include "runebook/output/job.hpp"
#include "runebook/output/outlet.hpp"
#include "runebook/output/row_buffer.hpp"
#include "runebook/output/row_cache.hpp"

namespace runebook::detail {

/// A bound code with its cache: all that the forms need from a codebook.
struct Rows {
  Rows(const Alphabet& alphabet, const Code& parts) : code(alphabet, parts), cache(code) {}

  BoundCode code;
  RowCache cache;
};

/// A visitor that has `write(out, row)` put each row `advance(row)` cells after the one before.
template <class T, class Write, class Advance>
struct RowCursor {
  T* out;
  Write write;
  Advance advance;

  template <class Cell>
  RUNEBOOK_INLINE void operator()(const Cell* row) {
    const std::size_t step = advance(row);
    write(out, row);
    out += step;
  }
};

template <class T, class Write, class Advance>
RowCursor(T*, Write, Advance) -> RowCursor<T, Write, Advance>;

struct Every {
  std::size_t cells;
  std::size_t operator()(const void*) const { return cells; }
};

template <class Set, std::size_t Bytes>
struct ShortCopy {
  RUNEBOOK_INLINE void operator()(void* to, const void* from) const {
    Set::template copy<Bytes>(to, from);
  }
};

/// Calls `task` with a function that copies at least `bytes`, in whole moves. Rows are so
/// short that a loop or a call for each would cost more than the copy.
template <class Task>
void with_short_copy(std::size_t bytes, const Task& task) {
  static_assert(RowCache::overread >= 16 && Outlet::spill_bytes >= 16);
  if (bytes > 64)
    return task([bytes](void* to, const void* from) { std::memcpy(to, from, bytes); });
  simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    if (bytes <= 8) return task(ShortCopy<Set, 8>{});
    if (bytes <= 16) return task(ShortCopy<Set, 16>{});
    if (bytes <= 32) return task(ShortCopy<Set, 32>{});
    if (bytes <= 48) return task(ShortCopy<Set, 48>{});
    return task(ShortCopy<Set, 64>{});
  });
}

struct DenseForm {
  static std::size_t columns(const BoundCode& code) { return code.dimension(); }
  static Column padding(const BoundCode&) { return 0; }
  template <class T>
  static constexpr bool spills = false;

  template <Number T>
  static void write(const Rows& rows, std::span<const Id> ids, bool keep, T* out) {
    const std::size_t width = rows.code.dimension();
    const bool done = simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      // With a one in most cache lines, writing each line once beats zeroing it and then setting
      // ones.
      if constexpr (Set::has_expand && (sizeof(T) == 1 || sizeof(T) == 4)) {
        const bool crowded = sizeof(T) == 1 || 24 * std::size_t{rows.code.max_weight()} >= width;
        if (crowded && keep && rows.cache.keeps_packed()) {
          const auto expand = [width](T* to, const std::uint8_t* bits) RUNEBOOK_INLINE {
            Set::expand(bits, width, static_cast<T>(1), to);
          };
          rows.cache.for_each<std::uint8_t>(ids, keep, RowCursor{out, expand, Every{width}});
          return true;
        }
      }
      Set::zero(reinterpret_cast<std::byte*>(out), ids.size() * width * sizeof(T));
      return false;
    });
    if (done) return;
    rows.cache.for_each<Column>(ids, keep, [out, width](const Column* cells) mutable {
      const Record record(cells);
      const Column* one = record.begin();
      const Column* const end = record.end();
      for (; end - one >= 4; one += 4) {
        const std::array<Column, 4> four = {one[0], one[1], one[2], one[3]};
        out[four[0]] = out[four[1]] = out[four[2]] = out[four[3]] = static_cast<T>(1);
      }
      for (; one != end; ++one) out[*one] = static_cast<T>(1);
      out += width;
    });
  }
};

struct IndicesForm {
  static std::size_t columns(const BoundCode& code) { return code.max_weight(); }
  static Column padding(const BoundCode& code) { return code.dimension(); }
  template <class T>
  static constexpr bool spills = sizeof(T) == sizeof(Column);

  template <IndexNumber T>
  static void write(const Rows& rows, std::span<const Id> ids, bool keep, T* out) {
    write(rows, ids, keep, out, Every{rows.code.max_weight()});
  }

  /// Writes each row's indices `advance(cells)` cells after those of the row before.
  template <IndexNumber T, class Advance>
  static void write(const Rows& rows, std::span<const Id> ids, bool keep, T* out, Advance advance) {
    const auto copy_rows = [&](auto copy) RUNEBOOK_INLINE {
      const auto copy_ones = [copy](T* to, const Column* cells)
                                 RUNEBOOK_INLINE { copy(to, Record(cells).begin()); };
      rows.cache.for_each<Column>(ids, keep, RowCursor{out, copy_ones, advance});
    };
    const std::size_t width = rows.code.max_weight();
    if constexpr (spills<T>) {
      with_short_copy(width * sizeof(T), copy_rows);
    } else {
      copy_rows([width](T* to, const Column* from) { std::copy_n(from, width, to); });
    }
  }
};

struct BitsForm {
  static std::size_t columns(const BoundCode& code) { return code.packed_bytes(); }
  static Column padding(const BoundCode&) { return 0; }
  template <class T>
  static constexpr bool spills = true;

  static void write(const Rows& rows, std::span<const Id> ids, bool keep, std::uint8_t* out) {
    const std::size_t width = rows.code.packed_bytes();
    if (!rows.cache.keeps_packed()) {
      std::memset(out, 0, ids.size() * width);
      rows.cache.for_each<Column>(ids, keep, [out, width](const Column* cells) mutable {
        set_bits(Record(cells), out);
        out += width;
      });
      return;
    }
    with_short_copy(width, [&](auto copy) RUNEBOOK_INLINE {
      rows.cache.for_each<std::uint8_t>(ids, keep, RowCursor{out, copy, Every{width}});
    });
  }
};

struct IdsForm {
  static std::size_t columns(const BoundCode&) { return 1; }
  static Column padding(const BoundCode&) { return marker::pad; }
  template <class T>
  static constexpr bool spills = false;

  template <IndexNumber T>
  static void write(const Rows&, std::span<const Id> ids, bool, T* out) {
    // In groups, which vectorise; a call of memcpy would wait for streamed lines to drain.
    constexpr std::size_t group = 16;
    for (; ids.size() >= group; ids = ids.subspan(group), out += group) {
      std::array<Id, group> some;
      std::memcpy(some.data(), ids.data(), sizeof some);
      for (std::size_t i = 0; i < group; ++i) out[i] = static_cast<T>(some[i]);
    }
    std::copy(ids.begin(), ids.end(), out);
  }
};

/// Hands `task` the ids of a piece, at most `step` at a time.
template <class Task>
void for_each_run(Job::Piece& piece, std::size_t step, const Task& task) {
  for (std::span<const Id> ids = piece.next(); !ids.empty(); ids = piece.next()) {
    for (std::size_t i = 0; i < ids.size(); i += step) {
      task(ids.subspan(i, std::min(step, ids.size() - i)));
    }
  }
}

template <class Form, class T>
void write_rows(const Rows& rows, const Job& job, const RowBuffer<T>& buffer, bool new_memory) {
  const std::size_t row_bytes = buffer.columns * sizeof(T);
  const bool stream = worth_streaming(job.rows() * row_bytes, new_memory);
  // Only short rows are copied in whole moves.
  const bool spills = Form::template spills<T> && row_bytes <= Outlet::staging_bytes;
  job.run([&](Job::Piece& piece) {
    if constexpr (std::is_same_v<Form, IdsForm> &&
                  (std::is_same_v<T, Id> || std::is_same_v<T, std::int32_t>)) {
      if (!stream && buffer.stride == 1) {
        return piece.copy_ids(reinterpret_cast<Id*>(buffer.row(piece.first_row())));
      }
    }
    Outlet outlet(buffer, piece.first_row(), piece.rows(), stream, spills);
    for_each_run(piece, outlet.step(), [&](std::span<const Id> ids) {
      Form::write(rows, ids, job.ids_repeat(), outlet.space<T>(ids.size()));
      outlet.commit(ids.size());
    });
  });
}

template <class Form, class T>
std::size_t encode_into(const Rows& rows, const Source& source, const RowBuffer<T>& buffer,
                        const EncodeOptions& options) {
  const Job job(rows.code.alphabet(), source, options, buffer.columns * sizeof(T));
  buffer.require(job.rows());
  write_rows<Form>(rows, job, buffer, false);
  if (options.pad) buffer.fill_from(job.rows(), static_cast<T>(Form::padding(rows.code)));
  return job.rows();
}

template <class Form, class T>
Matrix<T> encode_matrix(const Rows& rows, const Source& source, const EncodeOptions& options) {
  const std::size_t columns = Form::columns(rows.code);
  const Job job(rows.code.alphabet(), source, options, columns * sizeof(T), true);
  Matrix<T> matrix = new_matrix<T>(job.rows(), columns);
  write_rows<Form>(rows, job, RowBuffer<T>{matrix.data(), job.rows(), columns, columns}, true);
  return matrix;
}

template <IndexNumber T>
std::vector<T> encode_ids(const Rows& rows, const Source& source, const EncodeOptions& options) {
  const Job job(rows.code.alphabet(), source, options, sizeof(T), true);
  std::vector<T> ids;
  reserve(ids, job.rows());
  if (job.pieces() > 1) {
    ids.resize(job.rows());
    write_rows<IdsForm>(rows, job, rows_of(ids, 1), true);
    return ids;
  }
  job.run([&](Job::Piece& piece) {  // Appending saves the pass in which `resize` writes zeros.
    for_each_run(piece, block_ids,
                 [&](std::span<const Id> run) { ids.insert(ids.end(), run.begin(), run.end()); });
  });
  return ids;
}

}  // namespace runebook::detail
