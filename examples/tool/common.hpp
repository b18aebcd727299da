// The standard types and the library's names that every part of the tool uses.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runebook/io/description.hpp"
#include "runebook/io/save_file.hpp"
#include "runebook/tokenizer.hpp"

namespace tool {

namespace fs = std::filesystem;

using runebook::Alphabet, runebook::Codebook, runebook::Id, runebook::Tokenizer;
using runebook::ConfigError, runebook::FileError;
using runebook::Description, runebook::ElementType, runebook::Form, runebook::Records;

}  // namespace tool
