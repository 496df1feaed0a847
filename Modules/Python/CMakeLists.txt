find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS src/*.cxx)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NB_DOMAIN clreg ${binding_sources})
target_link_libraries(_core PRIVATE CLRegistrationWorkflow CLRegistrationIO CLRegistrationCore)

# <build>/python is the whole package, for PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/clreg)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH ${CLRegistration_ORIGIN})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/clreg clreg/*.py clreg/py.typed)
foreach(module IN LISTS modules)
  configure_file(clreg/${module} ${package}/${module} COPYONLY)
endforeach()
nanobind_add_stub(_core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS _core)

if(SKBUILD)
  target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  install(TARGETS _core LIBRARY DESTINATION clreg)
  install(FILES ${package}/_core.pyi DESTINATION clreg)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # With its own loader, the package runs where there is no OpenCL, and finds any driver that there is.
    set(CLREG_LOADER_LICENSE /usr/share/doc/ocl-icd-libopencl1/copyright CACHE FILEPATH "The OpenCL loader's licence.")
    set(CLREG_CSV_LICENSE /usr/share/doc/libcsv3/copyright CACHE FILEPATH "libcsv's licence.")
    set(CLREG_XML_LICENSE /usr/share/doc/libpugixml1v5/copyright CACHE FILEPATH "pugixml's licence.")
    foreach(carried "libOpenCL;1;${OpenCL_LIBRARY};${CLREG_LOADER_LICENSE}" "libcsv;3;${CLREG_csv_LIBRARY};${CLREG_CSV_LICENSE}"
        "libpugixml;1;${CLREG_pugixml_LIBRARY};${CLREG_XML_LICENSE}")
      list(POP_FRONT carried name version library license)
      file(REAL_PATH ${library} library)
      install(FILES ${library} DESTINATION clreg RENAME ${name}.so.${version})
      install(FILES ${license} DESTINATION clreg RENAME ${name}.license OPTIONAL)
    endforeach()
  endif()
endif()
