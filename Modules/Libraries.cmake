# The library that needs ITK, and the plugin over it.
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
  include(Package.cmake)
endif()

get_target_property(itk_kind ITKCommon TYPE)
if(UNIX AND BUILD_SHARED_LIBS AND itk_kind STREQUAL SHARED_LIBRARY)
  add_subdirectory(Plugin)
endif()
