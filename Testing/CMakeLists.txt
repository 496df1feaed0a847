if(NOT CLREG_BUILD_TOOL)
  message(FATAL_ERROR "The tests run clreg: turn CLREG_BUILD_TOOL on, or BUILD_TESTING off.")
endif()
if(TARGET GTest::Main AND NOT TARGET GTest::gtest_main) # Their names in the tree of ITK 5.
  add_library(GTest::gtest ALIAS gtest)
  add_library(GTest::gtest_main ALIAS gtest_main)
elseif(NOT TARGET GTest::gtest_main)
  find_package(GTest REQUIRED)
endif()

# Tests see inside every part.
add_library(CLRegistrationInternals INTERFACE)
foreach(part IN LISTS CLRegistration_CORE_PARTS ITEMS Deflate IO Workflow)
  set(folder ${PROJECT_SOURCE_DIR}/Modules/${part})
  target_include_directories(CLRegistrationInternals
    INTERFACE ${folder} ${folder}/src ${folder}/include ${PROJECT_SOURCE_DIR}/Kernels/${part})
endforeach()
target_include_directories(CLRegistrationInternals INTERFACE Support)
target_link_libraries(CLRegistrationInternals INTERFACE CLRegistrationFlags)

add_library(CLRegistrationTestedFiles STATIC)
target_link_libraries(CLRegistrationTestedFiles
  PUBLIC CLRegistrationWorkflow CLRegistrationIO CLRegistration)

add_library(CLRegistrationTestSupport INTERFACE)
target_link_libraries(CLRegistrationTestSupport INTERFACE CLRegistration CLRegistrationInternals CLRegistrationTestedFiles)
foreach(module IN LISTS CLRegistration_PRIVATE_MODULES)
  target_link_libraries(CLRegistrationTestSupport INTERFACE ${${module}_LIBRARIES})
endforeach()

# Optimised as a user's program would be, since the benchmarks time stock ITK through it.
add_library(CLRegistrationTestV4 STATIC Support/V4/itkV4.cxx)
target_include_directories(CLRegistrationTestV4 PUBLIC Support/V4)
target_link_libraries(CLRegistrationTestV4 PUBLIC CLRegistrationTestSupport)
target_compile_options(CLRegistrationTestV4 PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-O2>")

add_executable(CLRegistrationUnchangedProgram Plugin/UnchangedProgram.cxx)
target_include_directories(CLRegistrationUnchangedProgram SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(CLRegistrationUnchangedProgram PRIVATE ${ITKTransform_LIBRARIES} ${ITKCommon_LIBRARIES})

# One program, which also runs by itself wherever clreg lies beside it.
file(GLOB test_sources CONFIGURE_DEPENDS Support/*.cxx */*Test.cxx)
add_executable(CLRegistrationTests ${test_sources})
# In a unity build, tests of ITK's classes share its headers and templates, which take most of their time to compile.
set_target_properties(CLRegistrationTests PROPERTIES UNITY_BUILD_MODE GROUP UNITY_BUILD_UNIQUE_ID CLREG_THIS_FILE)
file(GLOB plain_tests */*Test.cxx)
file(GLOB filter_tests [CDGI]*/itk*Test.cxx)
file(GLOB other_itk_tests [!CDGI]*/itk*Test.cxx)
file(GLOB dense_tests Dense/itk*Test.cxx Intensity/itkBiasFieldTest.cxx)
foreach(group plain_tests filter_tests other_itk_tests dense_tests)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_link_libraries(CLRegistrationTests PRIVATE CLRegistrationTestV4 GTest::gtest_main GTest::gtest
  OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_options(CLRegistrationTests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>) # Compiles in half the time.
add_dependencies(CLRegistrationTests clreg CLRegistrationUnchangedProgram)
set(plugin "")
if(TARGET CLRegistrationPlugin)
  add_dependencies(CLRegistrationTests CLRegistrationPlugin)
  set(plugin $<TARGET_FILE:CLRegistrationPlugin>)
endif()
set(crasher "")
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(CLRegistrationCrashOnOpen MODULE Support/Crash/CrashOnOpen.cxx)
  target_link_libraries(CLRegistrationCrashOnOpen PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(CLRegistrationTests CLRegistrationCrashOnOpen)
  set(crasher $<TARGET_FILE:CLRegistrationCrashOnOpen>)
endif()
set(facts "#define CLREG_BUILT_PLUGIN \"${plugin}\"\n#define CLREG_BUILT_CRASHER \"${crasher}\"\n")

# Some tests must reach everything of a kind, so they are told the names that the pattern's second group finds.
function(tell_names definition files pattern)
  file(GLOB files ${PROJECT_SOURCE_DIR}/${files})
  set(names "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(REGEX MATCHALL "${pattern}" found "${text}")
    list(TRANSFORM found REPLACE "${pattern}" "\\2")
    list(APPEND names ${found})
  endforeach()
  list(REMOVE_DUPLICATES names)
  list(JOIN names " " names)
  set(facts "${facts}#define ${definition} \"${names}\"\n" PARENT_SCOPE)
endfunction()
tell_names(CLREG_CALLED_FUNCTIONS Modules/Compute/src/* "([^A-Za-z])(cl[A-Z][A-Za-z]+)[(),>]")
tell_names(CLREG_KERNEL_NAMES Kernels/*/*.cl "(__kernel void\n|\nPASS_KERNEL.)([A-Za-z]+)")
file(GENERATE OUTPUT Facts$<CONFIG>/BuildFacts.h CONTENT "${facts}")
target_include_directories(CLRegistrationTests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Facts$<CONFIG>)

# Checks/threads.sh builds this, since ThreadSanitizer needs a whole program.
add_executable(CLRegistrationThreadTests EXCLUDE_FROM_ALL Guarantees/ThreadsTest.cxx Support/Jobs.cxx
  Support/IterativeJobs.cxx Support/Layer.cxx)
target_link_libraries(CLRegistrationThreadTests
  PRIVATE CLRegistrationCore CLRegistrationInternals GTest::gtest_main GTest::gtest OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(CLRegistrationThreadTests PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

# Fuzzers/run.sh builds these. They are listed for clang-tidy.
file(GLOB fuzzers Fuzzers/*.cxx)
add_library(CLRegistrationFuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(CLRegistrationFuzzers PRIVATE CLRegistrationInternals)
set_target_properties(CLRegistrationFuzzers PROPERTIES UNITY_BUILD OFF)

set_directory_properties(PROPERTIES LABELS CLRegistration) # As ITK labels a module's tests.
include(GoogleTest)
set(pocl_setting ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0) # Otherwise PoCL compiles again for each launch shape.
gtest_discover_tests(CLRegistrationTests TEST_FILTER -*Regression* NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS unit ${pocl_setting})
gtest_discover_tests(CLRegistrationTests TEST_FILTER *Regression* NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
  PROPERTIES LABELS regression ${pocl_setting})

if(CLREG_BUILD_PYTHON)
  add_test(NAME Python.Package COMMAND ${Python_EXECUTABLE} -B -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Python.Package PROPERTIES COST 1000 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CLREG_TEST_COMMAND=$<TARGET_FILE:clreg>;POCL_WORK_GROUP_SPECIALIZATION=0")
endif()

if(NOT ITK_SOURCE_DIR)
  add_test(NAME Package.InstallsMovesAndBuildsAnOutsideProject
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/Package/check.sh ${PROJECT_BINARY_DIR})
endif()

add_subdirectory(Benchmarks)
