# Works as a project of its own, against an installed CLRegistration.
cmake_minimum_required(VERSION 3.22)
project(CLRegistrationExamples LANGUAGES C CXX)

if(NOT TARGET CLRegistration::CLRegistration)
  find_package(CLRegistration REQUIRED)
endif()
find_package(ITK REQUIRED COMPONENTS ITKRegistrationMethodsv4 ITKIONIFTI ITKIOMeta ITKIOPNG ITKIOTransformHDF5)
include(${ITK_USE_FILE}) # Registers those formats.

foreach(example RegisterGroups RegisterImages RegisterWithV4 RotateImage StayOnTheDevice TrackCells UseFactories)
  add_executable(${example} ${example}.cxx)
  target_link_libraries(${example} PRIVATE CLRegistration::CLRegistration ${ITK_LIBRARIES})
endforeach()

enable_testing()
set(templates /usr/share/mricron/templates) # Debian's mricron-data.
add_test(NAME Examples.RegisterImages
  COMMAND RegisterImages ${templates}/ch2bet.nii.gz ${templates}/inia19-t1-brain.nii.gz warped.nii transform.h5)
add_test(NAME Examples.RotateImage COMMAND RotateImage ${templates}/ch2bet.nii.gz 10 rotated.nii)
add_test(NAME Examples.RegisterWithV4 COMMAND RegisterWithV4 ${templates}/ch2bet.nii.gz ${templates}/ch2.nii.gz v4.h5)
add_test(NAME Examples.StayOnTheDevice COMMAND StayOnTheDevice ${templates}/ch2bet.nii.gz chained.nii)
add_test(NAME Examples.UseFactories COMMAND UseFactories ${templates}/ch2bet.nii.gz smoothed.nii)
set_tests_properties(Examples.RegisterWithV4 PROPERTIES PASS_REGULAR_EXPRESSION "Registered on (cpu|opencl)")
set_tests_properties(Examples.UseFactories PROPERTIES PASS_REGULAR_EXPRESSION "Smoothed by CL")
foreach(example RegisterImages RotateImage StayOnTheDevice UseFactories) # The main build compares their images.
  set_tests_properties(Examples.${example} PROPERTIES FIXTURES_SETUP ${example})
endforeach()
if(NOT EXISTS ${templates})
  get_directory_property(tests TESTS)
  set_tests_properties(${tests} PROPERTIES DISABLED TRUE)
endif()
add_test(NAME Examples.RegisterGroups COMMAND RegisterGroups)
add_test(NAME Examples.TrackCells COMMAND TrackCells)
