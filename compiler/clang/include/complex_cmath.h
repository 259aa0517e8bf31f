// Clang 19's header of this name declares `conj` again, without the `constexpr` that it has from C++20 on.
// The C++ library's own `conj` works on a GPU, so clang's is renamed.
#pragma push_macro("conj")
#define conj __ferry_unused_conj
#include_next <complex_cmath.h>
#pragma pop_macro("conj")
