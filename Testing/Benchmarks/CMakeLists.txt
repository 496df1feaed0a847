find_package(benchmark REQUIRED)
file(GLOB benchmark_sources CONFIGURE_DEPENDS *.cxx)
add_executable(CLRegistrationBenchmarks ${benchmark_sources})
target_link_libraries(CLRegistrationBenchmarks PRIVATE CLRegistrationTestV4 benchmark::benchmark)

add_test(NAME Benchmarks.Run COMMAND CLRegistrationBenchmarks "--benchmark_filter=/cpu/.*/64/")

add_executable(CLRegistrationSuite Suite/Main.cxx ../Support/RealPairs.cxx)
target_link_libraries(CLRegistrationSuite PRIVATE CLRegistrationTestSupport)
target_compile_options(CLRegistrationSuite PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>)
