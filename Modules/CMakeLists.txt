# Sources named itk* need ITK and go in CLRegistration. All others go in the core, which links no ITK.
set(core_sources "")
set(itk_sources "")
set(private_folders ${PROJECT_SOURCE_DIR}/Kernels)
foreach(part IN LISTS CLRegistration_PARTS)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/src/*.cxx)
  list(APPEND core_sources ${sources})
  list(APPEND private_folders ${CMAKE_CURRENT_SOURCE_DIR}/${part}/src)
endforeach()
set(itk_sources ${core_sources})
list(FILTER itk_sources INCLUDE REGEX "/itk[^/]*$")
list(REMOVE_ITEM core_sources ${itk_sources})

file(GLOB kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/Kernels/*)
file(GLOB programs ${PROJECT_SOURCE_DIR}/Kernels/*.cl)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/Programs/${name}Program.h)
  add_custom_command(OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${header} -P ${PROJECT_SOURCE_DIR}/Kernels/Embed.cmake
    DEPENDS ${kernel_files} VERBATIM)
  list(APPEND core_sources ${header})
endforeach()

# What the module's own code, tests and benchmarks need in order to use the private headers.
add_library(CLRegistrationInternals INTERFACE)
target_include_directories(CLRegistrationInternals INTERFACE ${private_folders})
target_compile_definitions(CLRegistrationInternals INTERFACE CL_TARGET_OPENCL_VERSION=120)

add_library(CLRegistrationCore ${core_sources})
target_compile_features(CLRegistrationCore PUBLIC cxx_std_17)
target_include_directories(CLRegistrationCore
  PUBLIC "$<BUILD_INTERFACE:${CLRegistration_INCLUDE_DIRS}>" $<INSTALL_INTERFACE:${CLRegistration_HEADER_DESTINATION}>
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Programs)
target_link_libraries(CLRegistrationCore
  PRIVATE $<BUILD_INTERFACE:CLRegistrationInternals> OpenCL::OpenCL OpenMP::OpenMP_CXX)
# ITK carries another version of Eigen; in a namespace of its own, ours cannot be confused with it by the linker.
find_path(CLREG_EIGEN_INCLUDE_DIR signature_of_eigen3_matrix_library PATH_SUFFIXES eigen3 REQUIRED)
target_include_directories(CLRegistrationCore SYSTEM PRIVATE ${CLREG_EIGEN_INCLUDE_DIR})
target_compile_definitions(CLRegistrationCore PRIVATE Eigen=clregEigen)
# No contraction keeps results the same on every CPU. The rest lets comparisons and square roots be vectorised.
target_compile_options(CLRegistrationCore
  PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off;-fno-trapping-math;-fno-math-errno>")
# A project that fetches this one may have chosen no kind of build, which would leave the loops unoptimised.
target_compile_options(CLRegistrationCore PRIVATE $<$<AND:$<CONFIG:>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O3>)

if(NOT SKBUILD)
  include(Libraries.cmake)
endif()

if(CLREG_BUILD_TOOL OR CLREG_BUILD_PYTHON)
  # What the command and Python share.
  find_package(nlohmann_json 3.9 REQUIRED)
  file(GLOB job_sources CONFIGURE_DEPENDS Job/src/*.cxx Cohort/src/*.cxx)
  add_library(CLRegistrationJobs STATIC ${job_sources})
  target_include_directories(CLRegistrationJobs PUBLIC Job/src Cohort/src)
  target_compile_definitions(CLRegistrationJobs PUBLIC CLREG_VERSION="${PROJECT_VERSION}")
  target_link_libraries(CLRegistrationJobs
    PUBLIC CLRegistrationCore CLRegistrationInternals nlohmann_json::nlohmann_json Threads::Threads)
endif()
if(CLREG_BUILD_TOOL)
  add_subdirectory(Tool)
endif()
if(CLREG_BUILD_PYTHON)
  add_subdirectory(Python)
endif()
