#include "runtime/observers/check/access_check.h"

#include "runtime/mapping/table_text.h"
#include "runtime/observers/check/host_lines.h"
#include "support/base/text.h"
#include "support/base/words.h"
#include "support/elf/loaded_objects.h"
#include "support/os/pages.h"

namespace ferry {
namespace {

std::string count_bytes(std::size_t count) { return format_count(count, "byte"); }

} // namespace

void AccessCheck::add_mapping(const Entry &entry, Shadow *shadow) {
  if (shadow != nullptr)
    shadow->track_accesses();
  const std::lock_guard lock(mutex_);
  const Range device{entry.device, entry.host.size};
  mappings_.insert(device, {device, entry.host, name_entry(entry), describe_entry(entry), shadow});
}

void AccessCheck::add_allocation(const MemoryEvent &event) {
  const std::string description = fmt::format("{} at {:#x}, allocated by {}", count_bytes(event.memory.size),
                                              event.memory.begin, describe_caller(event.caller));
  const std::lock_guard lock(mutex_);
  allocations_.insert(event.memory, {event.memory, {}, "an allocation", description});
}

void AccessCheck::remove(RangeMap<Variable> &variables, Address device_address, const std::string &how) {
  constexpr std::size_t most_remembered = 4096;
  const std::lock_guard lock(mutex_);
  const auto gone = variables.starting_at(device_address);
  if (gone == variables.end())
    return;
  if (!how.empty())
    freed_.emplace_front(std::move(gone->value)).description += ", " + how;
  variables.erase(gone);
  if (freed_.size() > most_remembered)
    freed_.pop_back();
}

void AccessCheck::set_running(const Operation *operation) {
  const std::lock_guard lock(mutex_);
  running_ = operation;
}

std::optional<AccessMonitor::Permit> AccessCheck::permit(Address address) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto *mapping = mappings_.find(address))
      return mapping->value.shadow != nullptr ? mapping->value.shadow->permit() : Permit{mapping->range};
  }
  const std::optional<Allocation> allocation = device_.device.memory().find(address);
  return allocation ? std::optional(Permit{allocation->range}) : std::nullopt;
}

void AccessCheck::report(const BadAccess &access) {
  const std::lock_guard lock(mutex_);
  const auto [what, notes] = explain(access);
  const std::string region = running_ != nullptr ? running_->place().describe() : "";
  const std::string place = access.line.empty() ? region : std::string(access.line);
  reports_.report(CheckReports::Severity::error,
                  fmt::format("{}{}the kernel {} {}", place, place.empty() ? "" : ": ",
                              access.writes ? "wrote" : "read", what),
                  note(fmt::format("{} at {:#x}, by thread {} of team {}{}", count_bytes(access.range.size),
                                   access.range.begin, access.thread, access.team,
                                   region.empty() ? "" : ", in the target region at " + region)) +
                      notes);
}

AccessCheck::Explanation AccessCheck::explain(const BadAccess &access) const {
  using Target = BadAccess::Target;
  const Variable neighbour{
      access.neighbour,
      {},
      access.neighbour_name.empty() ? "a block from malloc" : "'" + demangle(access.neighbour_name) + "'",
      fmt::format("{} at {:#x}", count_bytes(access.neighbour.size), access.neighbour.begin)};
  switch (access.target) {
  case Target::host_memory: return explain_host_address(access.range.begin);
  case Target::device_memory:
    return explain_device_address(access.range, access.neighbour.size != 0 ? &neighbour : nullptr);
  case Target::device_heap:
    if (access.neighbour.distance_to(access.range.begin) <= alignof(std::max_align_t))
      return explain_device_address(access.range, &neighbour);
    return {"memory of the device heap that is freed, or was never allocated", ""};
  case Target::other_threads_stack:
    return {"another thread's stack",
            note(fmt::format("it is thread {}'s; on a GPU, that address means each thread's own stack",
                             access.owner)) +
                help("declare the variable where the threads share it, or allocate it with malloc")};
  case Target::beyond_own_stack:
    return {"outside the thread's stack",
            help("check the index, and that the variable's function has not returned")};
  case Target::other_teams_shared_memory:
    return {"another team's shared memory", help("teams can share only mapped data and the device heap")};
  default:
    return {"outside the team's shared memory",
            help("check the index, and the size of dynamic shared memory")};
  }
}

