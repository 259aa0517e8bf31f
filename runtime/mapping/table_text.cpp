#include "runtime/mapping/table_text.h"

#include "runtime/mapping/source_text.h"
#include "support/base/text.h"
#include "support/base/values.h"

namespace ferry {
namespace {

std::string describe_origin(const Entry &entry) {
  if (entry.origin == Entry::Origin::declare_target)
    return ", a declare target variable";
  if (entry.origin == Entry::Origin::associated)
    return ", from omp_target_associate_ptr";
  const std::string place = read_place(entry.location).describe();
  return place.empty() ? "" : ", mapped at " + place;
}

} // namespace

std::string name_entry(const Entry &entry) {
  return quote_expression(entry.name, fmt::format("an item of {} bytes", entry.host.size));
}

std::string describe_entry(const Entry &entry) {
  return describe_variable(entry.name, entry.host) + describe_origin(entry);
}

std::string describe_table(PresentTable &table, int device) {
  const PresentTable::Lock lock(table, PresentTable::all_shards);
  const std::vector<Entry *> entries = table.entries();
  std::string text = fmt::format("device {} has {}", device, format_count(entries.size(), "mapping"));
  for (const Entry *entry : entries)
    text += fmt::format("\n  {}: device {:#x}, count {}, holds {}", describe_entry(*entry),
                        entry->upload_ticket.is_submitted() ? entry->device : 0,
                        entry->permanent() ? "infinite" : std::to_string(entry->count), entry->holds);
  return text;
}

std::string note_largest_mappings(PresentTable &table, const Plan *own) {
  constexpr std::size_t most_listed = 5;
  const PresentTable::Lock lock(table, PresentTable::all_shards);
  std::vector<Entry *> entries = table.entries();
  std::erase_if(
      entries, [](const Entry *entry) { return entry->permanent() || !entry->upload_ticket.is_submitted(); });
  if (own != nullptr)
    for (const Use &use : own->uses)
      if (use.fresh && use.entry->device != 0 && !use.entry->upload_ticket.is_submitted())
        entries.push_back(use.entry);
  const std::size_t listed = std::min(entries.size(), most_listed);
  std::ranges::partial_sort(entries, entries.begin() + static_cast<std::ptrdiff_t>(listed), std::greater(),
                            [](const Entry *entry) { return entry->host.size; });
  std::string notes;
  for (const Entry *entry : std::span(entries).first(listed))
    notes +=
        note(fmt::format("{} are held by {}{}", format_size(entry->host.size),
                         quote_expression(entry->name, fmt::format("the item at {:#x}", entry->host.begin)),
                         describe_origin(*entry)));
  if (entries.size() > listed)
    notes += note(fmt::format("{} smaller mappings are live", entries.size() - listed));
  return notes;
}

void forget_names(PresentTable &table, Range library) {
  const PresentTable::Lock lock(table, PresentTable::all_shards);
  for (Entry *entry : table.entries())
    for (const char **text : {&entry->name, &entry->location})
      if (library.contains(address_of(*text)))
        *text = nullptr;
}

} // namespace ferry
