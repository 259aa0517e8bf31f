#include "runtime/mapping/planner.h"

namespace ferry {
namespace {

constexpr std::size_t most_spare_entries = 16384;

bool changes_counts(const Use &use) { return (use.counted || use.held) && !use.firstprivate; }

std::size_t counts_of(const Use &use) { return (use.counted ? 1 : 0) + (use.held ? 1 : 0); }

/// The shards for lowering the counts, as far as they are known without a lock.
PresentTable::Shards shards_to_release(std::span<const Use> uses) {
  PresentTable::Shards shards = 0;
  for (const Use &use : uses)
    if (changes_counts(use))
      shards |= use.fresh ? PresentTable::shards_of(*use.entry) : PresentTable::shard_of(use.range.begin);
  return shards;
}

/// Whether releasing `use` lowers both of the entry's counts to 0. The caller holds the entry's shard.
bool is_last(const Use &use) {
  const Entry &entry = *use.entry;
  if (entry.permanent() || !entry.listed || entry.retiring)
    return false;
  const bool count_ends = entry.count == 0 || (use.counted && (entry.count == 1 || use.deletes));
  const bool holds_end = entry.holds == 0 || (use.held && entry.holds == 1);
  return count_ends && holds_end;
}

} // namespace

Planner::~Planner() {
  for (const auto *entries : {&spare_, &dead_})
    for (const Entry *entry : *entries)
      delete entry;
}

bool Planner::acquire(Matcher::Rules rules, UploadTicket upload_ticket) {
  recycle_dead();
  is_region_ = rules.region;
  PresentTable::Lock lock(table_, matcher_.first_shards());
  if (!matcher_.match(lock, rules))
    return false;
  create_entries(upload_ticket);
  matcher_.match_leftovers();
  note_roles();
  visit_entries(rules.create);
  return true;
}

Entry &Planner::new_entry() {
  if (spare_.empty())
    return *new Entry;
  Entry *entry = spare_.back();
  spare_.pop_back();
  std::destroy_at(entry);
  return *std::construct_at(entry);
}

void Planner::recycle_dead() {
  for (Entry *entry : dead_) {
    if (spare_.size() < most_spare_entries)
      spare_.push_back(entry);
    else
      delete entry;
  }
  dead_.clear();
}

void Planner::create_entries(UploadTicket upload_ticket) {
  for (Use &use : plan_.uses) {
    if (!use.fresh)
      continue;
    Entry &entry = new_entry();
    entry.host = use.range;
    entry.base = use.base;
    entry.origin = use.firstprivate ? Entry::Origin::firstprivate : Entry::Origin::mapped;
    entry.pointer_only = use.pointer_only;
    entry.name = use.name;
    entry.location = plan_.location;
    entry.upload_ticket = upload_ticket;
    entry.use = static_cast<std::uint32_t>(&use - plan_.uses.data());
    use.entry = &entry;
    if (!use.firstprivate)
      table_.insert(entry);
  }
}

void Planner::note_roles() {
  for (std::size_t index = 0; index < plan_.matches.size(); ++index) {
    const MapFlags flags = plan_.clauses.items[index].flags;
    const auto count = [flags](Use &use) {
      if (flags.uncounted)
        return;
      (flags.hold ? use.held : use.counted) = true;
      use.deletes |= flags.deletes;
    };
    const auto [object, holder] = plan_.matches[index];
    if (object != Plan::none) {
      Use &use = plan_.uses[object];
      count(use);
      use.uploads |= flags.to;
      use.downloads |= flags.from;
    }
    if (holder != Plan::none) {
      Use &use = plan_.uses[holder];
      // A pointer that the program mapped itself is the program's to unmap.
      if (flags.maps_pointer && use.entry->pointer_only)
        count(use);
      use.uploads = true;
    }
  }
}

void Planner::visit_entries(bool raise_counts) {
  for (Use &use : plan_.uses) {
    if (use.entry == nullptr)
      continue;
    Entry &entry = *use.entry;
    entry.references.fetch_add(1, std::memory_order_relaxed);
    use.visits = ++entry.visits;
    if (!use.fresh) {
      if (entry.upload_ticket.is_finished())
        entry.upload_ticket = {};
      use.upload_ticket = entry.upload_ticket;
      use.lasting = entry.lasting();
    }
    if (raise_counts && changes_counts(use)) {
      entry.count += use.counted ? 1 : 0;
      entry.holds += use.held ? 1 : 0;
      if (is_region_)
        entry.region_counts += counts_of(use);
    }
  }
}

void Planner::unlist(Entry &entry) {
  table_.erase(entry);
  // The construct's own reference remains.
  entry.references.fetch_sub(1, std::memory_order_relaxed);
}

void Planner::lower_counts(Use &use) const {
  Entry &entry = *use.entry;
  use.gone = is_last(use);
  if (use.counted && entry.count != 0)
    entry.count = use.deletes ? 0 : entry.count - 1;
  if (use.held && entry.holds != 0)
    --entry.holds;
  if (is_region_)
    entry.region_counts -= counts_of(use);
}

bool Planner::release_early(bool all) {
  const auto is_due = [all](const Use &use) { return changes_counts(use) && (all || use.fresh); };
  if (std::ranges::none_of(plan_.uses, is_due))
    return true;
  const PresentTable::Lock lock(table_, shards_to_release(plan_.uses));
  if (std::ranges::any_of(plan_.uses,
                          [&](const Use &use) { return is_due(use) && is_last(use) != use.fresh; }))
    return false;
  for (Use &use : plan_.uses) {
    if (!is_due(use))
      continue;
    lower_counts(use);
    use.counted = use.held = false;
    if (!use.gone)
      continue;
    unlist(*use.entry);
    // Its `from` items move no bytes, as they hold only attached pointers. `retire` must not unlist it again.
    use.downloads = false;
  }
  return true;
}

bool Planner::withdraw(std::span<const std::uint32_t> uses, bool as_retiring) {
  const PresentTable::Lock lock(table_, shards_to_release(plan_.uses));
  if (!std::ranges::all_of(uses, [this](std::uint32_t index) {
        const Use &use = plan_.uses[index];
        return use.firstprivate || use.withdrawn ||
               (changes_counts(use) && is_last(use) && use.visits == use.entry->visits);
      }))
    return false;
  for (const std::uint32_t index : uses) {
    Use &use = plan_.uses[index];
    if (std::exchange(use.withdrawn, true))
      continue;
    use.downloads = as_retiring;
    if (!changes_counts(use))
      continue;
    lower_counts(use);
    use.counted = false;
    use.held = false;
    if (as_retiring)
      use.entry->retiring = true;
    else
      unlist(*use.entry);
  }
  return true;
}

bool Planner::release() {
  PresentTable::Lock lock(table_, shards_to_release(plan_.uses));
  const auto holds_enough = [&](const Use &use) {
    return use.fresh || !changes_counts(use) || !is_last(use) ||
           lock.extend(PresentTable::shards_of(*use.entry));
  };
  while (!std::ranges::all_of(plan_.uses, holds_enough)) {
  }

  bool undisturbed = true;
  for (Use &use : plan_.uses) {
    if (!changes_counts(use))
      continue;
    Entry &entry = *use.entry;
    lower_counts(use);
    if (use.downloads)
      undisturbed = undisturbed && use.gone == use.fresh && use.visits == entry.visits;
    if (use.gone && use.downloads)
      entry.retiring = true;
    else if (use.gone)
      unlist(entry);
  }
  return undisturbed;
}

std::span<Entry *const> Planner::retire() {
  PresentTable::Shards shards = 0;
  for (const Use &use : plan_.uses)
    if (use.gone && use.downloads)
      shards |= PresentTable::shards_of(*use.entry);
  {
    const PresentTable::Lock lock(table_, shards);
    for (const Use &use : plan_.uses)
      if (use.gone && use.downloads)
        unlist(*use.entry);
  }
  for (const Use &use : plan_.uses)
    if (use.entry != nullptr && use.entry->references.fetch_sub(1, std::memory_order_acq_rel) == 1)
      dead_.push_back(use.entry);
  plan_.uses.clear();
  return dead_;
}

} // namespace ferry
