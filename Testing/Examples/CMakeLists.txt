# Compares each example's image with stock ITK's.
set(templates /usr/share/mricron/templates)
if(NOT EXISTS ${templates})
  return()
endif()
find_package(ITK REQUIRED COMPONENTS ITKImageGrid ITKSmoothing ITKIONIFTI ITKIOTransformHDF5)
include(${ITK_USE_FILE})
add_executable(StockExample StockExample.cxx)
target_compile_features(StockExample PRIVATE cxx_std_17)
target_link_libraries(StockExample PRIVATE ${ITK_LIBRARIES})

foreach(case "RotateImage;ch2bet;rotated.nii;10" "StayOnTheDevice;ch2bet;chained.nii" "UseFactories;ch2bet;smoothed.nii"
    "RegisterImages;inia19-t1-brain;warped.nii;transform.h5")
  list(POP_FRONT case example input)
  add_test(NAME Examples.${example}.EqualsStockITK WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/Examples
    COMMAND StockExample ${example} ${templates}/${input}.nii.gz ${case})
  set_tests_properties(Examples.${example}.EqualsStockITK PROPERTIES FIXTURES_REQUIRED ${example} LABELS regression)
endforeach()
