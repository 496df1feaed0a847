# Link or copy this file into ITK's Modules/Remote, then configure ITK with -DModule_CLRegistration=ON.
# A link fetches the checkout that it points into; a copy needs Module_CLRegistration_GIT_REPOSITORY.
get_filename_component(_CLRegistration_checkout "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(_CLRegistration_checkout "${_CLRegistration_checkout}" DIRECTORY)
set(Module_CLRegistration_GIT_REPOSITORY "${_CLRegistration_checkout}" CACHE STRING "Where to fetch CLRegistration from.")

itk_fetch_module(CLRegistration
  "Image registration and resampling on any GPU through OpenCL, with a vectorised CPU fallback."
  MODULE_COMPLIANCE_LEVEL 2
  GIT_REPOSITORY ${Module_CLRegistration_GIT_REPOSITORY}
  GIT_TAG main)
