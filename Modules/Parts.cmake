# What every part is compiled with.
add_library(CLRegistrationFlags INTERFACE)
target_include_directories(CLRegistrationFlags INTERFACE ${PROJECT_SOURCE_DIR}/Kernels/Common)
target_compile_definitions(CLRegistrationFlags INTERFACE CL_TARGET_OPENCL_VERSION=120
  $<$<PLATFORM_ID:Darwin>:CL_SILENCE_DEPRECATION> $<$<PLATFORM_ID:Windows>:NOMINMAX=1>)
target_compile_features(CLRegistrationFlags INTERFACE cxx_std_17)

# ITK carries another version of Eigen; in a namespace of its own, ours cannot be confused with it by the linker.
add_library(CLRegistrationNumerics INTERFACE)
find_path(CLREG_EIGEN_INCLUDE_DIR signature_of_eigen3_matrix_library PATH_SUFFIXES eigen3 REQUIRED)
target_include_directories(CLRegistrationNumerics SYSTEM INTERFACE ${CLREG_EIGEN_INCLUDE_DIR})
target_compile_definitions(CLRegistrationNumerics INTERFACE Eigen=clregEigen)
target_link_libraries(CLRegistrationNumerics INTERFACE OpenCL::OpenCL Threads::Threads)
# No contraction keeps results the same on every CPU. The next three let comparisons, square roots and
# marked loops be vectorised, and need no OpenMP library.
# The loops need -O3 also where a project that fetches this one chose no kind of build.
set(numerics -ffp-contract=off -fno-trapping-math -fno-math-errno -fopenmp-simd $<$<OR:$<CONFIG:>,$<CONFIG:Release>>:-O3>)
target_compile_options(CLRegistrationNumerics INTERFACE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:${numerics}>")

# Makes a header of each file, for the target alone.
function(embed target suffix)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/Embedded/${target})
  file(GLOB kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/Kernels/*/*.h)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME_WE)
    add_custom_command(OUTPUT ${folder}/${name}${suffix}.h
      COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${folder}/${name}${suffix}.h
        -P ${PROJECT_SOURCE_DIR}/Kernels/Embed.cmake
      DEPENDS ${file} ${kernel_headers} VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}${suffix}.h)
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# The target CLRegistration<part>. It sees its own folders, and the include/ and the kernels of the parts that it uses.
# Sources in its ITK/ folder make the target CLRegistration<part>ITK.
function(add_part part)
  set(target CLRegistration${part})
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${part})
  set(kernels ${PROJECT_SOURCE_DIR}/Kernels/${part})
  list(TRANSFORM ARGN PREPEND CLRegistration OUTPUT_VARIABLE used)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*/*.cxx)
  file(GLOB itk_sources CONFIGURE_DEPENDS ${folder}/ITK/*.cxx)
  list(REMOVE_ITEM sources ${itk_sources} "")

  if(sources)
    add_library(${target} OBJECT ${sources})
    target_include_directories(${target} PUBLIC ${folder}/include ${kernels} PRIVATE ${folder} ${folder}/src)
    target_link_libraries(${target} PUBLIC CLRegistrationFlags ${used} PRIVATE CLRegistrationNumerics)
    file(GLOB programs CONFIGURE_DEPENDS ${kernels}/*.cl)
    embed(${target} Program ${programs})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
    list(APPEND used ${target})
  endif()
  if(itk_sources AND CLREG_WITH_ITK)
    add_library(${target}ITK OBJECT ${itk_sources})
    target_include_directories(${target}ITK PRIVATE ${folder}/include ${folder})
    target_include_directories(${target}ITK SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
    target_link_libraries(${target}ITK PRIVATE ${used})
    foreach(module IN LISTS CLRegistration_PUBLIC_MODULES CLRegistration_PRIVATE_MODULES)
      target_link_libraries(${target}ITK PRIVATE ${${module}_LIBRARIES})
    endforeach()
  endif()
endfunction()

# A library of the parts' code.
function(join_parts library)
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:CLRegistration\\1>" OUTPUT_VARIABLE objects)
  target_sources(${library} PRIVATE ${objects})
endfunction()
