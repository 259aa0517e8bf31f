// Reads and writes setting values the way people type them. Case and surrounding spaces never matter.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace ferry {

/// Without surrounding white space or one pair of surrounding quotes.
std::string_view unquoted(std::string_view text);

/// The `unquoted` text, in lower case.
std::string normalized(std::string_view text);

/// on/off, true/false, yes/no, 1/0.
std::optional<bool> parse_switch(std::string_view text);

/// A whole number, decimal or with 0x.
std::optional<std::size_t> parse_count(std::string_view text);

/// Bytes, with an optional unit: `4096`, `64M`, `64 MiB`, `1.5g`, `8kB`. Every unit is a power of 1024.
std::optional<std::size_t> parse_size(std::string_view text);

/// `100 bytes`, `64 MiB`, `1.5 GiB`.
std::string format_size(std::size_t bytes);

/// The number of insertions, deletions and substitutions that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b);

} // namespace ferry
