#include "runtime/unified/registrations.h"

#include "support/os/pages.h"

#include <absl/cleanup/cleanup.h>

namespace ferry {
namespace {

/// Set while this thread registers or unregisters pages, so that `remove` ignores what the driver does.
thread_local bool is_in_driver = false;

} // namespace

Registrations::State Registrations::state_of(Range range) {
  const std::lock_guard lock(lock_);
  for (Address next = range.begin;;) {
    const auto *item = entries_.find(next);
    if (item == nullptr)
      return State::absent;
    if (item->value == Entry::refused)
      return State::refused;
    if ((next = item->range.end()) >= range.end())
      return State::registered;
  }
}

Range Registrations::first_gap(Range range) {
  const std::lock_guard lock(lock_);
  while (const auto *item = entries_.first_overlap(range)) {
    if (item->range.begin > range.begin)
      return Range::between(range.begin, item->range.begin);
    range = Range::between(item->range.end(), range.end());
  }
  return range;
}

void Registrations::note(Range range, Entry entry) {
  const std::lock_guard lock(lock_);
  entries_.insert(range, entry);
}

/// The driver refuses a range if any of it is registered already, so this halves it to find those parts. It
/// stops at the first page that is refused for another reason.
bool Registrations::pin(Range range, bool is_writable) {
  if (range.size == 0)
    return true;
  if (context_.pin(range, is_writable)) {
    note(range, Entry::own);
    return true;
  }
  const Range first_page{range.begin, page_size()};
  std::optional<MemoryInfo> known = context_.describe(range.begin);
  if (!known && range == first_page)
    known = context_.describe(range.end() - 1);
  if (known) {
    const Range borrowed = whole_pages_around(known->range).intersection(range);
    note(borrowed, Entry::borrowed);
    return pin(Range::between(borrowed.end(), range.end()), is_writable);
  }
  if (range == first_page)
    return false;
  const Range half = whole_pages_around({range.begin, range.size / 2});
  return pin(half, is_writable) && pin(Range::between(half.end(), range.end()), is_writable);
}

bool Registrations::add(Range bounds, const std::function<std::vector<Pages>()> &list) {
  const std::lock_guard changing(changing_);
  const auto set_adding = [this](Range range) {
    const std::lock_guard lock(lock_);
    adding_ = range;
    is_in_driver = range.size != 0;
  };
  set_adding(bounds);
  const absl::Cleanup done = [&] { set_adding({}); };
  bool is_whole = true;
  for (const auto [range, is_writable, is_readable] : list())
    for (Range gap; (gap = first_gap(range)).size != 0;)
      if (!is_readable) {
        note(gap, Entry::refused);
      } else if (!pin(gap, is_writable)) {
        note(first_gap(gap), Entry::refused);
        is_whole = false;
      }
  return is_whole;
}

std::vector<Range> Registrations::remove(Range range) {
  if (is_in_driver)
    return {};
  std::unique_lock lock(lock_);
  if (entries_.first_overlap(range) == nullptr && !adding_.overlaps(range))
    return {};
  lock.unlock();

  const std::lock_guard changing(changing_);
  std::vector<Range> removed;
  is_in_driver = true;
  for (lock.lock(); const auto *item = entries_.first_overlap(range); lock.lock()) {
    const auto [pages, entry] = *item;
    entries_.erase(pages.begin);
    lock.unlock();
    if (entry == Entry::own)
      context_.unpin(pages.begin);
    removed.push_back(pages);
  }
  is_in_driver = false;
  return removed;
}

} // namespace ferry
