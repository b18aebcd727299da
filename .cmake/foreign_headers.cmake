# For tests/matrix: the libraries as one folder of headers, for a build for another operating system.
include(${CMAKE_CURRENT_LIST_DIR}/fmt_headers.cmake)
add_library(Eigen3::Eigen INTERFACE IMPORTED)
add_library(Catch2::Catch2 INTERFACE IMPORTED)
foreach(target fmt::fmt Eigen3::Eigen Catch2::Catch2)
  target_include_directories(${target} INTERFACE ${RUNEBOOK_FOREIGN_HEADERS})
endforeach()
