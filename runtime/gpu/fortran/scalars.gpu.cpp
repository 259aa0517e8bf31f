// The intrinsics for the model of reals, and for strings.
#include "runtime/gpu/fortran/arrays.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's and C's names
extern "C" double frexp(double, int *);
extern "C" double scalbln(double, long);
extern "C" double erfcx(double);

namespace ferry::device {
namespace {

FERRY_INLINE i32 exponent_of(double x) {
  i32 exponent = 0;
  frexp(x, &exponent);
  return __builtin_isfinite(x) ? exponent : __INT_MAX__;
}

FERRY_INLINE double fraction_of(double x) {
  i32 exponent = 0;
  return __builtin_isfinite(x) ? frexp(x, &exponent) : x - x;
}

/// The place, from 1, of the first or last of `count` for which the test holds; 0 if there is none.
template <class Test> FERRY_INLINE u64 find(u64 count, bool back, Test test) {
  for (u64 step = 0; step < count; ++step)
    if (const u64 at = back ? count - 1 - step : step; test(at))
      return at + 1;
  return 0;
}

FERRY_INLINE bool is_among(u8 character, const u8 *set, u64 size) {
  return find(size, false, [=](u64 at) { return set[at] == character; }) != 0;
}

FERRY_INLINE u64 find_letter(const u8 *text, u64 size, bool back) {
  return find(size, back, [=](u64 at) { return text[at] != ' '; });
}

void adjust(Descriptor &result, const Descriptor &strings, bool to_right) {
  make_result(result, strings, strings.rank, [&](u32 axis) { return strings.dimensions[axis].extent; });
  for (u64 index = 0, size = strings.element_size; index < strings.count(); ++index) {
    const u8 *text = strings.element(index);
    const u64 shift = find_letter(text, size, to_right) - (to_right ? size : 1);
    for (u64 at = 0; at < size; ++at)
      result.element(index)[at] = at + shift < size ? text[at + shift] : ' ';
  }
}

FERRY_INLINE void repeat_start(Descriptor &result, const Descriptor &string, u64 size, u64 copies) {
  make_result(result, string.type, size * copies, 0, [](u32) { return 0; });
  for (u64 at = 0; at < size * copies; ++at)
    result.data[at] = string.data[at % size];
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_MODEL(Real, kind, digits, tiny)                                                                \
  FERRY_ENTRY i32 _FortranAExponent##kind##_4(Real x) { return exponent_of(x); }                             \
  FERRY_ENTRY Real _FortranAFraction##kind(Real x) { return static_cast<Real>(fraction_of(x)); }             \
  FERRY_ENTRY Real _FortranAScale##kind(Real x, i64 n) { return static_cast<Real>(scalbln(double{x}, n)); }  \
  FERRY_ENTRY Real _FortranASetExponent##kind(Real x, i64 n) {                                               \
    return static_cast<Real>(scalbln(fraction_of(x), n));                                                    \
  }                                                                                                          \
  FERRY_ENTRY Real _FortranARRSpacing##kind(Real x) {                                                        \
    return static_cast<Real>(scalbln(__builtin_fabs(fraction_of(x)), digits));                               \
  }                                                                                                          \
  FERRY_ENTRY Real _FortranASpacing##kind(Real x) {                                                          \
    if (!__builtin_isfinite(x))                                                                              \
      return x - x;                                                                                          \
    return x == 0 ? tiny : max(static_cast<Real>(scalbln(1, exponent_of(x) - digits)), tiny);                \
  }                                                                                                          \
  FERRY_ENTRY Real _FortranAErfcScaled##kind(Real x) { return static_cast<Real>(erfcx(x)); }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_MODEL(float, 4, __FLT_MANT_DIG__, __FLT_MIN__)
FERRY_MODEL(double, 8, __DBL_MANT_DIG__, __DBL_MIN__)

// A GPU has no flags for floating-point exceptions, so raising one does nothing.
FERRY_HOT_ENTRY u32 _FortranAMapException(u32 exceptions) { return exceptions; }
FERRY_HOT_ENTRY void _FortranAferaiseexcept(u32) {}

FERRY_ENTRY i32 _FortranACharacterCompareScalar1(const u8 *left, const u8 *right, u64 left_size,
                                                 u64 right_size) {
  return compare_strings(left, right, left_size, right_size);
}
FERRY_ENTRY u64 _FortranAIndex1(const u8 *text, u64 size, const u8 *part, u64 part_size, bool back) {
  return find(size >= part_size ? size - part_size + 1 : 0, back, [=](u64 at) {
    return _FortranACharacterCompareScalar1(text + at, part, part_size, part_size) == 0;
  });
}
FERRY_ENTRY u64 _FortranAScan1(const u8 *text, u64 size, const u8 *set, u64 set_size, bool back) {
  return find(size, back, [=](u64 at) { return is_among(text[at], set, set_size); });
}
FERRY_ENTRY u64 _FortranAVerify1(const u8 *text, u64 size, const u8 *set, u64 set_size, bool back) {
  return find(size, back, [=](u64 at) { return !is_among(text[at], set, set_size); });
}
FERRY_ENTRY void _FortranAAdjustl(Descriptor &result, const Descriptor &strings, const char *, i32) {
  adjust(result, strings, false);
}
FERRY_ENTRY void _FortranAAdjustr(Descriptor &result, const Descriptor &strings, const char *, i32) {
  adjust(result, strings, true);
}
FERRY_ENTRY void _FortranATrim(Descriptor &result, const Descriptor &string, const char *, i32) {
  repeat_start(result, string, find_letter(string.data, string.element_size, true), 1);
}
FERRY_ENTRY void _FortranARepeat(Descriptor &result, const Descriptor &string, i64 copies, const char *,
                                 i32) {
  if (copies < 0)
    fail("'repeat' has a negative number of copies");
  repeat_start(result, string, string.element_size, copies);
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
