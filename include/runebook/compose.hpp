// Codes for whole tokens, and similarity search over them. Link runebook::compose, for utf8proc.
//
//     const runebook::Vocabulary words{"receive", "recipe"};
//     const runebook::Id id = words.nearest("recieve").at(0).id;
#pragma once

#include "runebook/compose/composer.hpp"
#include "runebook/compose/vocabulary.hpp"
