# ITK's own tests of the deformable drop-ins' stock classes, unchanged, with the factories registered. See itk-tests.sh.
cmake_minimum_required(VERSION 3.22)
project(ITKTests C CXX)
find_package(CLRegistration REQUIRED)
enable_testing()

set(tests
  itkSyNImageRegistrationTest itkANTSNeighborhoodCorrelationImageToImageMetricv4Test
  itkANTSNeighborhoodCorrelationImageToImageRegistrationTest itkDemonsRegistrationFilterTest
  itkDiffeomorphicDemonsRegistrationFilterTest itkDiffeomorphicDemonsRegistrationFilterTest2
  itkFastSymmetricForcesDemonsRegistrationFilterTest itkMultiResolutionPDEDeformableRegistrationTest
  itkN4BiasFieldCorrectionImageFilterTest itkComposeDisplacementFieldsImageFilterTest
  itkInvertDisplacementFieldImageFilterTest itkWarpImageFilterTest itkWarpImageFilterTest2)
list(TRANSFORM tests APPEND .cxx)
list(TRANSFORM tests PREPEND ${ITK_SOURCE}/Modules/*/*/test/ OUTPUT_VARIABLE patterns)
file(GLOB sources ${patterns})
set(CMAKE_TESTDRIVER_BEFORE_TESTMAIN "RegisterDropIns();\n#include \"itkTestDriverBeforeTest.inc\"")
set(CMAKE_TESTDRIVER_AFTER_TESTMAIN "#include \"itkTestDriverAfterTest.inc\"")
create_test_sourcelist(unused Driver.cxx ${tests}
  EXTRA_INCLUDE RegisterDropIns.h FUNCTION ProcessArgumentsAndRegisterRequiredFactories)
add_executable(Driver Driver.cxx ${sources})
target_include_directories(Driver PRIVATE . ../../../Modules/Plugin)
target_link_libraries(Driver PRIVATE CLRegistration::CLRegistration ITKTestKernel ITKIOTransformBase)

# Sets a variable to a copy of a data file, which the source holds under its checksum.
function(data variable path)
  file(STRINGS ${ITK_SOURCE}/${path}.md5 hash)
  get_filename_component(name ${path} NAME)
  file(COPY_FILE ${ITK_SOURCE}/.ExternalData/MD5/${hash} ${PROJECT_BINARY_DIR}/${name})
  set(${variable} ${name} PARENT_SCOPE)
endfunction()
data(r16 Modules/Registration/RegistrationMethodsv4/test/Input/r16slice_rigid.nii.gz)
data(r64 Modules/Registration/RegistrationMethodsv4/test/Input/r64slice.nii.gz)
data(lattice2 Modules/Filtering/BiasCorrection/test/Baseline/N4ControlPoints_2D.nii.gz)
data(lattice3 Modules/Filtering/BiasCorrection/test/Baseline/N4ControlPoints_3D.nii.gz)
data(head Testing/Data/Input/HeadMRVolumeCompressed.mha)
data(circle Testing/Data/Baseline/Algorithms/itkMultiResolutionPDEDeformableRegistrationTestPixelCentered.png)
set(examples ${ITK_SOURCE}/Examples/Data)

# A run passes if ITK's test does, and the drop-in did work on the backend.
function(check class)
  set(script [[set -o pipefail; "$@" 2>&1 | grep -c "clreg: $0 $CLREG_BACKEND"]])
  foreach(backend cpu opencl)
    get_property(count DIRECTORY PROPERTY TESTS)
    list(LENGTH count count)
    add_test(NAME ${class}.${count}.${backend} COMMAND bash -c "${script}" CL${class} $<TARGET_FILE:Driver> ${ARGN})
    set_tests_properties(${class}.${count}.${backend} PROPERTIES ENVIRONMENT "CLREG_LOG=1;CLREG_BACKEND=${backend}")
  endforeach()
endfunction()

# The arguments are those of ITK 5.2.1's CMakeLists.txt files.
check(SyNImageRegistrationMethod itkSyNImageRegistrationTest 2 ${r16} ${r64} syn 10 0.5)
check(ANTSNeighborhoodCorrelationImageToImageMetricv4 itkANTSNeighborhoodCorrelationImageToImageMetricv4Test)
check(ANTSNeighborhoodCorrelationImageToImageMetricv4 itkANTSNeighborhoodCorrelationImageToImageRegistrationTest
  ${examples}/BrainProtonDensitySliceBorder20.png ${examples}/BrainProtonDensitySliceBSplined10.png out.nii.gz 1 1 0.25)
check(DemonsRegistrationFilter itkDemonsRegistrationFilterTest)
check(DemonsRegistrationFilter --compare ${circle} out.png --compareNumberOfPixelsTolerance 20
  itkMultiResolutionPDEDeformableRegistrationTest out.png)
check(FastSymmetricForcesDemonsRegistrationFilter itkFastSymmetricForcesDemonsRegistrationFilterTest)
foreach(settings "0;0;0.001;20.0;200;0.01;0.08;5;10" "1;0;0.01;3.0;400;0.2;0.9;10;70" "2;0;0.001;20.0;200;0.01;0.08;5;10"
    "3;0;0.01;3.0;200;0.2;0.8;5;70" "0;1;0.01;3.0;400;0.2;0.08;5;70" "0;0;0.005;20.0;200;0.01;0.08;5;10")
  check(DiffeomorphicDemonsRegistrationFilter itkDiffeomorphicDemonsRegistrationFilterTest ${settings})
endforeach()
foreach(settings "0;0" "1;0" "2;0" "3;0" "0;1")
  check(DiffeomorphicDemonsRegistrationFilter itkDiffeomorphicDemonsRegistrationFilterTest2
    ${examples}/RatLungSlice1.mha ${examples}/RatLungSlice2.mha out.mha ${settings} 0.001 0.1)
endforeach()
check(N4BiasFieldCorrectionImageFilter --compare ${lattice2} n4.nii.gz
  itkN4BiasFieldCorrectionImageFilterTest 2 ${examples}/BrainT1SliceBorder20.png n4.nii.gz 4 20x20 none 200)
foreach(label "" 1)
  check(N4BiasFieldCorrectionImageFilter --compare ${lattice3} n4.nii.gz
    itkN4BiasFieldCorrectionImageFilterTest 3 ${head} n4.nii.gz 3 10x10x10 none 150 ${label})
endforeach()
check(ComposeDisplacementFieldsImageFilter itkComposeDisplacementFieldsImageFilterTest)
check(InvertDisplacementFieldImageFilter itkInvertDisplacementFieldImageFilterTest)
check(WarpImageFilter itkWarpImageFilterTest)
check(WarpImageFilter itkWarpImageFilterTest2)
