#pragma once

#include "runtime/mapping/matcher.h"
#include "support/base/no_copy.h"

namespace ferry {

/// Applies OpenMP's rules for presence and reference counts to a plan. It makes no driver call, and each of
/// its steps is atomic. One thread uses a planner at a time.
class Planner {
public:
  FERRY_NO_COPY(Planner);

  Planner(PresentTable &table, Plan &plan) : table_(table), plan_(plan), matcher_(table, plan) {}
  ~Planner();

  /// Matches the items with entries, and takes a reference to each. With `rules.create`, as on entry to a
  /// construct, it also creates the missing entries, gives them `upload_ticket`, and raises the counts.
  /// Returns false if an entry is retiring, and throws if an item is illegal; either way nothing has changed.
  bool acquire(Matcher::Rules rules, UploadTicket upload_ticket);

  /// Lowers the counts, and marks the uses that are `gone`. A gone entry that has something to download stays
  /// listed, as retiring. Returns whether a download that was predicted at the launch is still right: among
  /// the entries to download, exactly the fresh ones are gone, and no other construct has visited any.
  bool release();

  /// For a region that has no download: while its kernel is still queued, removes its fresh entries and, with
  /// `all`, lowers its other counts too. `release` then leaves those alone. Returns false, and changes
  /// nothing, if a fresh entry would stay mapped or any other entry would be removed.
  bool release_early(bool all);

  /// Removes entries that this construct has created and not yet uploaded. Returns false, and changes
  /// nothing, if another construct has found one. `as_retiring` is for variables that the caller will write
  /// by other means: their entries stay listed until `retire`, so that other constructs wait for the new
  /// value.
  bool withdraw(std::span<const std::uint32_t> uses, bool as_retiring = false);

  /// Unlists the retiring entries and drops its references. Returns the entries that nobody references any
  /// more. The caller frees their device memory before it next uses the planner.
  std::span<Entry *const> retire();

private:
  void create_entries(UploadTicket upload_ticket);
  void note_roles();
  void visit_entries(bool raise_counts);
  void lower_counts(Use &use) const;
  Entry &new_entry();
  void unlist(Entry &entry);
  void recycle_dead();

  PresentTable &table_;
  Plan &plan_;
  Matcher matcher_;
  bool is_region_ = false;
  /// Entries to reuse, so that a warm construct allocates nothing.
  std::vector<Entry *> spare_;
  std::vector<Entry *> dead_;
};

} // namespace ferry
