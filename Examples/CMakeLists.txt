# Works as a project of its own, against an installed CLRegistration.
cmake_minimum_required(VERSION 3.22)
project(CLRegistrationExamples LANGUAGES C CXX)

if(NOT TARGET CLRegistration::CLRegistration)
  find_package(CLRegistration REQUIRED)
endif()
find_package(ITK REQUIRED COMPONENTS ITKIONIFTI ITKIOMeta ITKIOPNG ITKIOTransformHDF5)
include(${ITK_USE_FILE}) # Registers those formats.

foreach(example RegisterImages RotateImage)
  add_executable(${example} ${example}.cxx)
  target_link_libraries(${example} PRIVATE CLRegistration::CLRegistration ${ITK_LIBRARIES})
endforeach()

enable_testing()
set(templates /usr/share/mricron/templates) # Debian's mricron-data.
add_test(NAME Examples.RegisterImages
  COMMAND RegisterImages ${templates}/ch2bet.nii.gz ${templates}/inia19-t1-brain.nii.gz warped.nii transform.h5)
add_test(NAME Examples.RotateImage COMMAND RotateImage ${templates}/ch2bet.nii.gz 10 rotated.nii)
if(NOT EXISTS ${templates})
  set_tests_properties(Examples.RegisterImages Examples.RotateImage PROPERTIES DISABLED TRUE)
endif()
