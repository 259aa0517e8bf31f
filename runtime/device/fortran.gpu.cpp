// The maths that flang's GPU code calls and the GPU back end lacks, on top of NVIDIA's libdevice.
// compiler/passes/fortran_maths.cpp turns LLVM's intrinsics into calls to it.
#include "runtime/device/gpu.h"

namespace ferry::device {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_UNARY(Real, name, target)                                                                      \
  extern "C" Real target(Real);                                                                              \
  FERRY_ENTRY Real name(Real x) { return target(x); }
#define FERRY_BINARY(Real, Second, name, target)                                                             \
  extern "C" Real target(Real, Second);                                                                      \
  FERRY_ENTRY Real name(Real x, Second y) { return target(x, y); }
#define FERRY_INTRINSIC(name)                                                                                \
  FERRY_UNARY(double, __ferry_##name##_f64, __nv_##name)                                                     \
  FERRY_UNARY(float, __ferry_##name##_f32, __nv_##name##f)
#define FERRY_LIBM(name) FERRY_UNARY(double, name, __nv_##name) FERRY_UNARY(float, name##f, __nv_##name##f)

#define FERRY_FOR_REAL(Real, kind, bits, f)                                                                  \
  FERRY_BINARY(Real, Real, __ferry_pow_f##bits, __nv_pow##f)                                                 \
  FERRY_BINARY(Real, Real, __ferry_atan2_f##bits, __nv_atan2##f)                                             \
  FERRY_BINARY(Real, i32, __ferry_ldexp_f##bits##_i32, __nv_ldexp##f)                                        \
  FERRY_BINARY(Real, Real, hypot##f, __nv_hypot##f)                                                          \
  extern "C" Real __nv_fmod##f(Real, Real);                                                                  \
  FERRY_ENTRY Real __ferry_powi_f##bits##_i32(Real x, i32 n) { return power(x, n); }                         \
  FERRY_ENTRY Real _FortranAFPow##kind##k(Real x, i64 n) { return power(x, n); }                             \
  FERRY_ENTRY i32 __ferry_lround_i32_f##bits(Real x) { return static_cast<i32>(__builtin_round##f(x)); }     \
  FERRY_ENTRY i64 __ferry_lround_i64_f##bits(Real x) { return static_cast<i64>(__builtin_round##f(x)); }     \
  FERRY_ENTRY Real _FortranAModReal##kind(Real x, Real y, const char *, i32) { return __nv_fmod##f(x, y); }  \
  FERRY_ENTRY Real _FortranAModuloReal##kind(Real x, Real y, const char *, i32) {                            \
    const Real rest = __nv_fmod##f(x, y);                                                                    \
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class Real> FERRY_INLINE Real power(Real base, i64 exponent) {
  Real result = 1;
  for (u64 left = exponent < 0 ? -static_cast<u64>(exponent) : exponent; left != 0; left /= 2, base *= base)
    if (left % 2 != 0) result *= base;
  return exponent < 0 ? 1 / result : result;
}

// clang-format off
FERRY_FOR_REAL(double, 8, 64, ) FERRY_FOR_REAL(float, 4, 32, f)
FERRY_INTRINSIC(sin) FERRY_INTRINSIC(cos) FERRY_INTRINSIC(tan)
FERRY_INTRINSIC(asin) FERRY_INTRINSIC(acos) FERRY_INTRINSIC(atan)
FERRY_INTRINSIC(sinh) FERRY_INTRINSIC(cosh) FERRY_INTRINSIC(tanh)
FERRY_INTRINSIC(exp) FERRY_INTRINSIC(exp2) FERRY_INTRINSIC(exp10)
FERRY_INTRINSIC(log) FERRY_INTRINSIC(log2) FERRY_INTRINSIC(log10)
FERRY_LIBM(asinh) FERRY_LIBM(acosh) FERRY_LIBM(atanh) FERRY_LIBM(erf) FERRY_LIBM(erfc)
FERRY_LIBM(tgamma) FERRY_LIBM(lgamma) FERRY_LIBM(j0) FERRY_LIBM(j1) FERRY_LIBM(y0) FERRY_LIBM(y1)
// clang-format on

} // namespace ferry::device
