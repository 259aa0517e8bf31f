// A construct's data clauses in Ferry's own form, the same for every compiler.
#pragma once

#include "plugin/drivers/common/copy_shapes.h"
#include "support/base/range.h"

#include <string>
#include <vector>

namespace ferry {

enum class ConstructKind : std::uint8_t { target, enter_data, exit_data, update };

/// "'a[0:n]' (800 bytes at 0x1000)"
std::string describe_variable(const char *name, Range range);

struct MapFlags {
  bool to : 1 = false;
  bool from : 1 = false;
  bool always : 1 = false;
  bool deletes : 1 = false;
  bool present : 1 = false;
  bool close : 1 = false;
  /// Uses the entry's second count, which `delete` and `exit data` cannot lower (ompx_hold).
  bool hold : 1 = false;
  /// The compiler added it, so it may name more than is mapped.
  bool implicit : 1 = false;

  /// The kernel takes the item's device base as its next argument.
  bool parameter : 1 = false;
  /// The program wants the device base back (use_device_ptr, use_device_addr).
  bool returned : 1 = false;
  /// `base` is a value to pass as it is; there is nothing to map.
  bool literal : 1 = false;
  /// Gets a copy of its own for one kernel, outside the present table.
  bool firstprivate : 1 = false;
  /// Finds an entry but leaves its counts alone.
  bool uncounted : 1 = false;
  /// Is left out unless its range is mapped already.
  bool if_present : 1 = false;
  /// `pointer` is mapped along with the item, if nothing else maps it.
  bool maps_pointer : 1 = false;
  /// The item only attaches `pointer`, and only if both that and the start of `range` are mapped.
  bool attach_only : 1 = false;
  /// It attaches `pointer` only if this construct maps that anew.
  bool attach_if_new : 1 = false;
  /// `pointer` is a lambda's capture, so it may lie in a firstprivate item.
  bool captured : 1 = false;
  /// Part of a Fortran descriptor, which the compiler has made `always`.
  bool descriptor : 1 = false;
  /// Only part of `range` moves: the next of the clauses' shapes says which.
  bool strided : 1 = false;
};

struct MapItem {
  /// The host bytes. An empty range only looks its address up.
  Range range;
  /// The address that the program indexes from: `a`, for `a[5:10]`.
  Address base = 0;
  /// Where the host keeps the pointer to attach to this item, or 0.
  Address pointer = 0;
  /// The compiler's ";expression;file;line;column;;", if it was given debug information.
  const char *name = nullptr;
  MapFlags flags;

  std::string describe() const { return describe_variable(name, range); }
};

/// The part of a struct that holds the pointer of `items[item]`, which the construct does not map.
struct PointerSpan {
  std::size_t item = 0;
  Range range;
  /// The struct's address.
  Address base = 0;
};

struct Clauses {
  std::vector<MapItem> items;
  /// For the strided items, in order. Both sides of a shape are the host's.
  std::vector<StridedCopy> shapes;
  std::vector<PointerSpan> pointer_spans;

  void clear() {
    items.clear();
    shapes.clear();
    pointer_spans.clear();
  }
};

} // namespace ferry
