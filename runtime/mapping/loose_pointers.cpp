#include "runtime/mapping/loose_pointers.h"

#include "runtime/mapping/present_table.h"

namespace ferry {
namespace {

MapItem make_attachment(Address place, Address value, Address section) {
  return {.range = {section, 0},
          .base = value,
          .pointer = place,
          .flags = {.implicit = true, .uncounted = true, .attach_only = true, .attach_if_new = true}};
}

bool stays_mapped(PresentTable &table, Address address) {
  PresentTable::Lock lock(table, PresentTable::shard_of(address));
  const Entry *entry = table.find(address);
  return entry != nullptr && lock.extend(PresentTable::shard_of(entry->host.begin)) && entry->lasting();
}

} // namespace

void LoosePointers::add(const Plan &plan) {
  const std::lock_guard lock(mutex_);
  for (const PointerSpan &span : plan.clauses.pointer_spans) {
    const auto [object, holder] = plan.matches[span.item];
    if (object == Plan::none || holder != Plan::none)
      continue;
    const MapItem &item = plan.clauses.items[span.item];
    const Entry *array = plan.uses[object].entry;
    by_place_[item.pointer] = {array, item.base, item.range.begin, span};
    by_array_.insert({array, item.pointer});
    has_any_ = true;
  }
}

void LoosePointers::remove(const Entry &array) {
  const std::lock_guard lock(mutex_);
  for (auto next = by_array_.lower_bound({&array, 0}); next != by_array_.end() && next->first == &array;
       next = by_array_.erase(next))
    if (const auto found = by_place_.find(next->second);
        found != by_place_.end() && found->second.array == &array)
      by_place_.erase(found);
  has_any_ = !by_array_.empty();
}

/// An empty range stands for a pointer to a struct.
bool LoosePointers::has_pointer_for(Range range) {
  const std::lock_guard lock(mutex_);
  const auto first = by_place_.lower_bound(range.begin);
  return first != by_place_.end() &&
         (range.size != 0 ? first->first < range.end() : first->second.span.base <= range.begin);
}

/// The program may have changed the pointers since, as by swapping two.
void LoosePointers::attach_within(Range object, Clauses &clauses) {
  const std::lock_guard lock(mutex_);
  for (auto next = by_place_.lower_bound(object.begin);
       next != by_place_.end() && object.contains({next->first, sizeof(Address)}); ++next) {
    const auto &[place, pointer] = *next;
    const Address value = *pointer_to<const Address>(place);
    clauses.items.push_back(make_attachment(place, value, value + (pointer.section - pointer.value)));
  }
}

/// The struct may have been freed, so this does not read it.
void LoosePointers::map_spans_of(Address object, Clauses &clauses) {
  const std::lock_guard lock(mutex_);
  MapItem whole{.flags = {.implicit = true}};
  for (auto next = by_place_.lower_bound(object); next != by_place_.end() && next->second.span.base <= object;
       ++next) {
    const auto &[place, pointer] = *next;
    whole.range = whole.range.size != 0 ? whole.range.hull(pointer.span.range) : pointer.span.range;
    whole.base = pointer.span.base;
    clauses.items.push_back(make_attachment(place, pointer.value, pointer.section));
  }
  clauses.items.push_back(whole);
}

void LoosePointers::complete(PresentTable &table, ConstructKind kind, Clauses &clauses) {
  const std::size_t own_count = clauses.items.size();
  for (std::size_t index = 0; index < own_count; ++index) {
    const MapItem item = clauses.items[index];
    const bool is_lookup = item.range.size == 0;
    if (item.flags.literal || item.flags.firstprivate || item.range.begin == 0 ||
        (is_lookup && kind != ConstructKind::target) || !has_pointer_for(item.range) ||
        stays_mapped(table, item.range.begin))
      continue;
    clauses.items[index].flags.present = false;
    const auto covers_it = [&item](const MapItem &other) { return other.range.contains(item.range.begin); };
    if (!is_lookup)
      attach_within(item.range, clauses);
    else if (std::ranges::none_of(clauses.items, covers_it))
      map_spans_of(item.range.begin, clauses);
  }
}

} // namespace ferry
