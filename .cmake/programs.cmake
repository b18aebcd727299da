# runebook_program(NAME SOURCES...): one of this project's own executables.
function(runebook_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE runebook::runebook)
  # Most of a file's compile time is Eigen and the test or argument library, so files go together.
  set_target_properties(${name} PROPERTIES
    CXX_EXTENSIONS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE
      -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      $<$<BOOL:${RUNEBOOK_WERROR}>:-Werror>)
  endif()
endfunction()
