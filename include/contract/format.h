// Reads a format of `printf`. The passes, the GPU and the host must agree on which arguments are strings, so
// this is compiled for all three, and uses no library.
#pragma once

namespace ferry::contract {

struct Conversion {
  static constexpr long none = -1;

  /// Where the conversion and its flags begin and end in the format.
  const char *begin;
  const char *flags;
  const char *flags_end;
  const char *end;
  /// Such as 'd'; 0 if the format ends too early.
  char kind;
  /// The size of an integer argument. For a string or a character, more than 4 means that it is wide.
  unsigned char integer_size = 4;
  long width = none;
  long precision = none;
  /// The places, from 0, of the arguments that it takes.
  long argument = none;
  long width_argument = none;
  long precision_argument = none;

  constexpr bool is_string() const { return kind == 's' || kind == 'S'; }
  constexpr bool is_wide() const { return kind == 'S' || kind == 'C' || integer_size > 4; }
};

class FormatReader {
public:
  constexpr explicit FormatReader(const char *format) : at_(format) {}

  /// False at the end of the format.
  constexpr bool next(Conversion &conversion) {
    while (*at_ != '\0' && *at_ != '%')
      ++at_;
    if (*at_ == '\0')
      return false;
    conversion = {};
    conversion.begin = at_++;
    const long position = read_position();
    conversion.flags = at_;
    while (is_one_of("-+ #0'"))
      ++at_;
    conversion.flags_end = at_;
    read_amount(conversion.width, conversion.width_argument);
    if (take('.')) {
      read_amount(conversion.precision, conversion.precision_argument);
      if (conversion.precision < 0)
        conversion.precision = 0;
    }
    for (; is_one_of("hlLqjzt"); ++at_)
      conversion.integer_size = *at_ == 'h' ? conversion.integer_size / 2 : 8;
    conversion.kind = *at_;
    if (*at_ != '\0')
      ++at_;
    conversion.end = at_;
    if (conversion.kind != '%' && conversion.kind != '\0')
      conversion.argument = position >= 0 ? position : next_argument_++;
    return true;
  }

  /// Finds the first conversion that takes this argument as a string.
  static constexpr bool find_string(const char *format, long argument, Conversion &conversion) {
    for (FormatReader reader(format); reader.next(conversion);)
      if (conversion.argument == argument && conversion.is_string())
        return true;
    return false;
  }

private:
  constexpr bool take(char wanted) { return *at_ == wanted && (++at_, true); }

  constexpr bool is_one_of(const char *characters) const {
    for (; *characters != '\0'; ++characters)
      if (*at_ == *characters)
        return true;
    return false;
  }

  constexpr long read_number() {
    constexpr long largest = 1L << 30U;
    long number = Conversion::none;
    for (; *at_ >= '0' && *at_ <= '9'; ++at_)
      number = number >= largest ? largest : (number < 0 ? 0 : number * 10) + (*at_ - '0');
    return number;
  }

  /// Reads an argument's position in POSIX's form, such as "2$", and returns it counted from 0.
  constexpr long read_position() {
    const char *start = at_;
    if (const long number = read_number(); number > 0 && take('$'))
      return number - 1;
    at_ = start;
    return Conversion::none;
  }

  constexpr void read_amount(long &amount, long &argument) {
    if (!take('*')) {
      amount = read_number();
    } else if (argument = read_position(); argument < 0) {
      argument = next_argument_++;
    }
  }

  const char *at_;
  long next_argument_ = 0;
};

} // namespace ferry::contract
