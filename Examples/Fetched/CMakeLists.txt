# Builds CLRegistration along with a program. Set CLREG_URL to its git repository.
cmake_minimum_required(VERSION 3.22)
project(Fetched LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(CLRegistration GIT_REPOSITORY ${CLREG_URL} GIT_TAG main)
set(CLREG_BUILD_TOOL OFF CACHE BOOL "Only the library is needed.")
FetchContent_MakeAvailable(CLRegistration)

find_package(ITK REQUIRED COMPONENTS ITKIONIFTI ITKIOMeta ITKIOTransformHDF5)
include(${ITK_USE_FILE}) # Registers those formats.
add_executable(program ../RegisterImages.cxx)
target_link_libraries(program PRIVATE CLRegistration::CLRegistration ${ITK_LIBRARIES})
