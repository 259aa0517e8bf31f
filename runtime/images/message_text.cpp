#include "runtime/images/message_text.h"

#include "include/contract/format.h"
#include "include/contract/messages.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <cwchar>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace ferry {
namespace {

class WordReader {
public:
  WordReader(std::span<const std::uint64_t> words, const ConstantStrings &constants)
      : words_(words), constants_(constants) {}

  bool empty() const { return words_.empty(); }

  std::uint64_t word() { return words_.empty() ? 0 : std::exchange(words_, words_.subspan(1)).front(); }

  /// Nothing for a null pointer.
  std::optional<std::string> string() {
    const std::uint64_t head = word();
    if (const auto constant = constants_.find(head); constant != constants_.end())
      return constant->second;
    const std::uint64_t size = head - contract::string_follows;
    if (head == contract::null_string || size > words_.size_bytes())
      return std::nullopt;
    std::string text(reinterpret_cast<const char *>(words_.data()), size);
    words_ = words_.subspan((size + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t));
    return text;
  }

private:
  std::span<const std::uint64_t> words_;
  const ConstantStrings &constants_;
};

struct Argument {
  std::uint64_t word = 0;
  std::optional<std::string> string;
};

template <class Value> std::string print_value(const std::string &format, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

std::string print_string(const std::string &start, const std::optional<std::string> &string, bool is_wide) {
  if (!is_wide || !string)
    return print_value(start + 's', string.value_or("(null)").c_str());
  std::wstring wide(string->size() / sizeof(wchar_t), L'\0');
  std::memcpy(wide.data(), string->data(), wide.size() * sizeof(wchar_t));
  return print_value(start + "ls", wide.c_str());
}

/// Follows flang's list-directed output, with the fewest digits that round-trip: `.25`, `3.` or `1.5E+20`.
template <class Real> std::string print_fortran_real(Real value) {
  if (std::isnan(value))
    return "NaN";
  const std::string sign = std::signbit(value) ? "-" : "";
  if (std::isinf(value))
    return sign + "Inf";
  std::array<char, 32> text{};
  std::to_chars(text.begin(), text.end(), std::abs(value), std::chars_format::scientific);
  const char *mark = std::strchr(text.data(), 'e');
  std::string digits(text.cbegin(), mark);
  std::erase(digits, '.');
  const int whole_digits = std::stoi(mark + 1) + 1;
  if (whole_digits < 0 || whole_digits > std::numeric_limits<Real>::digits10)
    return sign + digits.insert(1, ".") + 'E' + (mark + 1);
  digits.resize(std::max<std::size_t>(digits.size(), whole_digits), '0');
  return sign + digits.insert(whole_digits, ".");
}

std::string print_conversion(const contract::Conversion &conversion, std::span<const Argument> arguments) {
  const auto exists = [&](long place) {
    return place >= 0 && static_cast<std::size_t>(place) < arguments.size();
  };
  if (conversion.kind == '%')
    return "%";
  if (!exists(conversion.argument))
    return {conversion.begin, conversion.end};
  const auto amount = [&](long place, long written) {
    return exists(place) ? static_cast<std::int32_t>(arguments[place].word) : written;
  };

  // A negative width is the flag '-' and a width.
  std::string start = '%' + std::string(conversion.flags, conversion.flags_end);
  if (exists(conversion.width_argument) || conversion.width >= 0)
    start += std::to_string(amount(conversion.width_argument, conversion.width));
  if (const long precision = amount(conversion.precision_argument, conversion.precision); precision >= 0)
    start += '.' + std::to_string(precision);

  const auto &[word, string] = arguments[conversion.argument];
  const unsigned unused_bits = 64 - 8 * std::max<unsigned>(conversion.integer_size, 1);
  const auto is_one_of = [&](std::string_view kinds) {
    return kinds.find(conversion.kind) != std::string_view::npos;
  };
  if (is_one_of("di"))
    return print_value(start + "ld", static_cast<std::int64_t>(word << unused_bits) >> unused_bits);
  if (is_one_of("ouxXbB"))
    return print_value(start + 'l' + conversion.kind, word << unused_bits >> unused_bits);
  if (is_one_of("aAeEfFgG"))
    return print_value(start + conversion.kind, std::bit_cast<double>(word));
  if (is_one_of("cC"))
    return print_value(start + (conversion.is_wide() ? "lc" : "c"), static_cast<std::wint_t>(word));
  // These two are for runtime/gpu/fortran/output.gpu.cpp.
  if (conversion.kind == 'r')
    return print_fortran_real(static_cast<float>(std::bit_cast<double>(word)));
  if (conversion.kind == 'R')
    return print_fortran_real(std::bit_cast<double>(word));
  if (conversion.kind == 'p')
    return print_value(start + 'p', reinterpret_cast<void *>(word));
  return conversion.is_string() ? print_string(start, string, conversion.is_wide())
                                : std::string(conversion.begin, conversion.end);
}

} // namespace

Message read_message(std::span<const std::uint64_t> words, const ConstantStrings &constants) {
  WordReader reader(words, constants);
  Message message{.destination = reader.word()};
  const std::uint64_t count = reader.word();
  const std::string format = reader.string().value_or("(null)");
  contract::Conversion conversion{};
  std::vector<Argument> arguments;
  while (arguments.size() < count && !reader.empty()) {
    const bool is_string =
        contract::FormatReader::find_string(format.c_str(), static_cast<long>(arguments.size()), conversion);
    arguments.push_back(is_string ? Argument{.string = reader.string()} : Argument{.word = reader.word()});
  }

  const char *rest = format.c_str();
  for (contract::FormatReader conversions(rest); conversions.next(conversion); rest = conversion.end)
    message.text.append(rest, conversion.begin).append(print_conversion(conversion, arguments));
  message.text += rest;
  return message;
}

} // namespace ferry
