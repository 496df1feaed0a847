# ITK 5.2 would have CastXML read the headers as C++11. Its Clang lacks the sized delete that GCC says it has.
foreach(kind EXTENSION STANDARD)
  set(CMAKE_CXX11_${kind}_COMPILE_OPTION ${CMAKE_CXX17_${kind}_COMPILE_OPTION})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    string(APPEND CMAKE_CXX11_${kind}_COMPILE_OPTION " -fno-sized-deallocation")
  endif()
endforeach()

itk_wrap_module(CLRegistration)
itk_auto_load_submodules()
itk_end_wrap_module()
