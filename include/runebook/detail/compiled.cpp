// The one source file of runebook::compiled. Build it with -DRUNEBOOK_COMPILED. It must not
// allocate an Eigen object, because how Eigen allocates depends on the caller's -m flags.
#include "runebook/analysis/plan-inl.hpp"
#include "runebook/analysis/summary-inl.hpp"
#include "runebook/base/memory-inl.hpp"
#include "runebook/batch/batch-inl.hpp"
#include "runebook/batch/encoder-inl.hpp"
#include "runebook/batch/graphemes-inl.hpp"
#include "runebook/chain/generation-inl.hpp"
#include "runebook/chain/head-inl.hpp"
#include "runebook/chain/queries-inl.hpp"
#include "runebook/chain/tree-inl.hpp"
#include "runebook/codebook/code_words-inl.hpp"
#include "runebook/codebook/forms-inl.hpp"
#include "runebook/codebook/make_codebook-inl.hpp"
#include "runebook/codes/bound_code-inl.hpp"
#include "runebook/codes/shortest-inl.hpp"
#include "runebook/compose/word_list-inl.hpp"
#include "runebook/decode/decode-inl.hpp"
#include "runebook/embedding/row_sums-inl.hpp"
#include "runebook/heads/heads-inl.hpp"
#include "runebook/io/npy_header-inl.hpp"
#include "runebook/io/safetensors-inl.hpp"
#include "runebook/io/save_file-inl.hpp"
#include "runebook/io/settings-inl.hpp"
#include "runebook/ngrams/counts-inl.hpp"
#include "runebook/ngrams/layout-inl.hpp"
#include "runebook/ngrams/remainders-inl.hpp"
#include "runebook/output/encode-inl.hpp"
#include "runebook/text/alphabet-inl.hpp"
#include "runebook/text/characters-inl.hpp"
#include "runebook/text/id_reader-inl.hpp"
#include "runebook/text/wide-inl.hpp"
#include "runebook/text_embedding/layer-inl.hpp"
#include "runebook/tokenizer/reader-inl.hpp"
#include "runebook/vectorizer/options-inl.hpp"

namespace runebook::detail {

template Run read_wide<1, false>(const char*, std::size_t, std::uint32_t*);
template Run read_wide<2, false>(const char*, std::size_t, std::uint32_t*);
template Run read_wide<2, true>(const char*, std::size_t, std::uint32_t*);
template Run read_wide<4, false>(const char*, std::size_t, std::uint32_t*);

template RowView read_wrapped_row<>(RowReader<>&, std::size_t, bool);
template void decode_rows<>(const BoundCode&, const InputRows&, const DecodeOptions&, std::size_t,
                            Id*, float*);

template std::vector<Id> decode_ids<>(const BoundCode&, const std::vector<Id>&,
                                      const DecodeOptions&);

#define RUNEBOOK_ROWS(form, C)                                                                  \
  template std::size_t encode_rows<Form::form, C>(const BoundCode&, const Source&,              \
                                                  const EncodeOptions&, C, const RowBuffer<C>&, \
                                                  const Allocate*)
RUNEBOOK_ROWS(dense, Cell<1>);
RUNEBOOK_ROWS(dense, Cell<2>);
RUNEBOOK_ROWS(dense, Cell<4>);
RUNEBOOK_ROWS(dense, Cell<8>);
RUNEBOOK_ROWS(dense, Cell<sizeof(long double) == 12 ? 12 : 16>);
RUNEBOOK_ROWS(indices, Cell<4>);
RUNEBOOK_ROWS(indices, Cell<8>);
RUNEBOOK_ROWS(bits, Cell<1>);
RUNEBOOK_ROWS(ids, Id);
RUNEBOOK_ROWS(ids, Cell<4>);
RUNEBOOK_ROWS(ids, Cell<8>);

#define RUNEBOOK_CSR(index, offset)                                                   \
  template std::size_t encode_csr<index, offset>(const BoundCode&, const Source&,     \
                                                 const EncodeOptions&, std::uint64_t, \
                                                 FunctionRef<CsrMemory(std::size_t, std::size_t)>)
RUNEBOOK_CSR(4, 4);
RUNEBOOK_CSR(4, 8);
RUNEBOOK_CSR(8, 4);
RUNEBOOK_CSR(8, 8);

}  // namespace runebook::detail
