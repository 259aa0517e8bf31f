// Complex arithmetic and functions, for <complex.h> and for flang, which passes a complex argument as two
// reals. Those of single precision compute in double.
#include "runtime/gpu/gpu.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's and C's names
extern "C" {
double exp(double);
double log(double);
double log1p(double);
double sin(double);
double cos(double);
double sinh(double);
double cosh(double);

double asinh(double);
double atan2(double, double);
double hypot(double, double);
}

namespace ferry::device {
namespace {

struct Complex {
  double re;
  double im;
};

FERRY_INLINE Complex times(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
FERRY_INLINE Complex times_i(Complex z) { return {-z.im, z.re}; }
FERRY_INLINE Complex over_i(Complex z) { return {z.im, -z.re}; }

/// Smith's algorithm, which squares nothing and so does not overflow early.
FERRY_INLINE Complex divide(Complex a, Complex b) {
  if (__builtin_fabs(b.re) < __builtin_fabs(b.im)) {
    a = over_i(a);
    b = over_i(b);
  }
  const double ratio = b.re != 0 ? b.im / b.re : 0;
  // The sums would overflow near the largest number.
  const double scale = __builtin_fmax(__builtin_fabs(b.re),
                                      __builtin_fmax(__builtin_fabs(a.re), __builtin_fabs(a.im))) > 0x1p1022
                           ? 0.5
                           : 1;
  const double size = scale * b.re + scale * b.im * ratio;
  return {(scale * a.re + scale * a.im * ratio) / size, (scale * a.im - scale * a.re * ratio) / size};
}

Complex plain_root(Complex z) {
  const double larger = __builtin_sqrt(__builtin_fabs(z.re) / 2 + hypot(z.re / 2, z.im / 2));
  const double smaller = z.im / (2 * larger);
  return z.re >= 0 ? Complex{larger, smaller}
                   : Complex{__builtin_fabs(smaller), __builtin_copysign(larger, z.im)};
}

Complex root(Complex z) {
  if (z.re == 0 && z.im == 0)
    return {0, z.im};
  if (__builtin_isinf(z.im))
    return {__builtin_inf(), z.im};
  // Halving such numbers would lose their bits.
  if (__builtin_fabs(z.re) + __builtin_fabs(z.im) < 0x1p-1000) {
    const Complex scaled = plain_root({z.re * 0x1p108, z.im * 0x1p108});
    return {scaled.re * 0x1p-54, scaled.im * 0x1p-54};
  }
  return plain_root(z);
}

/// `factor * exp(power)`, also where the second alone would overflow.
double scale_by_exponential(double factor, double power) {
  if (factor == 0)
    return factor;
  return power > 700 ? factor * exp(power / 2) * exp(power / 2) : factor * exp(power);
}

Complex exponential(Complex z) {
  return {scale_by_exponential(cos(z.im), z.re), scale_by_exponential(sin(z.im), z.re)};
}

Complex logarithm(Complex z) {
  const double larger = __builtin_fmax(__builtin_fabs(z.re), __builtin_fabs(z.im));
  const double smaller = __builtin_fmin(__builtin_fabs(z.re), __builtin_fabs(z.im));
  const double size = hypot(z.re, z.im);
  const bool is_near_one = size > 0.75 && size < 1.5;
  return {is_near_one ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : log(size),
          atan2(z.im, z.re)};
}

Complex power(Complex z, Complex exponent) {
  if (z.re == 0 && z.im == 0 && exponent.re > 0)
    return z;
  return exponential(times(exponent, logarithm(z)));
}

Complex power(Complex z, i64 exponent) {
  Complex result{1, 0};
  for (u64 left = exponent < 0 ? -static_cast<u64>(exponent) : exponent; left != 0;
       left /= 2, z = times(z, z))
    if (left % 2 != 0)
      result = times(result, z);
  return exponent < 0 ? divide({1, 0}, result) : result;
}

/// Beyond this, `sinh` and `cosh` are half of `exp`.
constexpr double large_real = 700;

Complex hyperbolic_sine(Complex z) {
  if (__builtin_fabs(z.re) > large_real)
    return {scale_by_exponential(__builtin_copysign(0.5, z.re) * cos(z.im), __builtin_fabs(z.re)),
            scale_by_exponential(sin(z.im) / 2, __builtin_fabs(z.re))};
  return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)};
}
Complex hyperbolic_cosine(Complex z) {
  if (__builtin_fabs(z.re) > large_real)
    return {scale_by_exponential(cos(z.im) / 2, __builtin_fabs(z.re)),
            scale_by_exponential(__builtin_copysign(0.5, z.re) * sin(z.im), __builtin_fabs(z.re))};
  return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)};
}
Complex hyperbolic_tangent(Complex z) {
  if (__builtin_fabs(z.re) > 300)
    return {__builtin_copysign(1.0, z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * __builtin_fabs(z.re))};
  const double size = sinh(z.re) * sinh(z.re) + cos(z.im) * cos(z.im);
  return {sinh(z.re) * cosh(z.re) / size, sin(z.im) * cos(z.im) / size};
}
Complex sine(Complex z) { return over_i(hyperbolic_sine(times_i(z))); }
Complex cosine(Complex z) { return hyperbolic_cosine(times_i(z)); }
Complex tangent(Complex z) { return over_i(hyperbolic_tangent(times_i(z))); }

