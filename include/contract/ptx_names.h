#pragma once

#include <string>
#include <string_view>

namespace ferry {

/// PTX has only ASCII in its names. The passes give each other byte of a symbol's name as `$` and two
/// hexadecimal digits, and the host looks the symbol up likewise.
inline std::string to_ptx_name(std::string_view name) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string plain;
  for (const unsigned char c : name) {
    if (c < 0x80)
      plain += static_cast<char>(c);
    else
      plain += {'$', digits[c / 16], digits[c % 16]};
  }
  return plain;
}

} // namespace ferry
