# Writes OUTPUT, a C++ header that holds the file INPUT. A kernel's includes are expanded.

function(expand_includes file result)
  get_property(seen GLOBAL PROPERTY included_${file})
  if(seen)
    set(${result} "" PARENT_SCOPE)
    return()
  endif()
  set_property(GLOBAL PROPERTY included_${file} TRUE)
  file(READ ${file} text)
  while(text MATCHES "#include \"([A-Za-z.]+)\"")
    set(directive "${CMAKE_MATCH_0}")
    file(GLOB header ${CMAKE_CURRENT_LIST_DIR}/*/${CMAKE_MATCH_1})
    expand_includes(${header} included)
    string(REPLACE "${directive}" "${included}" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

get_filename_component(name ${INPUT} NAME_WE)
expand_includes(${INPUT} source)
if(INPUT MATCHES "\\.cl$")
  set(program "inline constexpr Program ${name}Program{ \"${name}\", ${name}Source };")
endif()

# Bytes, since MSVC limits the length of a string literal.
file(WRITE ${OUTPUT}.txt "${source}")
file(READ ${OUTPUT}.txt digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
file(WRITE ${OUTPUT}.txt "#pragma once
#include \"Compute/Kernel.h\"
namespace clreg
{
inline constexpr char ${name}Source[] = { ${bytes} 0 };
${program}
}
")
configure_file(${OUTPUT}.txt ${OUTPUT} COPYONLY) # Leaves an unchanged header alone, so that nothing is compiled again.
