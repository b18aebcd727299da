#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/codes/parse.hpp"
#include "runebook/codes/presets.hpp"

namespace runebook {

/// Builds a codebook from its line, or from the name of a preset.
///
///     const runebook::Codebook book = runebook::make_codebook("utf8:4/coprime:23,31,37,43");
RUNEBOOK_API Codebook make_codebook(std::string_view line = default_line);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/codebook/make_codebook-inl.hpp"
#endif
