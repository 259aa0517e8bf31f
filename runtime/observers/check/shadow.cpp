#include "runtime/observers/check/shadow.h"

#include "plugin/drivers/common/strided.h"
#include "runtime/mapping/placement.h"
#include "support/os/pages.h"

#include <cstring>

namespace ferry {
namespace {

/// At any multiple of 4, this is a signalling NaN as a float and a NaN as a double, and an unlikely integer.
constexpr std::array<std::uint8_t, 8> filling{0x5a, 0xc3, 0xa7, 0xff, 0x5a, 0xc3, 0xf7, 0xff};
constexpr std::size_t word = 4;

std::uint8_t filling_at(Address address) { return filling.at(address % filling.size()); }

/// Calls `visit(offset)` wherever the two differ in `range`.
template <class Visit>
void for_each_difference(const std::uint8_t *a, const std::uint8_t *b, Range range, Visit visit) {
  for (std::size_t block = range.begin; block < range.end(); block += kib) {
    const std::size_t end = std::min(block + kib, range.end());
    if (std::memcmp(a + block, b + block, end - block) == 0)
      continue;
    for (std::size_t at = block; at < end; ++at)
      if (a[at] != b[at])
        visit(at);
  }
}

/// Sets `flag` wherever `a` and `b` differ, and returns whether they do. The loop has no branch, as a kernel
/// may well change every byte.
bool mark_differences(const std::uint8_t *a, const std::uint8_t *b, std::uint8_t *flags, std::size_t size,
                      std::uint8_t flag) {
  std::uint8_t any = 0;
  for (std::size_t at = 0; at < size; ++at) {
    const std::uint8_t mark = a[at] != b[at] ? flag : 0;
    flags[at] |= mark;
    any |= mark;
  }
  return any != 0;
}

/// Calls `visit(range)` with the offsets in `entry` of each contiguous part of the transfer.
template <class Visit> void for_each_part(const Transfer &transfer, const Entry &entry, Visit visit) {
  if (!transfer.is_strided())
    return visit(Range{transfer.host.begin - entry.host.begin, transfer.host.size});
  for_each_row(*transfer.shape, {0, transfer.bytes},
               [&](Address row, Address, std::size_t size) { visit(Range{row - entry.host.begin, size}); });
}

} // namespace

Shadow::Shadow(Device &device, const Entry &entry)
    : device_(device), entry_(entry), guard_(entry.permanent() ? 0 : Placement::guard_size),
      flags_(entry.host.size), host_seen_(entry.host.size) {
  if (!entry.permanent())
    fill(guarded_range());
}

Shadow::Data Shadow::read_device(Range range) {
  Data data(range.size);
  device_.copy(Direction::to_host, {guarded_range(), range}, address_of(data.data()));
  return data;
}

void Shadow::fill(Range range) {
  Data data(range.size);
  for (std::size_t at = 0; at < data.size(); ++at)
    data[at] = filling_at(range.begin + at);
  device_.copy(Direction::to_device, {guarded_range(), range}, address_of(data.data()));
}

bool Shadow::is_pointer(std::size_t offset) const {
  const Address address = entry_.host.begin + offset;
  const auto next = entry_.attachments.upper_bound(address);
  return next != entry_.attachments.begin() && address - std::prev(next)->first < sizeof(Address);
}

void Shadow::note_copy(const Transfer &transfer) {
  for_each_part(transfer, entry_, [this](Range part) {
    std::memset(&flags_[part.begin], copied, part.size);
    std::memcpy(&host_seen_[part.begin], host() + part.begin, part.size);
    if (!outdated_.empty())
      std::memset(&outdated_[part.begin], 0, part.size);
    forget_staleness({entry_.host.begin + part.begin, part.size});
  });
}

/// A struct's padding is never written either, and must not be reported. It is shorter than a cache line, and
/// recurs in each element of an array. So a short run counts only if it starts a part of the transfer, or is
/// the only run and ends a part that is too long to be one struct.
Finding Shadow::find_unwritten(const Transfer &transfer) {
  if (entry_.permanent())
    return {};
  constexpr std::size_t longest_padding = 63;
  constexpr std::size_t largest_struct = 256;
  const Data data = read_device({transfer.device, transfer.host.size});
  const std::size_t first = transfer.host.begin - entry_.host.begin;
  Finding found;
  Finding at_an_end;
  std::size_t runs = 0;
  for_each_part(transfer, entry_, [&](Range part) {
    const auto is_filling = [&](std::size_t at) {
      return at < part.end() && flags_[at] == 0 && data[at - first] == filling_at(entry_.device + at);
    };
    for (std::size_t at = part.begin; at < part.end(); ++at) {
      const std::size_t begin = at;
      while (is_filling(at))
        ++at;
      const std::size_t length = at - begin;
      if (length < word)
        continue;
      ++runs;
      // No struct starts with padding.
      if (length > longest_padding || begin == part.begin)
        found.add(begin, length);
      else if (part.size > largest_struct && at == part.end())
        at_an_end.add(begin, length);
    }
  });
  return found || runs != 1 ? found : at_an_end;
}

Finding Shadow::find_overwritten(const Transfer &transfer) {
  const Data data = read_device({transfer.device, transfer.host.size});
  const std::size_t first = transfer.host.begin - entry_.host.begin;
  Finding found;
  bool device_changed = false;
  for_each_part(transfer, entry_, [&](Range part) {
    for_each_difference(host(), host_seen_.data(), part, [&](std::size_t at) {
      if ((flags_[at] & copied) != 0 && !is_pointer(at))
        found.add(at);
    });
    // A kernel's write may leave some bytes of a value as they were, so any change by the device within the
    // transfer cancels the finding.
    for (std::size_t at = part.begin; at < part.end() && !device_changed; ++at)
      device_changed = flags_[at] != copied || (data[at - first] != host_seen_[at] && !is_pointer(at));
  });
  return device_changed ? Finding{} : found;
}

Finding Shadow::prepare_for_kernel() {
  before_kernel_ = read_device(guarded_range());
  Finding found;
  if (std::ranges::none_of(flags_, [](std::uint8_t flags) { return (flags & copied) != 0; }) ||
      !is_readable(entry_.host))
    return found;
  for_each_difference(host(), host_seen_.data(), {0, entry_.host.size}, [&](std::size_t at) {
    host_seen_[at] = host()[at];
    // The program may have brought the device up to date by a way that no construct shows.
    if ((flags_[at] & copied) != 0 && before_kernel_[guard_ + at] != host()[at] && !is_pointer(at)) {
      found.add(at);
      if (!written_.empty()) {
        outdated_.resize(written_.size());
        outdated_[at] = AccessMonitor::Permit::watched;
      }
    } else if (!outdated_.empty()) {
      outdated_[at] = 0;
    }
  });
  return found;
}

Shadow::KernelEffect Shadow::review_kernel() {
  const Data before = std::exchange(before_kernel_, {});
  const Data after = read_device(guarded_range());
  KernelEffect effect;
  const std::size_t end = guard_ + flags_.size();
  for_each_difference(before.data(), after.data(), {0, guard_},
                      [&](std::size_t at) { effect.before.add(guard_ - at); });
  for_each_difference(before.data(), after.data(), {end, guard_},
                      [&](std::size_t at) { effect.after.add(at - end); });
  const auto review = [&](Range part) {
    effect.changed |= mark_differences(&before[guard_ + part.begin], &after[guard_ + part.begin],
                                       &flags_[part.begin], part.size, changed_on_device);
  };
  std::size_t from = 0;
  for (const auto &[pointer, value] : entry_.attachments) {
    review(Range::between(from, pointer - entry_.host.begin));
    from = pointer - entry_.host.begin + sizeof(Address);
  }
  if (from < flags_.size())
    review(Range::between(from, flags_.size()));
  if (effect.changed)
    stale_pages_.reset();
  return effect;
}

Finding Shadow::find_unreturned() const {
  Finding found;
  for (std::size_t at = 0; at < flags_.size(); ++at)
    if ((flags_[at] & changed_on_device) != 0)
      found.add(at);
  return found;
}

bool Shadow::has_gained_only_pointers() {
  const Data data = read_device({entry_.device, entry_.host.size});
  bool has_any = false;
  for (std::size_t at = 0; at < flags_.size(); ++at) {
    if ((flags_[at] & changed_on_device) == 0)
      continue;
    const std::size_t begin = at - (entry_.device + at) % sizeof(Address);
    if (!Range{0, data.size()}.contains(Range{begin, sizeof(Address)}))
      return false;
    Address value = 0;
    std::memcpy(&value, &data[begin], sizeof value);
    // A pointer may point just past the end of an array.
    if (value != 0 && !device_.context().describe(value) && !device_.context().describe(value - 1))
      return false;
    has_any = has_any || value != 0;
    at = begin + sizeof(Address) - 1;
  }
  return has_any;
}

Finding Shadow::find_outdated_reads() {
  Finding found;
  for (std::size_t at = 0; at < outdated_.size(); ++at)
    if (outdated_[at] == AccessMonitor::Permit::read) {
      found.add(at);
      outdated_[at] = 0;
    }
  return found;
}

// A new value may keep some of its bytes, so a change anywhere in the word counts.
std::optional<std::size_t> Shadow::find_stale(Range host_range) const {
  const Range part = host_range.intersection({entry_.host.begin, written_.size()});
  for (Address at = part.begin; at < part.end(); ++at) {
    const void *next = std::memchr(&written_[at - entry_.host.begin], 1, part.end() - at);
    if (next == nullptr)
      break;
    const std::size_t offset = static_cast<const std::uint8_t *>(next) - written_.data();
    at = entry_.host.begin + offset;
    const Range around = Range{at - at % sizeof(Address), sizeof(Address)}.intersection(entry_.host);
    for (Address byte = around.begin; byte < around.end(); ++byte)
      if ((flags_[byte - entry_.host.begin] & changed_on_device) != 0)
        return offset;
  }
  return std::nullopt;
}

const std::vector<Range> &Shadow::stale_pages() {
  if (stale_pages_)
    return *stale_pages_;
  std::vector<Range> &runs = stale_pages_.emplace();
  const Range all = whole_pages_within({entry_.host.begin, written_.size()});
  for (Range page{all.begin, page_size()}; page.begin < all.end(); page.begin += page.size) {
    if (!find_stale(page))
      continue;
    if (runs.empty() || runs.back().end() != page.begin)
      runs.push_back({page.begin, 0});
    runs.back().size += page.size;
  }
  return runs;
}

void Shadow::forget_staleness(Range host_range) {
  const Range part = host_range.intersection({entry_.host.begin, written_.size()});
  if (part.size == 0)
    return;
  std::memset(&written_[part.begin - entry_.host.begin], 0, part.size);
  if (!stale_pages_)
    return;
  // A page that the range covers only in part may still hold stale data.
  if (whole_pages_within(part) != part)
    return stale_pages_.reset();
  std::vector<Range> left;
  for (const Range run : *stale_pages_)
    for (const Range side : {Range::between(0, part.begin), Range::between(part.end(), SIZE_MAX)})
      if (run.overlaps(side))
        left.push_back(run.intersection(side));
  stale_pages_ = std::move(left);
}

} // namespace ferry
