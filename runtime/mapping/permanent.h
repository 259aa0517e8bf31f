// Entries that no construct creates or removes: declare target variables, and associated pointers.
#pragma once

#include "runtime/mapping/present_table.h"

namespace ferry {

/// Lists `host` as living at `device`, and returns nothing. If an entry overlaps it, it instead returns
/// that entry's host range and, if it is permanent too, its device address.
std::optional<std::pair<Range, Address>> add_permanent(PresentTable &table, Entry::Origin origin, Range host,
                                                       Address device, const char *name = nullptr);

enum class Removal : std::uint8_t { removed, absent, other_origin, held };

/// Unlists the entry of that origin that starts at `host`.
Removal remove_permanent(PresentTable &table, Entry::Origin origin, Address host);

/// The device address of a present host address, or 0.
/// With `exposes`, the answer is for the program.
Address mapped_address(PresentTable &table, Address host, bool exposes = false);

} // namespace ferry
