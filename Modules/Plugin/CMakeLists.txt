# ITK opens every library in ITK_AUTOLOAD_PATH, so the plugin has a folder to itself.
set(itk_version ${ITK_VERSION_MAJOR}.${ITK_VERSION_MINOR})
set(folder CLRegistration/itk-${itk_version})

add_library(CLRegistrationPlugin MODULE Loader.cxx)
add_dependencies(CLRegistrationPlugin CLRegistration)
target_link_libraries(CLRegistrationPlugin PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(CLRegistrationPlugin PRIVATE
  CLREG_ITK_VERSION="${itk_version}"
  CLREG_ITK_LIBRARY="$<TARGET_SONAME_FILE_NAME:${itk_common}>"
  CLREG_CORE_LIBRARY="$<TARGET_SONAME_FILE_NAME:CLRegistrationCore>"
  CLREG_LIBRARY="$<TARGET_SONAME_FILE_NAME:CLRegistration>")
set_target_properties(CLRegistrationPlugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${folder}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../..")
install(TARGETS CLRegistrationPlugin LIBRARY DESTINATION ${CLRegistration_LIBRARY_DESTINATION}/${folder})
