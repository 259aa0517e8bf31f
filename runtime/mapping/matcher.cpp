#include "runtime/mapping/matcher.h"

#include "runtime/mapping/source_text.h"
#include "runtime/mapping/table_text.h"
#include "support/base/error.h"

namespace ferry {
namespace {

Range slot_of(const MapItem &item) { return {item.pointer, sizeof(Address)}; }

/// The program may rely on the alignment of either address.
std::uint16_t alignment_of(Range range, Address base) {
  const auto alignment = [](Address address) {
    return (address | Pool::alignment) & -(address | Pool::alignment);
  };
  return static_cast<std::uint16_t>(std::max(alignment(range.begin), alignment(base)));
}

[[noreturn]] void refuse_absent(const MapItem &item) {
  fail("{} has the 'present' modifier, but is not mapped on the device{}", item.describe(),
       help("map it first, with 'target enter data' or 'target data'"));
}

} // namespace

PresentTable::Shards Matcher::first_shards() const {
  PresentTable::Shards shards = 0;
  for (const MapItem &item : plan_.clauses.items)
    if (!item.flags.literal && !item.flags.firstprivate)
      shards |= PresentTable::shard_of(item.range.begin);
  return shards;
}

bool Matcher::match(PresentTable::Lock &lock, Rules rules) {
  lock_ = &lock;
  rules_ = rules;
  Outcome outcome = Outcome::stale;
  while (outcome == Outcome::stale)
    outcome = match_items();
  if (outcome == Outcome::matched && misses_.size() > 1)
    merge_misses();
  return outcome == Outcome::matched;
}

Matcher::Outcome Matcher::match_items() {
  const std::vector<MapItem> &items = plan_.clauses.items;
  plan_.matches.assign(items.size(), {});
  plan_.uses.clear();
  misses_.clear();
  last_holder_ = last_object_ = last_firstprivate_ = Plan::none;

  for (std::size_t index = 0; index < items.size(); ++index) {
    const MapItem &item = items[index];
    auto &[object, holder] = plan_.matches[index];
    if (item.flags.literal)
      continue;
    if (item.range.wraps() || item.range.size > PTRDIFF_MAX)
      fail("{} wraps around the address space; is its length negative?", item.describe());
    if (item.flags.firstprivate) {
      if (item.range.size == 0)
        continue;
      last_firstprivate_ = object = add_fresh_use(item.range, item.base, item.name);
      plan_.uses[object].firstprivate = true;
      continue;
    }
    Outcome outcome = item.pointer != 0 ? match_holder(item, holder) : Outcome::matched;
    if (outcome == Outcome::matched)
      outcome = item.range.size == 0 ? match_address(item, object) : match_range(item, object);
    if (outcome != Outcome::matched)
      return outcome;
  }
  return Outcome::matched;
}

Matcher::Outcome Matcher::match_holder(const MapItem &item, std::uint32_t &use) {
  const Range slot = slot_of(item);
  if (item.flags.captured && last_firstprivate_ != Plan::none &&
      plan_.uses[last_firstprivate_].range.contains(slot)) {
    use = last_firstprivate_;
    return Outcome::matched;
  }
  Outcome outcome = Outcome::matched;
  if (!matches_recent(slot, use)) {
    if (!lock_->extend(PresentTable::shards_of(slot)))
      return Outcome::stale;
    Entry *entry = table_.find_overlap(slot);
    if (entry != nullptr && entry->host.contains(slot)) {
      outcome = adopt(*entry, use);
    } else if (entry == nullptr && item.flags.maps_pointer && rules_.create && !rules_.unified) {
      outcome = miss(slot, slot.begin, item.name, use);
      if (outcome == Outcome::matched)
        plan_.uses[use].pointer_only = true;
    }
  }
  if (use != Plan::none)
    last_holder_ = use;
  return outcome;
}

Matcher::Outcome Matcher::match_address(const MapItem &item, std::uint32_t &use) {
  // The item before has usually just named the pointee.
  if (item.flags.attach_only && matches_recent({item.range.begin, 1}, use))
    return Outcome::matched;
  Entry *entry = item.range.begin != 0 ? table_.find_extended(item.range.begin) : nullptr;
  if (entry == nullptr) {
    if (item.flags.present && !rules_.unified && item.range.begin != 0)
      refuse_absent(item);
    return Outcome::matched;
  }
  // A range that this construct creates may be a better match than a neighbour's extended range.
  return entry->host.contains(item.range.begin) ? adopt(*entry, use) : lock_and_check(*entry);
}

Matcher::Outcome Matcher::match_range(const MapItem &item, std::uint32_t &use) {
  const Range range = item.range;
  if (matches_recent(range, use) && !(item.flags.present && plan_.uses[use].fresh)) {
    plan_.uses[use].pointer_only = false;
    // The compiler gives no name to the item for a whole struct, only to those for its members.
    if (plan_.uses[use].fresh && is_nameless(plan_.uses[use].name))
      plan_.uses[use].name = item.name;
    return Outcome::matched;
  }
  use = Plan::none;
  Entry *entry = table_.find(range.begin);
  if (entry == nullptr) {
    if (!lock_->extend(PresentTable::shards_of(range)))
      return Outcome::stale;
    entry = table_.find_overlap(range);
  }

  Outcome outcome = Outcome::matched;
  if (entry == nullptr) {
    if (rules_.unified && !item.flags.close)
      return Outcome::matched;
    if (item.flags.present)
      refuse_absent(item);
    if (!rules_.create || item.flags.if_present)
      return Outcome::matched;
    if (range.begin == 0)
      fail("{} cannot be mapped: its pointer is null", item.describe());
    // Flang names an array's descriptor, but not its data.
    const bool borrows_name = item.pointer != 0 && last_holder_ != Plan::none && is_nameless(item.name);
    outcome = miss(range, item.base, borrows_name ? plan_.uses[last_holder_].name : item.name, use);
  } else if (entry->host.contains(range)) {
    outcome = adopt(*entry, use);
  } else if (item.flags.implicit) {
    outcome = match_implicit_part(item, *entry, use);
  } else {
    outcome = match_part(item, *entry, use);
  }
  if (use != Plan::none)
    last_object_ = use;
  return outcome;
}

/// A kernel finds all of the item from one address, which cannot serve two mappings. Those that the program
/// has associated may lie as far apart on the device as on the host, and a pointer's own is never used in
/// that way.
Matcher::Outcome Matcher::match_implicit_part(const MapItem &item, Entry &entry, std::uint32_t &use) {
  if (!rules_.create)
    return adopt(entry, use);
  if (!lock_->extend(PresentTable::shards_of(item.range)))
    return Outcome::stale;
  const auto is_own = [](const Entry &part) {
    return part.origin == Entry::Origin::mapped && !part.pointer_only;
  };
  if (const Entry *other = find_other_part(item.range, entry);
      other != nullptr && is_own(entry) && is_own(*other)) {
    for (const Entry *part : {&std::as_const(entry), other})
      if (const Outcome outcome = lock_and_check(*part); outcome != Outcome::matched)
        return outcome;
    fail("{} is mapped in separate parts, and a kernel can reach only one{}{}{}", item.describe(),
         note("one is " + describe_entry(entry)), note("another is " + describe_entry(*other)),
         help("map all of it before its parts, or name the part that the kernel uses in a 'map' clause; if "
              "the other is no part of it, its declared size is too large"));
  }
  return adopt(entry, use);
}

const Entry *Matcher::find_other_part(Range range, const Entry &entry) const {
  const Range mapped = range.intersection(entry.host);
  for (const Range rest :
       {Range::between(range.begin, mapped.begin), Range::between(mapped.end(), range.end())})
    if (const Entry *other = rest.size != 0 ? table_.find_overlap(rest) : nullptr)
      return other;
  return nullptr;
}

/// An update or exit acts on the part that is mapped, as it does for a structure that is mapped in part.
Matcher::Outcome Matcher::match_part(const MapItem &item, Entry &entry, std::uint32_t &use) {
  if (!lock_->extend(PresentTable::shards_of(item.range)))
    return Outcome::stale;
  if (const Outcome outcome = lock_and_check(entry); outcome != Outcome::matched)
    return outcome;
  const std::string conflict = fmt::format("{} overlaps a mapping without lying inside it{}", item.describe(),
                                           note("the mapping is " + describe_entry(entry)));
  if (rules_.create || item.flags.present || item.flags.strided)
    fail("{}{}", conflict,
         help("a mapping cannot be extended; map the whole range first, or release the other"));
  if (const Entry *other = find_other_part(item.range, entry))
    fail("{}{}{}", conflict, note("it also overlaps " + describe_entry(*other)),
         help("name each mapping's part as an item of its own"));
  return adopt(entry, use);
}

bool Matcher::matches_recent(Range range, std::uint32_t &use) const {
  for (const std::uint32_t recent : {last_holder_, last_object_})
    if (recent != Plan::none && plan_.uses[recent].range.contains(range)) {
      use = recent;
      return true;
    }
  return false;
}

Matcher::Outcome Matcher::lock_and_check(const Entry &entry) {
  if (!lock_->extend(PresentTable::shard_of(entry.host.begin)))
    return Outcome::stale;
  return entry.retiring || (rules_.lasting_only && !entry.lasting()) ? Outcome::retiring : Outcome::matched;
}

Matcher::Outcome Matcher::adopt(Entry &entry, std::uint32_t &use) {
  const Outcome outcome = lock_and_check(entry);
  if (outcome == Outcome::matched)
    use = use_of(entry);
  return outcome;
}

Matcher::Outcome Matcher::miss(Range range, Address base, const char *name, std::uint32_t &use) {
  if (!lock_->extend(PresentTable::shards_of(extended_range(range, base))))
    return Outcome::stale;
  use = add_fresh_use(range, base, name);
  misses_.push_back({range.begin, use});
  return Outcome::matched;
}

std::uint32_t Matcher::use_of(Entry &entry) {
  // `entry.use` may be left over from another plan, so it is trusted only if this plan agrees.
  if (entry.use >= plan_.uses.size() || plan_.uses[entry.use].entry != &entry) {
    entry.use = static_cast<std::uint32_t>(plan_.uses.size());
    plan_.uses.push_back({.entry = &entry, .range = entry.host});
  }
  return entry.use;
}

std::uint32_t Matcher::add_fresh_use(Range range, Address base, const char *name) {
  plan_.uses.push_back(
      {.range = range, .base = base, .name = name, .alignment = alignment_of(range, base), .fresh = true});
  return static_cast<std::uint32_t>(plan_.uses.size() - 1);
}

void Matcher::merge_misses() {
  if (!std::ranges::is_sorted(misses_, {}, &Miss::begin))
    std::ranges::sort(misses_, {}, &Miss::begin);
  bool merged = false;
  std::uint32_t open = misses_.front().use;
  for (const Miss &next : std::span(misses_).subspan(1)) {
    Use &whole = plan_.uses[open];
    Use &part = plan_.uses[next.use];
    if (!whole.range.overlaps(part.range)) {
      open = next.use;
      continue;
    }
    whole.range = whole.range.hull(part.range);
    whole.base = std::min(whole.base, part.base);
    whole.alignment = std::max(whole.alignment, part.alignment);
    whole.pointer_only = whole.pointer_only && part.pointer_only;
    part.merged_into = open;
    part.fresh = false;
    merged = true;
  }
  if (!merged)
    return;
  for (Plan::Match &match : plan_.matches)
    for (std::uint32_t *use : {&match.object, &match.holder})
      if (*use != Plan::none)
        *use = plan_.uses[*use].merged_into.value_or(*use);
}

void Matcher::match_leftovers() {
  // An entry that is found here has either passed `lock_and_check` during `match`, or has been created since.
  const std::vector<MapItem> &items = plan_.clauses.items;
  for (std::size_t index = 0; index < items.size(); ++index) {
    const MapItem &item = items[index];
    auto &[object, holder] = plan_.matches[index];
    if (item.flags.literal || item.flags.firstprivate)
      continue;
    if (object == Plan::none && item.range.begin != 0) {
      Entry *entry =
          item.range.size == 0 ? table_.find_extended(item.range.begin) : table_.find(item.range.begin);
      if (entry != nullptr && (item.range.size == 0 || entry->host.contains(item.range)))
        object = use_of(*entry);
    }
    if (holder == Plan::none && item.pointer != 0)
      if (Entry *entry = table_.find(item.pointer); entry != nullptr && entry->host.contains(slot_of(item)))
        holder = use_of(*entry);
  }
}

} // namespace ferry
