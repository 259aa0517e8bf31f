#pragma once

#include "runtime/mapping/clauses.h"
#include "runtime/mapping/entry.h"

namespace ferry {

/// What one construct does with one entry, however many of its items name it.
struct Use {
  /// Null until the entry for a missing range has been created. It stays null if the use has been merged.
  Entry *entry = nullptr;
  /// The entry's `upload_ticket` and `visits`, as of this construct's visit.
  UploadTicket upload_ticket;
  std::uint64_t visits = 0;

  Range range;
  /// For a missing range: how to create it. The device address keeps the host's remainder modulo `alignment`.
  Address base = 0;
  const char *name = nullptr;
  std::uint16_t alignment = 1;
  bool pointer_only = false;
  bool firstprivate = false;
  /// A missing range that overlaps another becomes part of that one's use.
  std::optional<std::uint32_t> merged_into;

  /// This construct creates the entry.
  bool fresh = false;
  /// The entry was `lasting` when this construct found it.
  bool lasting = false;
  /// Which of the entry's counts change.
  bool counted = false;
  bool held = false;
  bool deletes = false;
  /// Whether any item is `to`, or `from`.
  bool uploads = false;
  bool downloads = false;
  /// This construct has lowered the entry's counts to 0.
  bool gone = false;
  /// The kernel does not use the entry, which this construct has created. So nothing is copied either way.
  bool withdrawn = false;
};

/// A construct's items, matched with entries. It keeps its storage from one construct to the next.
struct Plan {
  static constexpr std::uint32_t none = UINT32_MAX;

  /// Indices into `uses`: the entry with the item's bytes, and the one with its pointer.
  struct Match {
    std::uint32_t object = none;
    std::uint32_t holder = none;
  };

  Clauses clauses;
  /// The compiler's ";file;function;line;column;;", or null.
  const char *location = nullptr;
  std::vector<Match> matches; ///< one for each item
  std::vector<Use> uses;

  /// The device address of item `index`'s base. Whatever is not mapped keeps its host value.
  Address device_base(std::size_t index) const {
    const Address base = clauses.items[index].base;
    const std::uint32_t object = matches[index].object;
    return object == none ? base : uses[object].entry->device_address(base);
  }
};

/// Bytes of one variable that move.
struct Transfer {
  /// From the first to the last byte.
  Range host;
  /// For a migration: the same address, or 0 if it goes to the host.
  Address device = 0;
  std::size_t bytes = 0;
  const char *name = nullptr;
  /// It is part of creating or removing the mapping.
  bool bounds_mapping = false;
  /// The host's side of a construct's strided transfer.
  const StridedCopy *shape = nullptr;

  bool is_strided() const { return bytes != host.size; }
};

/// The pointers that a kernel gets with their host value, since they matched no mapping.
inline std::vector<const MapItem *> unmapped_arguments(const Plan &plan) {
  std::vector<const MapItem *> items;
  for (std::size_t index = 0; index < plan.matches.size(); ++index) {
    const MapItem &item = plan.clauses.items[index];
    if ((item.flags.parameter || item.flags.captured) && !item.flags.literal && !item.flags.firstprivate &&
        item.base != 0 && plan.matches[index].object == Plan::none)
      items.push_back(&item);
  }
  return items;
}

} // namespace ferry
