#include "runtime/mapping/present_table.h"

#include <bit>

namespace ferry {
namespace {

template <class Visit> void for_each_index(PresentTable::Shards shards, Visit visit) {
  for (; shards != 0; shards &= shards - 1)
    visit(std::countr_zero(shards));
}

} // namespace

PresentTable::Lock::Lock(PresentTable &table, Shards shards) : table_(table) {
  if (shards != 0)
    wait_until([&] { return try_take(shards); });
}

bool PresentTable::Lock::try_take(Shards shards) {
  for (Shards locked = table_.locked_.load(std::memory_order_relaxed); (locked & shards) == 0;)
    if (table_.locked_.compare_exchange_weak(locked, locked | shards, std::memory_order_acquire)) {
      held_ |= shards;
      return true;
    }
  return false;
}

bool PresentTable::Lock::take_more(Shards shards) {
  if (try_take(shards & ~held_))
    return true;
  // Nobody waits while holding a shard, so there can be no deadlock.
  const Shards wanted = held_ | shards;
  release();
  wait_until([&] { return try_take(wanted); });
  return false;
}

void PresentTable::Lock::release() {
  if (held_ != 0)
    table_.locked_.fetch_and(~std::exchange(held_, 0), std::memory_order_release);
}

PresentTable::~PresentTable() {
  for (const Entry *entry : entries())
    delete entry;
}

PresentTable::Shards PresentTable::shards_of(Range range) {
  const std::size_t stripes = (range.end() - 1) / stripe - range.begin / stripe + 1;
  if (stripes >= shard_count)
    return all_shards;
  const Shards run = (Shards{1} << stripes) - 1;
  const unsigned first = index_of(range.begin);
  return (run << first | run >> (shard_count - first)) & all_shards;
}

Entry *PresentTable::find(Address address) const {
  const auto *found = shards_[index_of(address)].entries.find(address);
  return found != nullptr ? found->value : nullptr;
}

Entry *PresentTable::find_extended(Address address) const {
  const auto &listed = shards_[index_of(address)].entries;
  const auto reaches = [address](auto at) {
    return extended_range(at->range, at->value->base).contains(address);
  };
  const auto above = listed.at_or_above(address);
  if (above != listed.end() && reaches(above))
    return above->value;
  if (above != listed.begin() && reaches(std::prev(above)))
    return std::prev(above)->value;
  return nullptr;
}

Entry *PresentTable::find_overlap(Range range) const {
  const RangeItem<Entry *> *lowest = nullptr;
  for_each_index(shards_of(range), [&](int index) {
    const auto *found = shards_[index].entries.first_overlap(range);
    if (found != nullptr && (lowest == nullptr || found->range.begin < lowest->range.begin))
      lowest = found;
  });
  return lowest != nullptr ? lowest->value : nullptr;
}

void PresentTable::insert(Entry &entry) {
  for_each_index(shards_of(entry), [&](int index) {
    auto &listed = shards_[index].entries;
    listed.insert_unused(listed.end(), entry.host, &entry);
  });
  entry.listed = true;
  entry.references.fetch_add(1, std::memory_order_relaxed);
}

void PresentTable::erase(Entry &entry) {
  for_each_index(shards_of(entry), [&](int index) { shards_[index].entries.erase(entry.host.begin); });
  entry.listed = false;
  loose_pointers.forget(entry);
}

std::vector<Entry *> PresentTable::entries() const {
  std::vector<Entry *> all;
  for (unsigned index = 0; index < shard_count; ++index)
    for (const auto &[host, entry] : shards_[index].entries)
      if (index_of(host.begin) == index)
        all.push_back(entry);
  std::ranges::sort(all, {}, [](const Entry *entry) { return entry->host.begin; });
  return all;
}

} // namespace ferry
