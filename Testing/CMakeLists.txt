if(NOT CLREG_BUILD_TOOL)
  message(FATAL_ERROR "The tests run clreg: turn CLREG_BUILD_TOOL on, or BUILD_TESTING off.")
endif()
if(NOT TARGET GTest::Main)
  find_package(GTest REQUIRED)
endif()
find_package(nlohmann_json REQUIRED)

add_library(CLRegistrationTestSupport INTERFACE)
target_include_directories(CLRegistrationTestSupport INTERFACE Support)
target_link_libraries(CLRegistrationTestSupport INTERFACE CLRegistration CLRegistrationInternals)
foreach(module IN LISTS CLRegistration_PRIVATE_MODULES)
  target_link_libraries(CLRegistrationTestSupport INTERFACE ${${module}_LIBRARIES})
endforeach()

# One program, which also runs by itself wherever clreg lies beside it.
file(GLOB test_sources CONFIGURE_DEPENDS Support/*.cxx */*Test.cxx)
add_executable(CLRegistrationTests ${test_sources})
target_link_libraries(CLRegistrationTests PRIVATE CLRegistrationTestSupport GTest::Main GTest::GTest nlohmann_json::nlohmann_json)
target_compile_options(CLRegistrationTests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>) # Compiles in half the time.
add_dependencies(CLRegistrationTests clreg)

include(GoogleTest)
set(pocl_setting ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0) # Otherwise PoCL compiles again for each launch shape.
gtest_discover_tests(CLRegistrationTests TEST_FILTER -*Regression* NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS unit ${pocl_setting})
gtest_discover_tests(CLRegistrationTests TEST_FILTER *Regression* NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS regression ${pocl_setting})

if(NOT ITK_SOURCE_DIR)
  add_test(NAME Package.InstallsMovesAndBuildsAnOutsideProject
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/Package/check.sh ${PROJECT_BINARY_DIR})
endif()

add_subdirectory(Benchmarks)
