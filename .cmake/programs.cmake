function(runebook_own_flags target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      $<$<BOOL:${RUNEBOOK_WERROR}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC otherwise spends a tenth of its time on collecting its own garbage.
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=1000000)
  endif()
endfunction()

# runebook_program(NAME [HEADER_ONLY] SOURCES...): one of this project's own executables.
function(runebook_program name)
  cmake_parse_arguments(program HEADER_ONLY "" "" ${ARGN})
  add_executable(${name} ${program_UNPARSED_ARGUMENTS})
  if(TARGET runebook::compiled AND NOT program_HEADER_ONLY)
    target_link_libraries(${name} PRIVATE runebook::compiled)
  else()
    target_link_libraries(${name} PRIVATE runebook::runebook)
  endif()
  # Most of a file's compile time is Eigen and the test or argument library, so files go together.
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  runebook_own_flags(${name})
endfunction()
