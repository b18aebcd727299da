// The version of the library. CMake reads it from here.
//
//     #if RUNEBOOK_VERSION >= 200  // 0.2.0 or later
#pragma once

#define RUNEBOOK_VERSION_MAJOR 0
#define RUNEBOOK_VERSION_MINOR 2
#define RUNEBOOK_VERSION_PATCH 0
#define RUNEBOOK_VERSION \
  (RUNEBOOK_VERSION_MAJOR * 10000 + RUNEBOOK_VERSION_MINOR * 100 + RUNEBOOK_VERSION_PATCH)
