#include "runtime/observers/check/stale_reads.h"

#include "runtime/mapping/table_text.h"
#include "runtime/observers/check/host_lines.h"
#include "support/os/pages.h"

namespace ferry {
namespace {

void set_access(Range pages, bool allowed) {
  mprotect(pointer_to(pages.begin), pages.size, allowed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

} // namespace

void StaleReads::arm(std::vector<Watched> watched) {
  const std::lock_guard lock(mutex_);
  watched_ = std::move(watched);
  for (const Watched &mapping : watched_)
    for (const Range pages : mapping.shadow->stale_pages())
      set_access(pages, false);
}

void StaleReads::disarm() {
  const std::lock_guard lock(mutex_);
  for (const Watched &mapping : std::exchange(watched_, {}))
    for (const Range pages : mapping.shadow->stale_pages())
      set_access(pages, true);
  ++releases_;
}

bool StaleReads::handle(const MemoryFault &fault) {
  const std::lock_guard lock(mutex_);
  // Another thread may have unprotected the page since this one faulted. So a fault counts as the program's
  // own only if no page has been unprotected since this thread's previous fault.
  static thread_local std::uint64_t releases_at_last_fault = 0;
  return release({fault.address, 1}, fault.writes, fault.instruction) ||
         std::exchange(releases_at_last_fault, releases_) != releases_;
}

void StaleReads::before_system_call(Range buffer, bool writes, Address caller) {
  const std::lock_guard lock(mutex_);
  release(buffer, writes, caller - 1);
}

bool StaleReads::release(Range range, bool writes, Address instruction) {
  const std::uint64_t before = releases_;
  for (const auto &[shadow, writer] : watched_) {
    const Entry &entry = shadow->entry();
    const std::vector<Range> &stale = shadow->stale_pages();
    if (std::ranges::none_of(stale, [range](Range pages) { return pages.overlaps(range); }))
      continue;
    const std::optional<std::size_t> offset = writes ? std::nullopt : shadow->find_stale(range);
    // One report covers the whole mapping. Any other access ends the watch only on the pages it touches.
    const Range forgotten = offset ? entry.host : whole_pages_around(range);
    for (const Range pages : stale)
      set_access(pages.intersection(forgotten), true);
    shadow->forget_staleness(forgotten);
    ++releases_;
    if (!offset)
      continue;
    const HostLine line(instruction);
    reports_.report(
        CheckReports::Severity::error,
        fmt::format("{}: the host read {}, which only the device has changed", line.place, name_entry(entry)),
        note(fmt::format("at offset {} of {}", *offset, describe_entry(entry))) +
            note("the kernel is at " + writer) + help("add 'target update from' before the read") +
            line.advice);
  }
  return releases_ != before;
}

} // namespace ferry
