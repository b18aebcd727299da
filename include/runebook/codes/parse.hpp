// From the spelling of a code to its generators.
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

/// The code that `line` spells, such as `coprime:3,5,11+cycle:4,9`.
RUNEBOOK_API Code parse_code(std::string_view line);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/detail/codes/parse-inl.hpp"
#endif
