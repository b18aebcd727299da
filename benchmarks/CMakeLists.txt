runebook_require(benchmark)

add_custom_target(runebook_benchmarks DEPENDS runebook_tool)

# Each source file here is one Google Benchmark program, which a suite in suites/ runs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  runebook_program(bench_${name} HEADER_ONLY ${source})
  target_link_libraries(bench_${name} PRIVATE benchmark::benchmark runebook::compose)
  add_dependencies(runebook_benchmarks bench_${name})
endforeach()

find_package(simdutf QUIET)
if(simdutf_FOUND)
  target_link_libraries(bench_ids PRIVATE simdutf::simdutf)
  target_compile_definitions(bench_ids PRIVATE HAVE_SIMDUTF)
endif()

find_package(ICU QUIET COMPONENTS uc)
if(ICU_FOUND)
  target_link_libraries(bench_tokenizer PRIVATE ICU::uc)
  target_compile_definitions(bench_tokenizer PRIVATE HAVE_ICU)
endif()
