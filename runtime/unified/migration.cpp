#include "runtime/unified/migration.h"

#include <mutex>

namespace ferry {
namespace {

/// The driver moves no less than this at a time.
constexpr std::size_t step = 64 * kib;

Range whole_steps_around(Range range) {
  return Range::between(range.begin - range.begin % step, round_up(range.end(), step));
}

/// In a shorter pause than this, the host cannot have taken much of `size` bytes back by page faults. After a
/// longer one, asking the driver to move pages that are already on the device costs little by comparison.
Clock::duration time_to_fetch_a_part(std::size_t size) {
  constexpr std::size_t bytes_per_microsecond = 25'000;
  return std::chrono::milliseconds(1) + std::chrono::microseconds(size / bytes_per_microsecond);
}

} // namespace

void Migration::consider(const Naming &naming, Moves &moves) {
  const auto &[kind, item, range, allocation] = naming;
  // A loop of data regions must not send an array to and fro that the host never reads.
  if (kind == ConstructKind::exit_data)
    return;
  const bool is_pointer = range.size == 0;
  const bool is_update = kind == ConstructKind::update;
  if (is_update && range.size < step)
    return;
  const Range wanted = is_pointer ? allocation : whole_steps_around(range).intersection(allocation);

  const std::lock_guard lock(lock_);
  auto *known = allocations_.find(allocation.begin);
  if (known == nullptr && (known = allocations_.insert(allocation)) == nullptr)
    return;
  History &history = known->value;
  if (is_update && item.flags.from) {
    if (2 * wanted.size > history.moved.size)
      history.moved = {};
    return moves.push_back({wanted, 0, wanted.size, item.name});
  }
  const Clock::time_point now = Clock::now();
  const Clock::duration pause = now - std::exchange(history.last_named, now);
  // A pointer does not say which part the kernel uses, and the host may be at work on another.
  const bool pays = is_pointer ? history.moved.size == 0
                               : is_update || !history.moved.contains(wanted) ||
                                     (item.flags.to && pause > time_to_fetch_a_part(wanted.size));
  if (!pays)
    return;
  history.moved = history.moved.size != 0 ? history.moved.hull(wanted) : wanted;
  moves.push_back({wanted, wanted.begin, wanted.size, item.name});
}

void Migration::forget(Range block) {
  const std::lock_guard lock(lock_);
  if (const auto *known = allocations_.first_overlap(block))
    allocations_.erase(known->range.begin);
}

} // namespace ferry