// These follow Kahan, "Branch cuts for complex elementary functions".
Complex arc_sine(Complex z) {
  const Complex below = root({1 - z.re, -z.im});
  const Complex above = root({1 + z.re, z.im});
  return {atan2(z.re, times(below, above).re), asinh(below.re * above.im - below.im * above.re)};
}
Complex arc_cosine(Complex z) {
  const Complex below = root({1 - z.re, -z.im});
  const Complex above = root({1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), asinh(above.re * below.im - above.im * below.re)};
}
Complex area_cosine(Complex z) {
  const Complex below = root({z.re - 1, z.im});
  const Complex above = root({z.re + 1, z.im});
  return {asinh(below.re * above.re + below.im * above.im), 2 * atan2(below.im, above.re)};
}
Complex area_tangent(Complex z) {
  if (hypot(z.re, z.im) > 0x1p500)
    return {divide({1, 0}, z).re, __builtin_copysign(atan2(1, 0), z.im)};
  return {log1p(4 * z.re / ((1 - z.re) * (1 - z.re) + z.im * z.im)) / 4,
          atan2(2 * z.im, (1 - z.re) * (1 + z.re) - z.im * z.im) / 2};
}
Complex area_sine(Complex z) { return over_i(arc_sine(times_i(z))); }
Complex arc_tangent(Complex z) { return over_i(area_tangent(times_i(z))); }

/// All infinities are one point of the Riemann sphere.
Complex project(Complex z) {
  const bool is_infinite = __builtin_isinf(z.re) || __builtin_isinf(z.im);
  return is_infinite ? Complex{__builtin_inf(), __builtin_copysign(0.0, z.im)} : z;
}

template <class Real> FERRY_INLINE auto narrow(Complex z) {
  return __builtin_complex(static_cast<Real>(z.re), static_cast<Real>(z.im));
}

} // namespace

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_UNARY(name, function)                                                                          \
  FERRY_ENTRY _Complex double __ferry_fortran_##name(double re, double im) {                                 \
    return narrow<double>(function({re, im}));                                                               \
  }                                                                                                          \
  FERRY_ENTRY _Complex float __ferry_fortran_##name##f(float re, float im) {                                 \
    return narrow<float>(function({re, im}));                                                                \
  }                                                                                                          \
  FERRY_ENTRY _Complex double name(_Complex double z) {                                                      \
    return __ferry_fortran_##name(__real__ z, __imag__ z);                                                   \
  }                                                                                                          \
  FERRY_ENTRY _Complex float name##f(_Complex float z) {                                                     \
    return __ferry_fortran_##name##f(__real__ z, __imag__ z);                                                \
  }
#define FERRY_FOR_REAL(Real, f, letter, kind)                                                                \
  FERRY_HOT_ENTRY Real __ferry_fortran_cabs##f(Real re, Real im) {                                           \
    return static_cast<Real>(hypot(double{re}, double{im}));                                                 \
  }                                                                                                          \
  FERRY_HOT_ENTRY _Complex Real __div##letter##c3(Real a, Real b, Real c, Real d) {                          \
    return narrow<Real>(divide({a, b}, {c, d}));                                                             \
  }                                                                                                          \
  FERRY_ENTRY _Complex Real __ferry_fortran_cpow##f(Real a, Real b, Real c, Real d) {                        \
    return narrow<Real>(power({a, b}, Complex{c, d}));                                                       \
  }                                                                                                          \
  FERRY_HOT_ENTRY Real creal##f(_Complex Real z) { return __real__ z; }                                      \
  FERRY_HOT_ENTRY Real cimag##f(_Complex Real z) { return __imag__ z; }                                      \
  FERRY_HOT_ENTRY _Complex Real conj##f(_Complex Real z) { return narrow<Real>({__real__ z, -__imag__ z}); } \
  FERRY_HOT_ENTRY Real cabs##f(_Complex Real z) { return __ferry_fortran_cabs##f(__real__ z, __imag__ z); }  \
  FERRY_ENTRY Real carg##f(_Complex Real z) {                                                                \
    return static_cast<Real>(atan2(double{__imag__ z}, double{__real__ z}));                                 \
  }                                                                                                          \
  FERRY_ENTRY _Complex Real cproj##f(_Complex Real z) {                                                      \
    return narrow<Real>(project({__real__ z, __imag__ z}));                                                  \
  }                                                                                                          \
  FERRY_ENTRY _Complex Real cpow##f(_Complex Real z, _Complex Real w) {                                      \
    return __ferry_fortran_cpow##f(__real__ z, __imag__ z, __real__ w, __imag__ w);                          \
  }                                                                                                          \
  FERRY_ENTRY _Complex Real _FortranA##kind##powi(Real re, Real im, i32 n) {                                 \
    return narrow<Real>(power({re, im}, n));                                                                 \
  }                                                                                                          \
  FERRY_ENTRY _Complex Real _FortranA##kind##powk(Real re, Real im, i64 n) {                                 \
    return narrow<Real>(power({re, im}, n));                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
FERRY_UNARY(csqrt, root) FERRY_UNARY(cexp, exponential) FERRY_UNARY(clog, logarithm)
FERRY_UNARY(csin, sine) FERRY_UNARY(ccos, cosine) FERRY_UNARY(ctan, tangent)
FERRY_UNARY(csinh, hyperbolic_sine) FERRY_UNARY(ccosh, hyperbolic_cosine) FERRY_UNARY(ctanh, hyperbolic_tangent)
FERRY_UNARY(casin, arc_sine) FERRY_UNARY(cacos, arc_cosine) FERRY_UNARY(catan, arc_tangent)
FERRY_UNARY(casinh, area_sine) FERRY_UNARY(cacosh, area_cosine) FERRY_UNARY(catanh, area_tangent)
FERRY_FOR_REAL(double, , d, z) FERRY_FOR_REAL(float, f, s, c)
// clang-format on

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
