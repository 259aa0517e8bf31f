// From version 2.41, the C library declares a complex type of 128-bit floats that clang 19 refuses for the
// GPU. GPU code cannot use that type, so there it gets the mode of a complex double.
#if defined(__NVPTX__) && __clang_major__ < 20
#define __TC__ __DC__ // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
#include_next <bits/floatn.h>
#undef __TC__
#else
#include_next <bits/floatn.h>
#endif
