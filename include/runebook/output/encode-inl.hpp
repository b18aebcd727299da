#pragma once

#include "runebook/output/encode.hpp"
#include "runebook/output/row_writers.hpp"
#include "runebook/output/sparse.hpp"

namespace runebook::detail {

RUNEBOOK_API std::shared_ptr<const BoundCode> make_cached_code(const Alphabet& alphabet,
                                                               const Code& code) {
  return std::make_shared<const CachedCode>(alphabet, code);
}

RUNEBOOK_API std::size_t count_rows(const Alphabet& alphabet, const Source& source,
                                    const EncodeOptions& options) {
  return Job(alphabet, source, options, sizeof(Id)).rows();
}

RUNEBOOK_API void visit_ids(const Alphabet& alphabet, const Source& source,
                            const EncodeOptions& options, FunctionRef<void(std::size_t)> reserve,
                            FunctionRef<void(std::span<const Id>)> append) {
  const Job job(alphabet, source, options, sizeof(Id), true);
  reserve(job.rows());
  Job::Piece(job).for_each_run(block_ids, append);
}

RUNEBOOK_API void visit_index_rows(const BoundCode& code, const Source& source,
                                   const EncodeOptions& options,
                                   FunctionRef<void(std::span<const Column* const>)> visit) {
  if (source.kind() == Source::Kind::ids) {  // Ids need no decoding.
    check_ids(code.alphabet(), source.ids());
    return cache_of(code).for_each_group(source.ids(), true, visit);
  }
  EncodeOptions one_thread = options;
  one_thread.threads = 1;
  const Job job(code.alphabet(), source, one_thread, 1);
  Job::Piece(job).for_each_run(block_ids, [&](std::span<const Id> ids) {
    cache_of(code).for_each_group(ids, job.ids_repeat(), visit);
  });
}

template <Form As, class C>
std::size_t encode_rows(const BoundCode& code, const Source& source, const EncodeOptions& options,
                        C one, const RowBuffer<C>& given, const Allocate* allocate) {
  const std::size_t width = row_width(code, As);
  const std::size_t row_bytes = width * sizeof(C);
  const bool is_new_memory = allocate != nullptr;
  const Job job(code.alphabet(), source, options, row_bytes, is_new_memory);
  const RowBuffer<C> buffer = room_for(job.rows(), width, given, allocate);
  const bool non_temporal = wants_non_temporal(job.rows() * row_bytes, is_new_memory);
  // Short rows of bits or of 32-bit indices are copied in whole registers, which overshoot.
  const bool spills = (As == Form::bits || (As == Form::indices && sizeof(C) == 4)) &&
                      row_bytes <= short_row_staging;
  job.run([&](Job::Piece& piece) {
    if constexpr (std::is_same_v<C, Id>) {
      if (!non_temporal && buffer.stride == 1) return piece.copy_ids(buffer.row(piece.first_row()));
    }
    Staging<As == Form::dense ? long_row_staging : short_row_staging> staging;
    RowSink sink(buffer, piece.first_row(), piece.rows(), non_temporal, spills, staging);
    piece.for_each_run(sink.most_rows(), [&](std::span<const Id> ids) {
      C* const out = sink.reserve<C>(ids.size());
      if constexpr (As == Form::dense) {
        write_dense(code, ids, job.ids_repeat(), one, out);
      } else if constexpr (As == Form::indices) {
        write_indices(code, ids, job.ids_repeat(), out, Every{code.max_weight()});
      } else if constexpr (As == Form::bits) {
        write_bits(code, ids, job.ids_repeat(), reinterpret_cast<std::uint8_t*>(out));
      } else {
        fill_cells(out, ids.size(),
                   [ids](std::uint32_t i) { return static_cast<Unsigned<sizeof(C)>>(ids[i]); });
      }
      sink.commit(ids.size());
    });
  });
  if (!options.pad) return job.rows();
  if constexpr (As == Form::indices) {
    buffer.fill_from(job.rows(), C::of(Unsigned<sizeof(C)>{code.dimension()}));
  } else {
    buffer.zero_from(job.rows());
  }
  return job.rows();
}

template <std::size_t IndexSize, std::size_t OffsetSize>
std::size_t encode_csr(const BoundCode& code, const Source& source, const EncodeOptions& options,
                       std::uint64_t largest_offset,
                       FunctionRef<CsrMemory(std::size_t, std::size_t)> memory_for) {
  const SparseJob<> job(code, source, options);
  check_sparse_size(job.rows(), job.entries(), largest_offset, OffsetSize);
  const CsrMemory memory = memory_for(job.rows(), job.entries());
  const auto values = cells_in<std::byte>(memory.values, memory.value_bytes);
  const auto indices = cells_in<Cell<IndexSize>>(memory.indices);
  const auto offsets = cells_in<Cell<OffsetSize>>(memory.offsets);
  if (offsets.rows <= job.rows() || std::min(values.rows, indices.rows) < job.entries()) {
    fail<SizeError>(
        "the arrays hold {} values, {} indices and {} offsets, but {}, {} and {} are needed",
        values.rows, indices.rows, offsets.rows, job.entries(), job.entries(), job.rows() + 1);
  }
  if (memory.is_new) {
    for (const auto bytes : {memory.values, memory.indices})
      prefer_huge_pages(bytes.data(), bytes.size());
  }
  job.write(memory, values, indices, offsets);
  if (options.pad) {
    offsets.fill_from(job.rows(),
                      Cell<OffsetSize>::of(static_cast<Unsigned<OffsetSize>>(job.entries())));
    indices.zero_from(job.entries());
    values.zero_from(job.entries());
  }
  return job.rows();
}

}  // namespace runebook::detail
