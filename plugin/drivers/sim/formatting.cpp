#include "plugin/drivers/sim/formatting.h"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace ferry::sim {
namespace {

template <class Value> std::string format_on_host(const std::string &conversion, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

std::string_view take_any_of(std::string_view &text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

/// `rest` starts after a percent sign. CUDA does not know some conversions, such as `%zu`, `%hhd` or `%.*f`,
/// and the GPU prints rubbish from there on. Here such a conversion is printed as it is, and takes no value.
std::string format_conversion(std::string_view &rest, const FormatArguments &arguments) {
  constexpr std::string_view digits = "0123456789";
  const std::string_view whole = rest;
  std::string conversion = "%" + std::string(take_any_of(rest, "#0+- "));
  const bool takes_width = !take_any_of(rest, "*").empty();
  conversion += takes_width ? std::to_string(static_cast<std::int32_t>(arguments.next(sizeof(u32))))
                            : std::string(take_any_of(rest, digits));
  std::size_t precision = SIZE_MAX;
  if (!take_any_of(rest, ".").empty()) {
    const std::string number(take_any_of(rest, digits));
    conversion += '.' + number;
    precision = std::strtoul(number.c_str(), nullptr, 10);
  }
  const std::string_view length = take_any_of(rest, "hl");
  const char letter = rest.empty() ? '\0' : rest.front();
  const auto is_one_of = [letter](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (!is_one_of("%cdiouxXpeEfFgGaAs") || length == "hh")
    return "%" + std::string(whole.substr(0, whole.size() - rest.size()));
  rest.remove_prefix(1);

  if (letter == '%')
    return "%";
  if (is_one_of("eEfFgGaA"))
    return format_on_host(conversion + letter, std::bit_cast<double>(arguments.next(sizeof(u64))));
  if (letter == 'p')
    return format_on_host(conversion + letter, reinterpret_cast<void *>(arguments.next(sizeof(u64))));
  if (letter == 's') {
    const u64 address = arguments.next(sizeof(u64));
    return format_on_host(conversion + letter,
                          (address != 0 ? arguments.string_at(address, precision) : "(null)").c_str());
  }
  if (letter != 'c' && length.starts_with('l'))
    return format_on_host(conversion + 'l' + letter, arguments.next(sizeof(u64)));
  if (letter != 'c')
    conversion += length.substr(0, 1);
  return format_on_host(conversion + letter, static_cast<u32>(arguments.next(sizeof(u32))));
}

} // namespace

std::string format_as_cuda(std::string_view format, const FormatArguments &arguments) {
  std::string text;
  for (std::size_t at = 0; (at = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, at);
    format.remove_prefix(at + 1);
    text += format_conversion(format, arguments);
  }
  return text.append(format);
}

} // namespace ferry::sim
