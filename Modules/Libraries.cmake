# The library that needs ITK, and the plugin over it.
add_library(CLRegistration)
add_library(CLRegistration::CLRegistration ALIAS CLRegistration)
join_parts(CLRegistration TransformITK PluginITK)
target_link_libraries(CLRegistration PUBLIC CLRegistrationCore)
foreach(module IN LISTS CLRegistration_PUBLIC_MODULES)
  target_link_libraries(CLRegistration PUBLIC ${${module}_LIBRARIES})
endforeach()
target_link_libraries(CLRegistration PRIVATE ${ITKIONIFTI_LIBRARIES})
# The overrides are mostly stock classes, which take half as long again at -O3, and in which GCC sees false overruns.
target_compile_options(CLRegistrationPluginITK PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;$<$<CONFIG:Release>:-O2>>")

# The subfolders of include/ are for the other parts alone.
list(TRANSFORM CLRegistration_INCLUDE_DIRS APPEND /*.h OUTPUT_VARIABLE patterns)
file(GLOB headers CONFIGURE_DEPENDS ${patterns})
install(FILES ${headers} DESTINATION ${CLRegistration_HEADER_DESTINATION} COMPONENT Development)

if(ITK_SOURCE_DIR)
  itk_module_target(CLRegistrationCore)
  itk_module_target(CLRegistration)
else()
  target_include_directories(CLRegistration SYSTEM PUBLIC "$<BUILD_INTERFACE:${ITK_INCLUDE_DIRS}>")
  set_target_properties(CLRegistrationCore CLRegistration PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
  include(Package.cmake)
endif()

set(itk_common ITKCommon)
if(TARGET ITK::ITKCommon) # Its name from ITK 6 on.
  set(itk_common ITK::ITKCommon)
endif()
get_target_property(itk_kind ${itk_common} TYPE)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(STATUS "CLRegistration: the plugin is left out, since it works only on Linux.")
elseif(NOT BUILD_SHARED_LIBS OR NOT itk_kind STREQUAL SHARED_LIBRARY)
  message(STATUS "CLRegistration: the plugin is left out, since it needs shared libraries here and in ITK.")
else()
  add_subdirectory(Plugin)
endif()
