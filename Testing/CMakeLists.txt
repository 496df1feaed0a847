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

# Optimised as a user's program would be, since the benchmarks time stock ITK through it.
add_library(CLRegistrationTestV4 STATIC Support/V4/itkV4.cxx)
target_include_directories(CLRegistrationTestV4 PUBLIC Support/V4)
target_link_libraries(CLRegistrationTestV4 PUBLIC CLRegistrationTestSupport ${ITKRegistrationMethodsv4_LIBRARIES})
target_compile_options(CLRegistrationTestV4 PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-O2>")

add_executable(CLRegistrationUnchangedProgram Plugin/UnchangedProgram.cxx)
target_include_directories(CLRegistrationUnchangedProgram SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(CLRegistrationUnchangedProgram PRIVATE ${ITKTransform_LIBRARIES} ${ITKCommon_LIBRARIES})

# One program, which also runs by itself wherever clreg lies beside it.
file(GLOB test_sources CONFIGURE_DEPENDS Support/*.cxx */*Test.cxx)
add_executable(CLRegistrationTests ${test_sources})
target_link_libraries(CLRegistrationTests PRIVATE CLRegistrationTestV4 GTest::Main GTest::GTest nlohmann_json::nlohmann_json)
target_compile_options(CLRegistrationTests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>) # Compiles in half the time.
add_dependencies(CLRegistrationTests clreg CLRegistrationUnchangedProgram)
set(plugin "")
if(TARGET CLRegistrationPlugin)
  add_dependencies(CLRegistrationTests CLRegistrationPlugin)
  set(plugin $<TARGET_FILE:CLRegistrationPlugin>)
endif()
set_source_files_properties(Plugin/itkPluginTest.cxx PROPERTIES COMPILE_DEFINITIONS CLREG_BUILT_PLUGIN="${plugin}")

set_directory_properties(PROPERTIES LABELS CLRegistration) # As ITK labels a module's tests.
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
