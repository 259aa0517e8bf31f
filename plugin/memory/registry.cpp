#include "plugin/memory/registry.h"

#include <mutex>

namespace ferry {

void Registry::add(std::span<const Range> ranges, const Allocation &model) {
  const std::lock_guard lock(lock_);
  auto next = allocations_.end();
  for (const Range range : ranges)
    next = std::next(allocations_.insert_unused(next, range, {model.block, model.kind, model.owner}));
  if (model.block != nullptr)
    model.block->users = ranges.size();
}

std::optional<Allocation> Registry::find(Address address) const {
  const std::lock_guard lock(lock_);
  const auto *found = allocations_.find(address);
  return found != nullptr ? std::optional(allocation_of(*found)) : std::nullopt;
}

std::optional<Allocation> Registry::remove(Address begin, Owner owner) {
  const std::lock_guard lock(lock_);
  const auto found = allocations_.starting_at(begin);
  if (found == allocations_.end() || found->value.owner != owner)
    return std::nullopt;
  const Allocation allocation = allocation_of(*found);
  allocations_.erase(found);
  return allocation;
}

Pool::Block *Registry::remove_until_block_is_free(std::span<const Address> &begins, Pool &pool) {
  const std::lock_guard lock(lock_);
  while (!begins.empty()) {
    // A pack's allocations are neighbours, and are usually removed together.
    const auto first = allocations_.at_or_above(begins.front());
    Pool::Block *block = first->value.block;
    auto last = first;
    for (; !begins.empty() && last != allocations_.end() && last->range.begin == begins.front() &&
           last->value.block == block;
         ++last) {
      begins = begins.subspan(1);
      --block->users;
    }
    const auto next = allocations_.erase(first, last);
    if (block->users == 0)
      return block;
    if (Pool::Block *hole = cut_hole(block, next, pool))
      return hole;
  }
  return nullptr;
}

/// Cuts the hole before `next` out of the block and returns it, or null if it is too short or the block
/// cannot be split. The block has an allocation on at least one side of the hole.
Pool::Block *Registry::cut_hole(Pool::Block *block, Map::Iterator next, Pool &pool) {
  const auto is_member = [&](Map::Iterator at) {
    return at != allocations_.end() && at->value.block == block;
  };
  const bool has_left = next != allocations_.begin() && is_member(std::prev(next));
  const bool has_right = is_member(next);
  const Address begin =
      has_left ? round_up(std::prev(next)->range.end(), Pool::alignment) : block->range.begin;
  const Address end =
      has_right ? next->range.begin - next->range.begin % Pool::alignment : block->range.end();
  if (end < begin + least_hole || !Pool::can_split(*block))
    return nullptr;

  if (has_right) {
    Pool::Block *right = pool.split(block, end);
    for (; is_member(next); ++next, ++right->users)
      next->value.block = right;
    block->users -= right->users;
  }
  return has_left ? pool.split(block, begin) : block;
}

} // namespace ferry
