// Entries that no construct creates or removes: declare target variables, and associated pointers.
#pragma once

#include "runtime/mapping/present_table.h"

namespace ferry {

/// Lists `host` as mapped to `device`, and returns nothing. If an entry already overlaps `host`, nothing is
/// listed, and the result is that entry's host range and its device address (0 unless it is permanent).
std::optional<std::pair<Range, Address>> add_permanent(PresentTable &table, Entry::Origin origin, Range host,
                                                       Address device, const char *name = nullptr);

enum class Removal : std::uint8_t { removed, absent, other_origin, held };

/// Unlists the entry of that origin that starts at `host`.
Removal remove_permanent(PresentTable &table, Entry::Origin origin, Address host);

/// The device address of a present host address, or 0.
/// `exposes` marks the entry as exposed, for a caller that passes the address on to the program.
Address mapped_address(PresentTable &table, Address host, bool exposes = false);

} // namespace ferry
