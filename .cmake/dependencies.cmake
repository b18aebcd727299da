# Each dependency is taken from the enclosing project or the system, or else fetched at a pinned tag.
include(FetchContent)

# Target, repository, tag.
set(runebook_pin_Eigen3 Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 3.4.0)
set(runebook_pin_fmt fmt::fmt https://github.com/fmtlib/fmt.git 11.2.0)
set(runebook_pin_utf8proc utf8proc::utf8proc https://github.com/JuliaStrings/utf8proc.git v2.10.0)
set(runebook_pin_Catch2 Catch2::Catch2 https://github.com/catchorg/Catch2.git v3.7.1)
set(runebook_pin_CLI11 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.5.0)
set(runebook_pin_nlohmann_json
    nlohmann_json::nlohmann_json https://github.com/nlohmann/json.git v3.12.0)
set(runebook_pin_simdjson simdjson::simdjson https://github.com/simdjson/simdjson.git v3.10.1)
set(runebook_pin_benchmark benchmark::benchmark https://github.com/google/benchmark.git v1.9.1)

# The oldest versions that are known to work.
set(runebook_oldest_Eigen3 3.4)
set(runebook_oldest_fmt 9)
set(runebook_oldest_Catch2 2.13)
set(runebook_oldest_CLI11 2.1)
set(runebook_oldest_nlohmann_json 3.11)
set(runebook_oldest_simdjson 3)

function(runebook_fetch name target repository tag)
  message(NOTICE "runebook: ${name} is missing or too old; fetching ${tag}")
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The consumer may be a shared library.
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(FMT_INSTALL ${RUNEBOOK_INSTALL})
  set(UTF8PROC_INSTALL ${RUNEBOOK_INSTALL})
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  if(name STREQUAL Eigen3)
    # Eigen's own CMakeLists.txt would add its tests and options to the build; it is only headers.
    FetchContent_Declare(eigen3 GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON
                         SOURCE_SUBDIR not-built)
    FetchContent_MakeAvailable(eigen3)
    add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
    target_include_directories(Eigen3::Eigen INTERFACE ${eigen3_SOURCE_DIR})
    set(runebook_fetched_eigen ${eigen3_SOURCE_DIR} PARENT_SCOPE)
    return()
  endif()
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON)
  FetchContent_MakeAvailable(${name})
  if(NOT TARGET ${target})
    add_library(${target} ALIAS ${name})
  endif()
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/find_at_least.cmake)

macro(runebook_require name)
  list(GET runebook_pin_${name} 0 runebook_target)
  if(NOT TARGET ${runebook_target})
    runebook_find_at_least(${name} "${runebook_oldest_${name}}")
  endif()
  if(NOT TARGET ${runebook_target})
    runebook_fetch(${name} ${runebook_pin_${name}})
  endif()
endmacro()

# For this build only: the installed package finds its dependencies anew, and links them itself.
function(runebook_link target)
  foreach(library IN LISTS ARGN)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:${library}>)
  endforeach()
endfunction()
