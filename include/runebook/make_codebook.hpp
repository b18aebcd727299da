#pragma once

#include "runebook/codebook.hpp"
#include "runebook/codes/parse.hpp"
#include "runebook/presets.hpp"

namespace runebook {

/// The codebook of a line such as `utf8:4/coprime:23,31,37,43`, or of a preset's name.
RUNEBOOK_API Codebook make_codebook(std::string_view line = default_line);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/detail/make_codebook-inl.hpp"
#endif
