// How GPU code prints, and says why it stops. It leaves a format and its arguments in a ring in pinned host
// memory, and the host formats them. That takes only a few stores, where a call would cost registers even if
// it never ran, and the message outlives a kernel that traps.
//
// A message is a series of words: its length, its destination, the number of arguments, the format, and the
// arguments. A string takes one word, and then its bytes unless it is null or a constant.
#pragma once

#include "include/contract/ring_head.h"

namespace ferry::contract {

/// An image that can print, or stop, has a variable of this name. The host writes the ring's address to it.
constexpr const char *print_ring_name = "__ferry_print_ring";
constexpr const char *stop_ring_name = "__ferry_stop_ring";
/// Powers of two. Only the first message of a stop is read, and its strings are cut short so that it fits.
constexpr unsigned long print_ring_words = 1UL << 19U;
constexpr unsigned long stop_ring_words = 1UL << 12U;
constexpr unsigned long longest_stop_string = 1000;

/// A destination is the host's `FILE *`, or one of these. An exit has its status in the low 32 bits.
constexpr unsigned long to_stdout = 1;
constexpr unsigned long to_stderr = 2;
constexpr unsigned long stops_with_error = 3;
constexpr unsigned long stops_with_exit = 1UL << 63U;

/// A Fortran statement that the program's own library is to carry out. The unit is in the low 32 bits, and
/// the text is a series of items: a `FortranItem`, two hexadecimal digits for each of its bytes, and a blank.
constexpr unsigned long to_fortran_unit = 1UL << 62U;
/// A format can only be the first. Integers and logicals have 8 bytes.
enum class FortranItem : char {
  format = 'F',
  integer = 'I',
  logical = 'L',
  real = 'R',
  complex = 'C',
  text = 'T'
};

/// A string's word is `null_string`, or `string_follows` plus its size in bytes, or has `string_is_constant`
/// set. The host finds a constant in the image, in the variable whose name is `constant_string_prefix`
/// followed by the word in hexadecimal.
constexpr unsigned long null_string = 0;
constexpr unsigned long string_follows = 1;
constexpr unsigned long string_is_constant = 1UL << 63U;
constexpr const char *constant_string_prefix = "__ferry_string_";

} // namespace ferry::contract
