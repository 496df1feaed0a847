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

add_library(CLRegistration ${itk_sources})
add_library(CLRegistration::CLRegistration ALIAS CLRegistration)
target_link_libraries(CLRegistration PUBLIC CLRegistrationCore PRIVATE $<BUILD_INTERFACE:CLRegistrationInternals>)
# The overrides are mostly stock classes, which take half as long again at -O3, and in which GCC sees false overruns.
file(GLOB overrides Plugin/src/itkCLOverride*.cxx)
set_source_files_properties(${overrides} PROPERTIES COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;$<$<CONFIG:Release>:-O2>>")
foreach(scope PUBLIC PRIVATE)
  foreach(module IN LISTS CLRegistration_${scope}_MODULES)
    target_link_libraries(CLRegistration ${scope} ${${module}_LIBRARIES})
  endforeach()
endforeach()

foreach(folder IN LISTS CLRegistration_INCLUDE_DIRS)
  install(DIRECTORY ${folder}/ DESTINATION ${CLRegistration_HEADER_DESTINATION} COMPONENT Development)
endforeach()

if(ITK_SOURCE_DIR)
  itk_module_target(CLRegistrationCore)
  itk_module_target(CLRegistration)
else()
  target_include_directories(CLRegistration SYSTEM PUBLIC "$<BUILD_INTERFACE:${ITK_INCLUDE_DIRS}>")
  set_target_properties(CLRegistrationCore CLRegistration PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})

  include(CMakePackageConfigHelpers)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/CLRegistration)
  configure_file(CLRegistrationConfig.cmake.in CLRegistrationConfig.cmake @ONLY)
  write_basic_package_version_file(CLRegistrationConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS CLRegistrationCore CLRegistration EXPORT CLRegistrationTargets)
  install(EXPORT CLRegistrationTargets NAMESPACE CLRegistration:: DESTINATION ${package_folder})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CLRegistrationConfig.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/CLRegistrationConfigVersion.cmake DESTINATION ${package_folder})
endif()

get_target_property(itk_kind ITKCommon TYPE)
if(UNIX AND BUILD_SHARED_LIBS AND itk_kind STREQUAL SHARED_LIBRARY)
  add_subdirectory(Plugin)
endif()

if(CLREG_BUILD_TOOL)
  find_package(CLI11 2.1 REQUIRED)
  find_package(nlohmann_json 3.9 REQUIRED)
  file(GLOB tool_sources CONFIGURE_DEPENDS Tool/src/*.cxx)
  add_executable(clreg ${tool_sources})
  target_link_libraries(clreg
    PRIVATE CLRegistration CLRegistrationInternals CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
  install(TARGETS clreg)
endif()
