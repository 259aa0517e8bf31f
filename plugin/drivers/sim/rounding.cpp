#include "plugin/drivers/sim/rounding.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

namespace ferry::sim {
namespace {

/// This type holds every value of every `Format` exactly.
using Exact = long double;

struct BinaryFormat {
  int exponent_bits;
  int fraction_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  u64 one() const { return u64{1} << fraction_bits; }
  u64 sign() const { return one() << exponent_bits; }
  u64 infinity() const { return sign() - one(); }
};

BinaryFormat binary_format(Format format) {
  switch (format) {
  case Format::f16: return {5, 10};
  case Format::bf16: return {8, 7};
  case Format::f32: return {8, 23};
  default: return {11, 52};
  }
}

Exact decode(u64 bits, Format format) {
  if (format == Format::signed_integer)
    return static_cast<std::int64_t>(bits);
  if (format == Format::unsigned_integer)
    return bits;
  const BinaryFormat f = binary_format(format);
  const u64 magnitude = bits & (f.sign() - 1);
  const u64 fraction = bits & (f.one() - 1);
  const int exponent = static_cast<int>(magnitude >> f.fraction_bits);
  const Exact value = magnitude > f.infinity() ? NAN
                      : magnitude == f.infinity()
                          ? INFINITY
                          : std::ldexp(static_cast<Exact>(exponent != 0 ? fraction + f.one() : fraction),
                                       std::max(exponent, 1) - f.bias() - f.fraction_bits);
  return (bits & f.sign()) != 0 ? -value : value;
}

u64 encode(Exact value, BinaryFormat f, Rounding rounding) {
  if (std::isnan(value))
    return f.sign() - 1;
  const bool negative = std::signbit(value);
  const u64 sign = negative ? f.sign() : 0;
  if (std::isinf(value))
    return sign | f.infinity();
  const bool goes_outwards = rounding == (negative ? Rounding::down : Rounding::up);
  const bool may_overflow = goes_outwards || rounding == Rounding::nearest;
  const int exponent = std::max(std::ilogb(value), 1 - f.bias());
  if (exponent > f.bias())
    return sign | (may_overflow ? f.infinity() : f.infinity() - 1);

  const Exact scaled = std::ldexp(std::fabs(value), f.fraction_bits - exponent);
  const auto below = static_cast<u64>(scaled);
  const Exact rest = scaled - below;
  const bool goes_up = rounding == Rounding::nearest ? rest > 0.5L || (rest == 0.5L && below % 2 != 0)
                                                     : goes_outwards && rest != 0;
  // The significand's leading one, and a carry out of it, add to the exponent.
  return sign | (static_cast<u64>(exponent + f.bias() - 1) * f.one() + below + (goes_up ? 1 : 0));
}

/// The variables are volatile so that the compiler keeps the arithmetic between the two changes of mode.
template <class Real, class Bits>
u64 calculate_as(Arithmetic arithmetic, Rounding rounding, const std::array<u64, 3> &operands) {
  const auto operand = [&](std::size_t index) {
    return std::bit_cast<Real>(static_cast<Bits>(operands.at(index)));
  };
  const volatile Real a = operand(0);
  const volatile Real b = operand(1);
  const volatile Real c = operand(2);
  std::fesetround(
      std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}.at(static_cast<std::size_t>(rounding)));
  const volatile Real result = arithmetic == Arithmetic::add                  ? a + b
                               : arithmetic == Arithmetic::multiply           ? a * b
                               : arithmetic == Arithmetic::fused_multiply_add ? std::fma(a, b, c)
                               : arithmetic == Arithmetic::divide             ? a / b
                                                                              : std::sqrt(a);
  std::fesetround(FE_TONEAREST);
  return std::bit_cast<Bits>(Real{result});
}

} // namespace

u64 convert_number(u64 bits, Format from, Format to, Rounding rounding) {
  return encode(decode(bits, from), binary_format(to), rounding);
}

u64 calculate_rounded(Arithmetic arithmetic, Format format, Rounding rounding,
                      const std::array<u64, 3> &operands) {
  return format == Format::f32 ? calculate_as<float, u32>(arithmetic, rounding, operands)
                               : calculate_as<double, u64>(arithmetic, rounding, operands);
}

} // namespace ferry::sim
