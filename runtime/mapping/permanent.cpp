#include "runtime/mapping/permanent.h"

namespace ferry {
namespace {

/// The entry that holds `address`, with all its shards locked.
Entry *find_and_lock(const PresentTable &table, PresentTable::Lock &lock, Address address) {
  for (;;) {
    Entry *entry = table.find(address);
    if (entry == nullptr || lock.extend(PresentTable::shards_of(*entry)))
      return entry;
  }
}

} // namespace

std::optional<std::pair<Range, Address>> add_permanent(PresentTable &table, Entry::Origin origin, Range host,
                                                       Address device, const char *name) {
  auto entry = std::make_unique<Entry>();
  entry->host = host;
  entry->base = host.begin;
  entry->origin = origin;
  entry->name = name;
  entry->device = entry->block = device;

  const PresentTable::Lock lock(table, PresentTable::shards_of(host));
  if (const Entry *overlap = table.find_overlap(host))
    return std::pair(overlap->host, overlap->permanent() ? overlap->device : 0);
  table.insert(*entry.release());
  return std::nullopt;
}

Removal remove_permanent(PresentTable &table, Entry::Origin origin, Address host) {
  PresentTable::Lock lock(table, PresentTable::shard_of(host));
  Entry *entry = find_and_lock(table, lock, host);
  if (entry == nullptr || entry->host.begin != host)
    return Removal::absent;
  if (entry->origin != origin)
    return Removal::other_origin;
  if (entry->holds != 0 && origin == Entry::Origin::associated)
    return Removal::held;
  table.erase(*entry);
  if (entry->references.fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete entry;
  return Removal::removed;
}

Address mapped_address(PresentTable &table, Address host, bool exposes) {
  for (Backoff backoff;; backoff.pause()) {
    PresentTable::Lock lock(table, PresentTable::shard_of(host));
    Entry *entry = table.find(host);
    if (entry == nullptr)
      return 0;
    if (!lock.extend(PresentTable::shard_of(entry->host.begin)))
      continue;
    if (entry->retiring)
      return 0;
    if (exposes)
      entry->exposed = true;
    // Until the upload is submitted, the entry's creator may not have allocated its memory.
    if (entry->upload_ticket.is_submitted())
      return entry->device_address(host);
  }
}

} // namespace ferry
