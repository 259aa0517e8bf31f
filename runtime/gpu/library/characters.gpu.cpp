// <ctype.h>, in the C locale.
#include "runtime/gpu/gpu.h"

namespace ferry::device {
namespace {

/// The bits by which glibc's macros look a character up.
enum Class : u16 {
  blank = 0x1,
  control = 0x2,
  punctuation = 0x4,
  alphanumeric = 0x8,
  upper = 0x100,
  lower = 0x200,
  alphabetic = 0x400,
  digit = 0x800,
  hexadecimal = 0x1000,
  space = 0x2000,
  printable = 0x4000,
  graphic = 0x8000
};

constexpr u16 classes_of(i32 c) {
  const auto within = [c](char first, char last, u16 classes) -> u16 {
    return c >= first && c <= last ? classes : 0;
  };
  const u16 named = within('A', 'Z', upper | alphabetic | alphanumeric) |
                    within('a', 'z', lower | alphabetic | alphanumeric) |
                    within('0', '9', digit | hexadecimal | alphanumeric);
  return named | within('A', 'F', hexadecimal) | within('a', 'f', hexadecimal) |
         within('!', '~', graphic | printable | (named == 0 ? punctuation : 0)) |
         within(' ', ' ', printable | space | blank) | within('\t', '\t', blank) | within('\t', '\r', space) |
         within(0, 0x1f, control) | within(0x7f, 0x7f, control);
}

constexpr i32 to_lower(i32 c) { return (classes_of(c) & upper) != 0 ? c + ('a' - 'A') : c; }
constexpr i32 to_upper(i32 c) { return (classes_of(c) & lower) != 0 ? c - ('a' - 'A') : c; }

/// For signed and unsigned characters alike.
template <class Entry, Entry (*Compute)(i32)> struct Table {
  static constexpr i32 first = -128;
  static constexpr i32 end = 256;

  constexpr Table() {
    for (i32 c = first; c < end; ++c)
      entries[c - first] = Compute(c);
  }

  /// The address of the address of character 0's entry.
  static const Entry *const *location() {
    static constexpr Table table;
    static constexpr const Entry *zero = table.entries - first;
    return &zero;
  }

  Entry entries[end - first]{}; // NOLINT(modernize-avoid-c-arrays)
};

} // namespace

FERRY_ENTRY const u16 *const *__ctype_b_loc() { return Table<u16, classes_of>::location(); }
FERRY_ENTRY const i32 *const *__ctype_tolower_loc() { return Table<i32, to_lower>::location(); }
FERRY_ENTRY const i32 *const *__ctype_toupper_loc() { return Table<i32, to_upper>::location(); }

#define FERRY_CLASS(name, bit)                                                                               \
  FERRY_ENTRY i32 name(i32 c) { return classes_of(c) & (bit); }
// clang-format off
FERRY_CLASS(isalnum, alphanumeric) FERRY_CLASS(isalpha, alphabetic) FERRY_CLASS(isblank, blank) FERRY_CLASS(iscntrl, control)
FERRY_CLASS(isdigit, digit) FERRY_CLASS(isgraph, graphic) FERRY_CLASS(islower, lower) FERRY_CLASS(isprint, printable)
FERRY_CLASS(ispunct, punctuation) FERRY_CLASS(isspace, space) FERRY_CLASS(isupper, upper) FERRY_CLASS(isxdigit, hexadecimal)

FERRY_ENTRY i32 tolower(i32 c) { return to_lower(c); }
// clang-format on
FERRY_ENTRY i32 toupper(i32 c) { return to_upper(c); }
FERRY_ENTRY i32 isascii(i32 c) { return c >= 0 && c <= 0x7f ? 1 : 0; }
FERRY_ENTRY i32 toascii(i32 c) { return c & 0x7f; }

} // namespace ferry::device
