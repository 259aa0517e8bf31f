#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ferry::compiler {

/// Rewrites nvlink's messages. Where they name a missing symbol and a temporary file, the result has the
/// demangled name and the user's lines that need it, from the PTX of the link.
std::string explain_missing_symbols(const std::string &messages, std::span<const std::string_view> modules);

} // namespace ferry::compiler
