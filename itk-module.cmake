# ITK honours TEST_DEPENDS only for a folder named test/, so what the tests need, ITK's file formats too, is private.
set(_CLRegistration_test_depends "")
if(ITK_SOURCE_DIR AND BUILD_TESTING AND NOT DISABLE_MODULE_TESTS)
  set(_CLRegistration_test_depends ITKGoogleTest)
endif()

itk_module(CLRegistration
  ENABLE_SHARED
  DEPENDS
    ITKCommon ITKTransform ITKImageFunction ITKImageGrid ITKDisplacementField ITKSmoothing ITKRegistrationCommon
    ITKMetricsv4 ITKOptimizersv4 ITKSpatialObjects ITKStatistics ITKImageIntensity ITKMathematicalMorphology
    ITKRegistrationMethodsv4 ITKPDEDeformableRegistration ITKBiasCorrection ITKMesh
  PRIVATE_DEPENDS
    ITKIOImageBase ITKIOBMP ITKIOGDCM ITKIOJPEG ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG ITKIOTIFF ITKIOVTK
    ITKIOTransformBase ITKIOTransformHDF5 ITKIOTransformInsightLegacy ITKIOTransformMatlab
    ${_CLRegistration_test_depends}
  EXCLUDE_FROM_DEFAULT
  DESCRIPTION "Image registration and resampling on any GPU through OpenCL, with a vectorised CPU fallback.")
