cmake_minimum_required(VERSION 3.21)
project(runebook VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Deterministic sparse codebooks for UTF-8")

option(RUNEBOOK_EXAMPLES "Build the tool and the example programs" ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_BENCHMARKS "Build the benchmarks" OFF)
option(RUNEBOOK_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)
option(RUNEBOOK_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_COMPOSE "Require runebook::compose, and fetch utf8proc if it is missing"
       ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_SIMDUTF "Decode UTF-8 with simdutf, which must be installed" OFF)
option(RUNEBOOK_WERROR "Treat warnings in this project's own programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS AND NOT MSVC)
  set(CMAKE_CXX_FLAGS "-O2 -DNDEBUG") # What users compile with, and so what is measured.
endif()

include(GNUInstallDirs)
include(.cmake/dependencies.cmake)
include(.cmake/programs.cmake)

runebook_require(Eigen3)
runebook_require(fmt)
find_package(Threads REQUIRED)

add_library(runebook INTERFACE)
add_library(runebook::runebook ALIAS runebook)
target_compile_features(runebook INTERFACE cxx_std_20)
target_include_directories(runebook INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
runebook_link(runebook Eigen3::Eigen fmt::fmt Threads::Threads)

if(RUNEBOOK_SIMDUTF)
  find_package(simdutf REQUIRED)
  runebook_link(runebook simdutf::simdutf)
  target_compile_definitions(runebook INTERFACE RUNEBOOK_SIMDUTF)
endif()

include(.cmake/utf8proc.cmake)
if(RUNEBOOK_COMPOSE OR RUNEBOOK_EXAMPLES)
  runebook_require(utf8proc)
endif()
if(TARGET utf8proc::utf8proc)
  add_library(runebook_compose INTERFACE)
  add_library(runebook::compose ALIAS runebook_compose)
  set_target_properties(runebook_compose PROPERTIES EXPORT_NAME compose)
  target_link_libraries(runebook_compose INTERFACE runebook)
  runebook_link(runebook_compose utf8proc::utf8proc)
endif()

if(RUNEBOOK_EXAMPLES)
  add_subdirectory(examples)
endif()
if(RUNEBOOK_TESTS AND (BUILD_TESTING OR NOT DEFINED BUILD_TESTING))
  enable_testing()
  add_subdirectory(tests)
endif()
if(RUNEBOOK_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(RUNEBOOK_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(RUNEBOOK_INSTALL)
  include(.cmake/install.cmake)
endif()