AccessCheck::Explanation AccessCheck::explain_device_address(Range range, const Variable *candidate) const {
  for (const Variable &variable : freed_)
    if (variable.device.contains(range.begin))
      return {variable.name + ", which has been freed", note("it was " + variable.description)};

  const Variable *nearest = candidate;
  const auto consider = [&](const Variable &variable) {
    if (nearest == nullptr ||
        variable.device.distance_to(range.begin) <= nearest->device.distance_to(range.begin))
      nearest = &variable;
  };
  for (const auto *variables : {&allocations_, &mappings_})
    for (const auto &[device, variable] : *variables)
      consider(variable);
  if (nearest == nullptr)
    return {"device memory that is not allocated", ""};

  const bool is_before = range.begin < nearest->device.begin;
  const std::size_t distance = is_before
                                   ? nearest->device.begin - range.begin
                                   : std::max(range.begin, nearest->device.end()) - nearest->device.end();
  return {(is_before ? "before the start of " : "past the end of ") + nearest->name,
          note(fmt::format("{} {} {}", count_bytes(distance),
                           is_before ? "before the start of" : "after the end of", nearest->description)) +
              help("check the loop's bounds against the mapped section")};
}

AccessCheck::Explanation AccessCheck::explain_host_address(Address address) const {
  if (address < page_size())
    return {"through a null pointer", ""};
  for (const auto &[device, mapping] : mappings_)
    if (mapping.host.contains(address))
      return {"the host's copy of " + mapping.name,
              note_pointer_to(address) +
                  help("map the pointer together with what it points at, so that it is attached")};
  return {"host memory that is not mapped",
          note_pointer_to(address) + help("map what the pointer points at, as in map(p[0:n])")};
}

/// Guesses which pointer the kernel has followed: of those that the construct has given to the kernel, the
/// one whose value is nearest below the address.
std::string AccessCheck::note_pointer_to(Address address) const {
  constexpr std::size_t most_scanned = 64 * kib;
  if (running_ == nullptr)
    return {};
  std::size_t least = 4 * gib;
  std::string pointer;
  const auto is_nearer = [&](Address value) {
    return address - value < least && (least = address - value, true);
  };
  for (const MapItem *item : unmapped_arguments(*running_->plan))
    if (is_nearer(item->base))
      pointer = quote_expression(item->name, "a pointer argument");
  for (const Use &use : running_->plan->uses) {
    if (use.entry == nullptr || !is_readable(use.entry->host))
      continue;
    const Range host = use.entry->host;
    const Bytes scanned(pointer_to<const std::byte>(host.begin), std::min(host.size, most_scanned));
    for_each_aligned_word(host.begin, scanned, [&](Address word, std::size_t offset) {
      if (!use.entry->attachments.contains(host.begin + offset) && is_nearer(word))
        pointer = fmt::format("the pointer at offset {} of {}", offset, name_entry(*use.entry));
    });
  }
  if (pointer.empty())
    return {};
  return note(least == 0 ? pointer + " holds that host address"
                         : fmt::format("{} holds a host address {} below that", pointer, count_bytes(least)));
}

bool AccessCheck::report_host_access(const MemoryFault &fault) {
  if (!device_.device.context().is_device_address(fault.address))
    return false;
  const std::lock_guard lock(mutex_);
  std::string notes;
  for (const auto *variables : {&allocations_, &mappings_})
    if (const auto *variable = variables->find(fault.address))
      notes = note(fmt::format("{:#x} is at offset {} of {}", fault.address,
                               fault.address - variable->range.begin, variable->value.description));
  const HostLine line(fault.instruction);
  reports_.report(CheckReports::Severity::error,
                  fmt::format("{}: the host {} device memory", line.place, fault.writes ? "wrote" : "read"),
                  notes +
                      help("use a device pointer only in target regions, and copy with omp_target_memcpy") +
                      line.advice);
  return true;
}

} // namespace ferry
