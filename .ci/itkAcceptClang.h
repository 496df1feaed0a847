#ifndef itkAcceptClang_h
#define itkAcceptClang_h

// ITK 5.2 refuses every compiler but the one that built it, so clang-tidy poses as GCC while that check runs.
// NOLINTBEGIN
#pragma push_macro("__clang__")
#pragma push_macro("__GNUC__")
#undef __clang__
#undef __GNUC__
#define __GNUC__ 12
#if __has_include(<itk_compiler_detection.h>)
#  include <itk_compiler_detection.h>
#endif
#pragma pop_macro("__GNUC__")
#pragma pop_macro("__clang__")
// NOLINTEND

#endif
