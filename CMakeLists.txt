cmake_minimum_required(VERSION 3.22...3.25)
project(CLRegistration VERSION 0.2.0
  DESCRIPTION "Medical image registration on any GPU through OpenCL, or on the CPU"
  LANGUAGES C CXX) # ITK's package looks for HDF5, which needs C.

set(CLRegistration_CORE_PARTS Compute Transform Resample Intensity Detection Metric Dense Structures Registration Group)
set(CLRegistration_LIBRARIES CLRegistration)
set(CLRegistration_INCLUDE_DIRS ${CLRegistration_CORE_PARTS} Plugin)
list(TRANSFORM CLRegistration_INCLUDE_DIRS REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/Modules/\\1/include")

if(SKBUILD) # A wheel holds the core alone.
  set(CLREG_WITH_ITK OFF)
  set(CLREG_BUILD_TOOL OFF)
  set(CLREG_BUILD_PYTHON ON)
endif()
option(CLREG_WITH_ITK "Build the ITK classes. Without them there is only the core, for a project that fetches this one." ON)
option(CLREG_BUILD_TOOL "Build the clreg command, which needs more libraries; see docs/install.md." ON)
option(CLREG_BUILD_PYTHON "Build the Python package in <build>/python, which needs nanobind too." OFF)
option(CLREG_WARNINGS_AS_ERRORS "Fail on compiler warnings." $ENV{CLREG_WARNINGS_AS_ERRORS})

set(OpenCL_FIND_REQUIRED TRUE)
include(${CMAKE_ROOT}/Modules/FindOpenCL.cmake) # ITK's tree has its own, which makes no target.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
set(CLRegistration_ORIGIN $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
set(CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS ON)

if(ITK_SOURCE_DIR)
  set(CLRegistration_EXPORT_CODE_BUILD "set(FPHSA_NAME_MISMATCHED ON)
include(\${CMAKE_ROOT}/Modules/FindOpenCL.cmake)
unset(FPHSA_NAME_MISMATCHED)
find_package(Threads)
find_package(ZLIB)")
  set(CLRegistration_EXPORT_CODE_INSTALL "${CLRegistration_EXPORT_CODE_BUILD}")
  itk_module_impl()
  set(CLRegistration_HEADER_DESTINATION ${ITK_INSTALL_INCLUDE_DIR})
  set(CLRegistration_LIBRARY_DESTINATION ${ITK_INSTALL_LIBRARY_DIR})
  set(CLRegistration_PUBLIC_MODULES ${ITK_MODULE_CLRegistration_PUBLIC_DEPENDS})
  set(CLRegistration_PRIVATE_MODULES ${ITK_MODULE_CLRegistration_PRIVATE_DEPENDS})
elseif(CLREG_WITH_ITK)
  # An installed ITK lacks the scripts for external modules, so only the dependency lists are read.
  macro(itk_module)
    cmake_parse_arguments(declared "ENABLE_SHARED;EXCLUDE_FROM_DEFAULT" DESCRIPTION "DEPENDS;PRIVATE_DEPENDS" ${ARGN})
    set(CLRegistration_PUBLIC_MODULES ${declared_DEPENDS})
    set(CLRegistration_PRIVATE_MODULES ${declared_PRIVATE_DEPENDS})
  endmacro()
  include(itk-module.cmake)
  find_package(ITK 5.2 REQUIRED COMPONENTS ${CLRegistration_PUBLIC_MODULES} ${CLRegistration_PRIVATE_MODULES})
  if(ITK_VERSION_MAJOR LESS 6)
    # As a target it would have every user link FFTW, which demons do not need and Debian's ITK does not install.
    set(ITKPDEDeformableRegistration_LIBRARIES $<TARGET_LINKER_FILE:ITKPDEDeformableRegistration>)
  else() # Only a module's interface target has its dependencies and headers.
    foreach(module IN LISTS CLRegistration_PUBLIC_MODULES CLRegistration_PRIVATE_MODULES)
      set(${module}_LIBRARIES ITK::${module}Module)
    endforeach()
  endif()

  include(GNUInstallDirs)
  set(CLRegistration_HEADER_DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/CLRegistration)
  set(CLRegistration_LIBRARY_DESTINATION ${CMAKE_INSTALL_LIBDIR})
  if(PROJECT_IS_TOP_LEVEL) # A project that fetches this one keeps its own settings, and gets no tests.
    option(BUILD_SHARED_LIBS "Build shared libraries." ON)
    option(BUILD_TESTING "Build the tests, examples and benchmarks." ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
      set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build." FORCE)
    endif()
  else()
    set(BUILD_TESTING OFF)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(CMAKE_INSTALL_RPATH ${CLRegistration_ORIGIN} ${CLRegistration_ORIGIN}/${bin_to_lib})
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # For an ITK outside the system's folders.
  enable_testing()
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra $<$<BOOL:${CLREG_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
# Each part compiles as one file, which is much quicker from scratch. .ci/alone.py checks that no file relies on that.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
# In a unity build GCC takes each source for a header, and warns of the anonymous namespaces in it.
add_compile_options($<$<AND:$<BOOL:${CMAKE_UNITY_BUILD}>,$<CXX_COMPILER_ID:GNU>>:-Wno-subobject-linkage>)

add_compile_options("$<$<CXX_COMPILER_ID:MSVC>:/bigobj;/utf-8;/wd4068>") # 4068 is for `omp simd`.

add_subdirectory(Modules)
if(BUILD_TESTING AND CLREG_WITH_ITK AND NOT DISABLE_MODULE_TESTS)
  add_subdirectory(Testing Tests) # CTest owns <build>/Testing.
  if(NOT ITK_SOURCE_DIR)
    add_compile_options($<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>) # As tests, they need only compile soon.
    add_subdirectory(Examples)
    add_subdirectory(Testing/Examples ExampleTests)
  endif()
endif()
