#pragma once

#include "runtime/mapping/clauses.h"
#include "runtime/mapping/entry.h"

namespace ferry {

/// What one construct does with one entry, however many of its items name it.
struct Use {
  /// Null until a missing range has been created, and for good if it was merged into another use.
  Entry *entry = nullptr;
  /// The entry's uploads by other constructs, and its visits, when this construct found it.
  Arrival arrival;
  std::uint64_t visits = 0;

  Range range;
  /// For a missing range: how to create it. The device address keeps the host's remainder modulo `alignment`.
  Address base = 0;
  std::uint16_t alignment = 1;
  bool pointer_only = false, firstprivate = false;
  /// A missing range that overlaps another becomes part of that one's use.
  std::optional<std::uint32_t> merged_into;

  /// This construct creates the entry.
  bool fresh = false;
  /// Which of the entry's counts change.
  bool counted = false, held = false, deletes = false;
  /// Whether any item is `to`, or `from`.
  bool uploads = false, downloads = false;
  /// This construct took the last reference.
  bool gone = false;
};

/// A construct's items, matched with entries. It keeps its storage from one construct to the next.
struct Plan {
  static constexpr std::uint32_t none = UINT32_MAX;

  /// Indices into `uses`: the entry with the item's bytes, and the one with its pointer.
  struct Match {
    std::uint32_t object = none, holder = none;
  };

  Clauses clauses;
  std::vector<Match> matches; ///< one for each item
  std::vector<Use> uses;

  /// What the device calls item `index`'s base. Whatever is not mapped keeps its host value.
  Address device_base(std::size_t index) const {
    const Address base = clauses.items[index].base;
    const std::uint32_t object = matches[index].object;
    return object == none ? base : uses[object].entry->device_address(base);
  }
};

} // namespace ferry
