# Writes OUTPUT, a C++ header that holds the program NAME.cl with its includes expanded.

function(expand_includes file result)
  get_property(seen GLOBAL PROPERTY included_${file})
  if(seen)
    set(${result} "" PARENT_SCOPE)
    return()
  endif()
  set_property(GLOBAL PROPERTY included_${file} TRUE)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} text)
  while(text MATCHES "#include \"([A-Za-z.]+)\"")
    set(directive "${CMAKE_MATCH_0}")
    expand_includes(${CMAKE_MATCH_1} included)
    string(REPLACE "${directive}" "${included}" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

expand_includes(${NAME}.cl source)

# Bytes, since MSVC limits the length of a string literal.
file(WRITE ${OUTPUT}.cl "${source}")
file(READ ${OUTPUT}.cl digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
file(WRITE ${OUTPUT} "#pragma once
#include \"Kernel.h\"
namespace clreg
{
inline constexpr char ${NAME}Source[] = { ${bytes} 0 };
inline constexpr Program ${NAME}Program{ \"${NAME}\", ${NAME}Source };
}
")
