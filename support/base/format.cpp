// Compiles fmt's implementation into Ferry once, so that there is no libfmt to load at run time.
#define FMT_HEADER_ONLY
// Clang 22 rejects how fmt 10 checks its own formats.
#define FMT_CONSTEVAL
#include <fmt/format.h>

namespace {
[[gnu::used]] constexpr std::string (*keep_vformat)(fmt::string_view, fmt::format_args) = &fmt::vformat;
} // namespace
