cmake_minimum_required(VERSION 3.21)
file(STRINGS include/runebook/version.hpp version_lines REGEX "VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers . version)
project(runebook VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Deterministic sparse codebooks for UTF-8")

option(RUNEBOOK_EXAMPLES "Build the tool and the example programs" ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_BENCHMARKS "Build the benchmarks" OFF)
option(RUNEBOOK_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)
option(RUNEBOOK_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_COMPOSE "Require runebook::tokenizer and runebook::compose, and fetch utf8proc if it is missing"
       ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_COMPILED "Build runebook::compiled, which makes your own files compile faster"
       ${PROJECT_IS_TOP_LEVEL})
option(RUNEBOOK_WERROR "Treat warnings in this project's own programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS AND NOT MSVC)
  set(CMAKE_CXX_FLAGS "-O2 -DNDEBUG") # What users compile with, and so what is measured.
  set(runebook_test_flags -O1) # The tests' own code takes less time to compile and run in all.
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

if(RUNEBOOK_COMPILED)
  add_library(runebook_compiled STATIC include/runebook/detail/compiled.cpp)
  add_library(runebook::compiled ALIAS runebook_compiled)
  set_target_properties(runebook_compiled PROPERTIES EXPORT_NAME compiled POSITION_INDEPENDENT_CODE ON)
  # It carries its own fmt, since a user of the installed library may find another version.
  target_compile_definitions(runebook_compiled PUBLIC RUNEBOOK_COMPILED PRIVATE FMT_HEADER_ONLY=1)
  target_link_libraries(runebook_compiled PUBLIC runebook)
  if(PROJECT_IS_TOP_LEVEL)
    runebook_own_flags(runebook_compiled)
  endif()
endif()

include(.cmake/utf8proc.cmake)
if(RUNEBOOK_COMPOSE OR RUNEBOOK_EXAMPLES)
  runebook_require(utf8proc)
endif()
if(TARGET utf8proc::utf8proc)
  add_library(runebook_compose INTERFACE)
  add_library(runebook::compose ALIAS runebook_compose)
  add_library(runebook::tokenizer ALIAS runebook_compose)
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
if(SKBUILD) # pip is building the Python package.
  add_subdirectory(python)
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
