// <math.h> for float and double, on top of NVIDIA's libdevice. For the usual spellings, clang's headers call
// libdevice directly. This file serves the rest: builtins, function pointers, flang's code, and the functions
// that those headers lack.
#include "runtime/gpu/gpu.h"

namespace ferry::device {
namespace {

template <class Real> FERRY_INLINE Real power(Real base, i64 exponent) {
  Real result = 1;
  for (u64 left = exponent < 0 ? -static_cast<u64>(exponent) : exponent; left != 0; left /= 2, base *= base)
    if (left % 2 != 0)
      result *= base;
  return exponent < 0 ? 1 / result : result;
}

template <class Real> FERRY_INLINE i32 sign_of_gamma(Real x) {
  if (x == 0)
    return __builtin_signbit(x) != 0 ? -1 : 1;
  return x < 0 && __builtin_floor(x) != x && static_cast<i64>(__builtin_floor(x)) % 2 != 0 ? -1 : 1;
}

using u128 = unsigned __int128; // NOLINT(readability-identifier-naming): like the others

/// The bits that are cut off become one sticky bit below the real's precision, so the value is rounded once.
template <class Real> FERRY_INLINE Real real_of_wide(u128 value, bool is_signed) {
  const bool is_negative = is_signed && value >> 127U != 0;
  if (is_negative)
    value = -value;
  const u32 cut = value >> 64U != 0 ? 64 - __builtin_clzl(static_cast<u64>(value >> 64U)) : 0;
  const u64 kept = static_cast<u64>(value >> cut) | (value >> cut << cut != value ? 1 : 0);
  const Real size =
      static_cast<Real>(kept) * static_cast<Real>(__builtin_bit_cast(double, u64{1023 + cut} << 52U));
  return is_negative ? -size : size;
}

} // namespace

FERRY_HOT_ENTRY float __ferry_float_of_wide(u128 value, bool is_signed) {
  return real_of_wide<float>(value, is_signed);
}
FERRY_HOT_ENTRY double __ferry_double_of_wide(u128 value, bool is_signed) {
  return real_of_wide<double>(value, is_signed);
}

FERRY_HOT_ENTRY u128 __ferry_wide_of_double(double value) {
  const double size = __builtin_fabs(value);
  const double high = __builtin_floor(size * 0x1p-64);
  const u128 whole = u128{static_cast<u64>(high)} << 64U | static_cast<u64>(size - high * 0x1p64);
  return value < 0 ? -whole : whole;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_FORWARD(Result, name, parameters, arguments)                                                   \
  extern "C" Result __nv_##name parameters;                                                                  \
  FERRY_ENTRY Result name parameters { return __nv_##name arguments; }
#define FERRY_UNARY(Real, name) FERRY_FORWARD(Real, name, (Real x), (x))
#define FERRY_BINARY(Real, name) FERRY_FORWARD(Real, name, (Real x, Real y), (x, y))
#define FERRY_BOTH(form, name) form(double, name) form(float, name##f)

// clang-format off
FERRY_BOTH(FERRY_UNARY, sin) FERRY_BOTH(FERRY_UNARY, cos) FERRY_BOTH(FERRY_UNARY, tan)
FERRY_BOTH(FERRY_UNARY, asin) FERRY_BOTH(FERRY_UNARY, acos) FERRY_BOTH(FERRY_UNARY, atan)
FERRY_BOTH(FERRY_UNARY, sinh) FERRY_BOTH(FERRY_UNARY, cosh) FERRY_BOTH(FERRY_UNARY, tanh)
FERRY_BOTH(FERRY_UNARY, asinh) FERRY_BOTH(FERRY_UNARY, acosh) FERRY_BOTH(FERRY_UNARY, atanh)
FERRY_BOTH(FERRY_UNARY, exp) FERRY_BOTH(FERRY_UNARY, exp2) FERRY_BOTH(FERRY_UNARY, exp10) FERRY_BOTH(FERRY_UNARY, expm1)
FERRY_BOTH(FERRY_UNARY, log) FERRY_BOTH(FERRY_UNARY, log2) FERRY_BOTH(FERRY_UNARY, log10) FERRY_BOTH(FERRY_UNARY, log1p)
FERRY_BOTH(FERRY_UNARY, logb) FERRY_BOTH(FERRY_UNARY, sqrt) FERRY_BOTH(FERRY_UNARY, cbrt) FERRY_BOTH(FERRY_UNARY, fabs)
FERRY_BOTH(FERRY_UNARY, erf) FERRY_BOTH(FERRY_UNARY, erfc) FERRY_BOTH(FERRY_UNARY, tgamma) FERRY_BOTH(FERRY_UNARY, lgamma)
FERRY_BOTH(FERRY_UNARY, floor) FERRY_BOTH(FERRY_UNARY, ceil) FERRY_BOTH(FERRY_UNARY, trunc) FERRY_BOTH(FERRY_UNARY, round)
FERRY_BOTH(FERRY_UNARY, rint) FERRY_BOTH(FERRY_UNARY, nearbyint)
FERRY_BOTH(FERRY_UNARY, j0) FERRY_BOTH(FERRY_UNARY, j1) FERRY_BOTH(FERRY_UNARY, y0) FERRY_BOTH(FERRY_UNARY, y1)
FERRY_BOTH(FERRY_BINARY, pow) FERRY_BOTH(FERRY_BINARY, atan2) FERRY_BOTH(FERRY_BINARY, hypot) FERRY_BOTH(FERRY_BINARY, fmod)
FERRY_BOTH(FERRY_BINARY, remainder) FERRY_BOTH(FERRY_BINARY, fdim) FERRY_BOTH(FERRY_BINARY, fmax) FERRY_BOTH(FERRY_BINARY, fmin)
FERRY_BOTH(FERRY_BINARY, copysign) FERRY_BOTH(FERRY_BINARY, nextafter)
// CUDA's own, for a program that declares them and has a definition only for the host.
FERRY_BOTH(FERRY_UNARY, rsqrt) FERRY_BOTH(FERRY_UNARY, rcbrt) FERRY_BOTH(FERRY_UNARY, sinpi) FERRY_BOTH(FERRY_UNARY, cospi)
FERRY_BOTH(FERRY_UNARY, erfinv) FERRY_BOTH(FERRY_UNARY, erfcinv) FERRY_BOTH(FERRY_UNARY, erfcx)
FERRY_BOTH(FERRY_UNARY, normcdf) FERRY_BOTH(FERRY_UNARY, normcdfinv)
// clang-format on

#define FERRY_FOR_REAL(Real, f, kind)                                                                        \
  FERRY_FORWARD(Real, fma##f, (Real x, Real y, Real z), (x, y, z))                                           \
  FERRY_FORWARD(Real, ldexp##f, (Real x, i32 n), (x, n))                                                     \
  FERRY_FORWARD(Real, scalbn##f, (Real x, i32 n), (x, n))                                                    \
  FERRY_FORWARD(Real, frexp##f, (Real x, i32 * n), (x, n))                                                   \
  FERRY_FORWARD(Real, modf##f, (Real x, Real * whole), (x, whole))                                           \
  FERRY_FORWARD(Real, remquo##f, (Real x, Real y, i32 * quotient), (x, y, quotient))                         \
  FERRY_FORWARD(void, sincos##f, (Real x, Real * sine, Real * cosine), (x, sine, cosine))                    \
  FERRY_FORWARD(Real, jn##f, (i32 n, Real x), (n, x))                                                        \
  FERRY_FORWARD(Real, yn##f, (i32 n, Real x), (n, x))                                                        \
  FERRY_FORWARD(i32, ilogb##f, (Real x), (x))                                                                \
  FERRY_FORWARD(i64, llrint##f, (Real x), (x))                                                               \
  FERRY_FORWARD(i64, llround##f, (Real x), (x))                                                              \
  FERRY_ENTRY i64 lrint##f(Real x) { return llrint##f(x); }                                                  \
  FERRY_ENTRY i64 lround##f(Real x) { return llround##f(x); }                                                \
  FERRY_ENTRY Real scalbln##f(Real x, i64 n) {                                                               \
    return scalbn##f(x, max(min(n, i64{__INT_MAX__}), -i64{__INT_MAX__}));                                   \
  }                                                                                                          \
  FERRY_ENTRY Real nan##f(const char *) { return __builtin_nan##f(""); }                                     \
  FERRY_ENTRY Real roundeven##f(Real x) { return rint##f(x); }                                               \
  FERRY_ENTRY Real lgamma##f##_r(Real x, i32 *sign) { return *sign = sign_of_gamma(x), lgamma##f(x); }       \
  FERRY_ENTRY i32 finite##f(Real x) { return __builtin_isfinite(x); }                                        \
  FERRY_ENTRY i32 __isnan##f(Real x) { return __builtin_isnan(x); }                                          \
  FERRY_ENTRY i32 __isinf##f(Real x) { return __builtin_isinf_sign(x); }                                     \
  FERRY_ENTRY i32 __signbit##f(Real x) { return __builtin_signbit(x); }                                      \
  FERRY_ENTRY i32 __fpclassify##f(Real x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }                 \
  FERRY_ENTRY Real __ferry_powi##f(Real x, i32 n) { return power(x, n); }                                    \
  FERRY_ENTRY Real _FortranAFPow##kind##k(Real x, i64 n) { return power(x, n); }                             \
  FERRY_ENTRY Real _FortranAModReal##kind(Real x, Real y, const char *, i32) { return fmod##f(x, y); }       \
  FERRY_ENTRY Real _FortranAModuloReal##kind(Real x, Real y, const char *, i32) {                            \
    const Real rest = fmod##f(x, y);                                                                         \
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;                                             \
  }
    // NOLINTEND(bugprone-macro-parentheses)

    FERRY_FOR_REAL(double, , 8)
FERRY_FOR_REAL(float, f, 4)

// The integer arithmetic of <stdlib.h>.
struct Division {
  i32 quotient;
  i32 remainder;
};
struct LongDivision {
  i64 quotient;
  i64 remainder;
};

FERRY_ENTRY i32 abs(i32 x) { return x < 0 ? -x : x; }
FERRY_ENTRY i64 labs(i64 x) { return x < 0 ? -x : x; }
FERRY_ENTRY i64 llabs(i64 x) { return labs(x); }
FERRY_ENTRY Division div(i32 x, i32 y) { return {x / y, x % y}; }
FERRY_ENTRY LongDivision ldiv(i64 x, i64 y) { return {x / y, x % y}; }
FERRY_ENTRY LongDivision lldiv(i64 x, i64 y) { return ldiv(x, y); }

} // namespace ferry::device
