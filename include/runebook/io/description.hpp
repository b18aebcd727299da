// The JSON file that says what a stored array holds. The tool writes one as OUT.json.
//
//     const runebook::Description about = runebook::load_description("x.npy.json");
//     const runebook::Codebook& book = about.settings.codebook;
#pragma once

#include "runebook/codebook/forms.hpp"
#include "runebook/io/settings.hpp"
