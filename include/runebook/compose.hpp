// Codes for whole tokens, and similarity search over them. Link runebook::compose, for utf8proc.
#pragma once

#include "runebook/compose/composer.hpp"
#include "runebook/compose/vocabulary.hpp"
