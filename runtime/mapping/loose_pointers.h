#pragma once

#include "runtime/mapping/plan.h"

#include <absl/container/btree_set.h>

#include <mutex>

namespace ferry {

class PresentTable;

/// A pointer is *loose* if `enter data map(to: s->p[0:n])` has mapped its array, but not its struct. OpenMP
/// leaves it at that. Clang 19 maps the pointer too, and programs rely on it. So until the array goes, Ferry
/// attaches such a pointer in any mapping that is made around it. Thread-safe.
class LoosePointers {
public:
  /// For a plan that has been matched.
  void note(const Plan &plan) {
    if (!plan.clauses.pointer_spans.empty())
      add(plan);
  }
  /// For an entry that is being unlisted.
  void forget(const Entry &array) {
    if (has_any_)
      remove(array);
  }
  /// Adds the items that attach loose pointers. The caller holds no lock of the table.
  void add_items(PresentTable &table, ConstructKind kind, Clauses &clauses) {
    if (has_any_) [[unlikely]]
      complete(table, kind, clauses);
  }

private:
  struct Pointer {
    const Entry *array;
    /// Its value, and the start of the section.
    Address value;
    Address section;
    PointerSpan span;
  };

  void add(const Plan &plan);
  void remove(const Entry &array);
  void complete(PresentTable &table, ConstructKind kind, Clauses &clauses);
  bool has_pointer_for(Range range);
  void attach_within(Range object, Clauses &clauses);
  void map_spans_of(Address object, Clauses &clauses);

  std::atomic<bool> has_any_{false}; // changed under mutex_
  /// Taken after the table's locks.
  std::mutex mutex_;
  absl::btree_map<Address, Pointer> by_place_;                  // guarded by mutex_
  absl::btree_set<std::pair<const Entry *, Address>> by_array_; // guarded by mutex_
};

} // namespace ferry
