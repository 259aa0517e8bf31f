// The JSON library, as all of Ferry uses it.
#pragma once

// Errors then say which key they are about.
#define JSON_DIAGNOSTICS 1 // NOLINT(readability-identifier-naming)
#include <nlohmann/json.hpp>

namespace ferry {

/// Objects keep their keys in the order of insertion.
using Json = nlohmann::ordered_json;

/// On one line. A byte that is not part of valid UTF-8 becomes U+FFFD.
inline std::string to_text(const Json &json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The error's message, without the JSON library's prefix.
inline std::string_view describe(const Json::exception &error) {
  const std::string_view text = error.what();
  return text.substr(text.find("] ") + 2);
}

} // namespace ferry
