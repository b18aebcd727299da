#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/codes/binary.hpp"
#include "runebook/codes/choose.hpp"
#include "runebook/codes/code.hpp"
#include "runebook/codes/coprime.hpp"
#include "runebook/codes/cycle.hpp"
#include "runebook/codes/one_hot.hpp"
#include "runebook/codes/presets.hpp"
#include "runebook/codes/reed_solomon.hpp"
#include "runebook/codes/segment.hpp"
#include "runebook/codes/utf8_bits.hpp"

namespace runebook {

/// Reads the part of a line after its slash. A ConfigError names what is wrong.
RUNEBOOK_API Code parse_code(std::string_view line);

/// Builds a codebook from its line, or from the name of a preset.
///
///     const runebook::Codebook book = runebook::make_codebook("utf8:4/coprime:23,31,37,43");
RUNEBOOK_API Codebook make_codebook(std::string_view line = default_line);

/// Returns the codebook with more special tokens. Every id and row that it had stays as it is.
RUNEBOOK_API Codebook with_special_tokens(const Codebook& book, std::span<const std::string> names);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/codebook/make_codebook-inl.hpp"
#endif
