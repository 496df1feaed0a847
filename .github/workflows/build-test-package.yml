# ITK's workflow for remote modules. The full tests need Linux; the other systems build the libraries.
name: Build, test, package

on: [push, pull_request]

jobs:
  linux:
    uses: InsightSoftwareConsortium/ITKRemoteModuleBuildTestPackageAction/.github/workflows/build-test-cxx.yml@main
    with:
      os-list: '["ubuntu-22.04"]'
      apt-packages: >-
        ocl-icd-opencl-dev pocl-opencl-icd libeigen3-dev libjpeg-dev libpng-dev zlib1g-dev libcli11-dev
        nlohmann-json3-dev libkainjow-mustache-dev libcsv-dev libpugixml-dev libtomlplusplus-dev libfast-float-dev
        libdcmtk-dev libopenjp2-7-dev libtiff-dev libteem-dev libhdf5-dev libstb-dev libgtest-dev libbenchmark-dev elastix

  macos:
    uses: InsightSoftwareConsortium/ITKRemoteModuleBuildTestPackageAction/.github/workflows/build-test-cxx.yml@main
    with:
      os-list: '["macos-15"]'
      brew-packages: eigen
      cmake-options: |
        BUILD_TESTING:BOOL=OFF
        CLREG_BUILD_TOOL:BOOL=OFF

  windows:
    uses: InsightSoftwareConsortium/ITKRemoteModuleBuildTestPackageAction/.github/workflows/build-test-cxx.yml@main
    with:
      os-list: '["windows-2022"]'
      cmake-options: |
        BUILD_TESTING:BOOL=OFF
        CLREG_BUILD_TOOL:BOOL=OFF
        CMAKE_TOOLCHAIN_FILE:FILEPATH=C:/vcpkg/scripts/buildsystems/vcpkg.cmake
        VCPKG_MANIFEST_DIR:PATH=\${CTEST_SOURCE_DIRECTORY}/.github
