runebook_require(Catch2)

# Debian has built Catch2 2's main, but only for this processor and for libstdc++.
if(TARGET Catch2::Catch2WithMain
   AND NOT (Catch2_VERSION MATCHES "^2" AND (CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES "-stdlib")))
  add_library(runebook_catch INTERFACE)
  target_link_libraries(runebook_catch INTERFACE Catch2::Catch2WithMain)
  if(NOT Catch2_VERSION MATCHES "^2")
    target_compile_definitions(runebook_catch INTERFACE RUNEBOOK_CATCH_3)
  endif()
  target_include_directories(runebook_catch INTERFACE .)
else()
  add_library(runebook_catch STATIC support/catch2_main.cpp)
  target_link_libraries(runebook_catch PUBLIC Catch2::Catch2)
  target_compile_features(runebook_catch PUBLIC cxx_std_20)
  target_compile_options(runebook_catch PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_include_directories(runebook_catch PUBLIC .)
endif()

set(RUNEBOOK_TEST_FILTER "" CACHE STRING "A Catch2 filter, such as ~[exhaustive]")

function(runebook_test name)
  runebook_program(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE runebook_catch $<TARGET_NAME_IF_EXISTS:runebook::compose>)
  if(NOT MSVC)
    # This keeps Eigen's checks.
    target_compile_options(test_${name} PRIVATE -UNDEBUG ${runebook_test_flags})
  endif()
  add_test(NAME ${name} COMMAND test_${name} ${RUNEBOOK_TEST_FILTER})
endfunction()

# One program holds nearly all tests, so that Eigen and the library are compiled once.
file(GLOB sources CONFIGURE_DEPENDS encode/*.cpp decode/*.cpp feed/*.cpp threads/*.cpp train/*.cpp)
set(precision_sources decode/precision.cpp)
if(TARGET runebook::compose)
  file(GLOB compose_sources CONFIGURE_DEPENDS compose/*.cpp tokenizer/*.cpp)
  list(APPEND precision_sources compose/precision.cpp)
endif()
runebook_test(library ${sources} ${compose_sources})
# Unicode's conformance file comes from Debian's unicode-data. Without it, one test says so.
set(conformance ${CMAKE_CURRENT_BINARY_DIR}/NormalizationTest.txt)
execute_process(COMMAND bzcat /usr/share/unicode/NormalizationTest.txt.bz2
                OUTPUT_FILE ${conformance} ERROR_QUIET)
target_compile_definitions(test_library PRIVATE RUNEBOOK_NORMALIZATION_TEST="${conformance}")
runebook_test(allocation allocation/allocation.cpp)

# ThreadSanitizer needs only these tests.
runebook_program(test_threads HEADER_ONLY threads/threads.cpp)
target_link_libraries(test_threads PRIVATE runebook_catch)
set_target_properties(test_threads PROPERTIES EXCLUDE_FROM_ALL ON)

option(RUNEBOOK_TEST_FAST_MATH "Also run the tests of precision with -O3 -ffast-math" ON)
if(RUNEBOOK_TEST_FAST_MATH AND NOT MSVC)
  runebook_test(fast_math HEADER_ONLY ${precision_sources})
  target_compile_options(test_fast_math PRIVATE -O3 -ffast-math -DNDEBUG)
  target_link_options(test_fast_math PRIVATE -ffast-math) # This also flushes subnormals to zero.
endif()

# The scripts in tool/ run the built programs, and those in project/ build projects of their own.
if(TARGET runebook_tool)
  set(RUNEBOOK_PYTHON python3 CACHE STRING "A Python with NumPy and SciPy, for the tool's tests")
  string(REPLACE ";" ":" prefixes "${CMAKE_PREFIX_PATH}")
  foreach(kind tool project)
    file(GLOB scripts CONFIGURE_DEPENDS ${kind}/test_*.py)
    foreach(script IN LISTS scripts)
      get_filename_component(name ${script} NAME_WE)
      string(REPLACE test_ ${kind}_ name ${name})
      add_test(NAME ${name} COMMAND ${RUNEBOOK_PYTHON} -B ${script} -v)
      set_tests_properties(${name} PROPERTIES LABELS ${kind} ENVIRONMENT
        "RUNEBOOK_BIN=$<TARGET_FILE_DIR:runebook_tool>;RUNEBOOK_BUILD=${PROJECT_BINARY_DIR};\
CXX=${CMAKE_CXX_COMPILER};CMAKE_PREFIX_PATH=${prefixes}")
    endforeach()
  endforeach()
endif()
