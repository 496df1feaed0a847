# The core and its tests, with no ITK, for ports.sh.
cmake_minimum_required(VERSION 3.22)
project(CLRegistrationPort LANGUAGES C CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_STANDARD 17)
add_subdirectory(${GTEST_SOURCE} gtest EXCLUDE_FROM_ALL)

get_filename_component(checkout ../../.. ABSOLUTE)
set(BUILD_SHARED_LIBS ON)
set(CMAKE_UNITY_BUILD ON)
set(CLREG_WITH_ITK OFF)
set(CLREG_BUILD_TOOL OFF)
add_subdirectory(${checkout} CLRegistration)

set(sources Support/Jobs Support/IterativeJobs Compute/ExecutorTest Compute/ParallelTest Intensity/StatisticsTest
  Metric/LocalCorrelationTest Metric/MutualInformationTest Registration/OptimizersTest Resample/WarpTest
  Transform/ChainTest Compatibility/Core/PortTest)
list(TRANSFORM sources REPLACE "(.+)" "${checkout}/Testing/\\1.cxx")
file(GLOB folders ${checkout}/Modules/* ${checkout}/Modules/*/src ${checkout}/Modules/*/include ${checkout}/Kernels/*)
list(FILTER folders EXCLUDE REGEX "\\.[a-z]+$")
add_executable(CoreTests ${sources})
target_include_directories(CoreTests PRIVATE ${folders} ${checkout}/Testing/Support)
target_link_libraries(CoreTests PRIVATE CLRegistrationCore CLRegistrationFlags gtest_main)
target_compile_options(CoreTests PRIVATE -ffp-contract=off $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set_target_properties(CoreTests PROPERTIES UNITY_BUILD_BATCH_SIZE 0 UNITY_BUILD_UNIQUE_ID CLREG_THIS_FILE)
enable_testing()
add_test(NAME Core COMMAND CoreTests --gtest_brief=1 --gtest_filter=${TESTS})
