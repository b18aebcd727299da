runebook_require(Catch2)

if(TARGET Catch2::Catch2WithMain AND NOT Catch2_VERSION MATCHES "^2")
  add_library(runebook_catch INTERFACE)
  target_link_libraries(runebook_catch INTERFACE Catch2::Catch2WithMain)
  target_compile_definitions(runebook_catch INTERFACE RUNEBOOK_CATCH_3)
  target_include_directories(runebook_catch INTERFACE .)
else()
  add_library(runebook_catch STATIC support/catch2_main.cpp)
  target_link_libraries(runebook_catch PUBLIC Catch2::Catch2)
  target_compile_features(runebook_catch PUBLIC cxx_std_20)
  target_compile_options(runebook_catch PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_include_directories(runebook_catch PUBLIC .)
endif()

set(RUNEBOOK_TEST_FILTER "" CACHE STRING "A Catch2 filter, such as ~[exhaustive]")

# Each of these folders is one Catch2 program.
foreach(suite encode decode feed allocation threads train compose)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  if(NOT sources OR (suite STREQUAL compose AND NOT TARGET runebook::compose))
    continue()
  endif()
  runebook_program(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE runebook_catch
                        $<$<STREQUAL:${suite},compose>:runebook::compose>)
  if(NOT MSVC)
    target_compile_options(test_${suite} PRIVATE -UNDEBUG) # Keeps Eigen's checks.
  endif()
  add_test(NAME ${suite} COMMAND test_${suite} ${RUNEBOOK_TEST_FILTER})
  set_tests_properties(${suite} PROPERTIES LABELS library)
endforeach()

if(NOT MSVC AND TARGET runebook::compose)
  runebook_program(test_fast_math decode/precision.cpp compose/precision.cpp)
  target_link_libraries(test_fast_math PRIVATE runebook_catch runebook::compose)
  target_compile_options(test_fast_math PRIVATE -O3 -ffast-math)
  target_link_options(test_fast_math PRIVATE -ffast-math) # This also flushes subnormals to zero.
  add_test(NAME fast_math COMMAND test_fast_math)
  set_tests_properties(fast_math PROPERTIES LABELS optimised)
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
