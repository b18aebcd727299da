find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The kernels are tuned for -O2. NOMINSIZE keeps nanobind from optimising them for size instead.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
runebook_own_flags(_core)
target_link_libraries(_core PRIVATE runebook::tokenizer)
set_target_properties(_core PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)

# A wheel should not need the libraries of the machine that built it.
target_compile_definitions(_core PRIVATE FMT_HEADER_ONLY)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(_core PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
  string(REGEX REPLACE "[.]so$" .a static_utf8proc "${RUNEBOOK_UTF8PROC_LIBRARY}")
  if(EXISTS "${static_utf8proc}")
    set_target_properties(utf8proc::utf8proc PROPERTIES IMPORTED_LOCATION ${static_utf8proc})
  endif()
endif()

install(TARGETS _core LIBRARY DESTINATION runebook COMPONENT python)
