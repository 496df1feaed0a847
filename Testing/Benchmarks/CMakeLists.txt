find_package(benchmark REQUIRED)
file(GLOB benchmark_sources CONFIGURE_DEPENDS *.cxx)
add_executable(CLRegistrationBenchmarks ${benchmark_sources})
target_link_libraries(CLRegistrationBenchmarks PRIVATE CLRegistrationTestV4 benchmark::benchmark)

add_test(NAME Benchmarks.Run COMMAND CLRegistrationBenchmarks "--benchmark_filter=/cpu/.*/64/")
