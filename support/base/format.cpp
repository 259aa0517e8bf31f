// Compiles fmt's implementation into Ferry once, so that there is no libfmt to load at run time.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace {
[[gnu::used]] constexpr std::string (*keep_vformat)(fmt::string_view, fmt::format_args) = &fmt::vformat;
} // namespace
