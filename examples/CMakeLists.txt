runebook_require(CLI11)
runebook_require(nlohmann_json)
runebook_require(simdjson)

# Parsing arguments takes no time to run, but much to optimise.
add_library(runebook_arguments STATIC tool/arguments.cpp)
runebook_own_flags(runebook_arguments)
target_compile_options(runebook_arguments PRIVATE -O0)
target_include_directories(runebook_arguments PUBLIC .)
target_link_libraries(runebook_arguments PRIVATE runebook::runebook CLI11::CLI11)

file(GLOB tool_sources CONFIGURE_DEPENDS tool/*.cpp)
list(FILTER tool_sources EXCLUDE REGEX "/arguments.cpp$")
# The tool is header-only, which compiles just the parts of the library that it uses.
runebook_program(runebook_tool HEADER_ONLY ${tool_sources})
set_target_properties(runebook_tool PROPERTIES OUTPUT_NAME runebook INSTALL_RPATH_USE_LINK_PATH ON)
# The arguments come last, so that the linker keeps the optimised copy of any inline function.
target_link_libraries(runebook_tool PRIVATE
  runebook::compose nlohmann_json::nlohmann_json simdjson::simdjson runebook_arguments)

# Each source file here is a short program that shows one thing.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  runebook_program(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE runebook::compose)
endforeach()
