// Reads the part of a codebook line that follows the slash.
//
//     const runebook::Code code = runebook::parse_code("coprime:3,5,11+cycle:4,9");
#pragma once

#include "runebook/codes/binary.hpp"
#include "runebook/codes/choose.hpp"
#include "runebook/codes/code.hpp"
#include "runebook/codes/coprime.hpp"
#include "runebook/codes/cycle.hpp"
#include "runebook/codes/one_hot.hpp"
#include "runebook/codes/reed_solomon.hpp"
#include "runebook/codes/segment.hpp"
#include "runebook/codes/utf8_bits.hpp"

namespace runebook {

/// Throws a ConfigError that names the part of `line` which is wrong.
RUNEBOOK_API Code parse_code(std::string_view line);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/codes/parse-inl.hpp"
#endif
