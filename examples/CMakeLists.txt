runebook_require(CLI11)
runebook_require(nlohmann_json)
runebook_require(simdjson)

file(GLOB tool_sources CONFIGURE_DEPENDS tool/*.cpp)
runebook_program(runebook_tool ${tool_sources})
set_target_properties(runebook_tool PROPERTIES
  OUTPUT_NAME runebook UNITY_BUILD_BATCH_SIZE 6 INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(runebook_tool PRIVATE RUNEBOOK_VERSION="${PROJECT_VERSION}")
target_include_directories(runebook_tool PRIVATE .)
target_link_libraries(runebook_tool PRIVATE
  runebook::compose CLI11::CLI11 nlohmann_json::nlohmann_json simdjson::simdjson)

# Each source file here is a short program that shows one thing.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  runebook_program(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE runebook::compose)
endforeach()
