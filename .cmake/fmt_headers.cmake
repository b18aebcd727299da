# For tests/matrix: the system's fmt as headers only, where its library does not suit the build.
add_library(fmt::fmt INTERFACE IMPORTED)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY=1)
