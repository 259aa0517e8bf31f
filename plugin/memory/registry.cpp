#include "plugin/memory/registry.h"

#include <mutex>

namespace ferry {

void Registry::add(std::span<const Range> ranges, const Allocation &model) {
  const std::lock_guard lock(lock_);
  auto next = by_begin_.end();
  for (const Range range : ranges)
    next = std::next(by_begin_.insert(next, {range.begin, {range, model.block, model.kind, model.owner}}));
  if (model.block != nullptr) model.block->users = ranges.size();
}

std::optional<Allocation> Registry::find(Address address) const {
  const std::lock_guard lock(lock_);
  auto found = by_begin_.upper_bound(address);
  if (found == by_begin_.begin() || !(--found)->second.range.contains(address)) return std::nullopt;
  return found->second;
}

std::optional<Allocation> Registry::remove(Address begin, Owner owner) {
  const std::lock_guard lock(lock_);
  const auto found = by_begin_.find(begin);
  if (found == by_begin_.end() || found->second.owner != owner) return std::nullopt;
  const Allocation allocation = found->second;
  by_begin_.erase(found);
  return allocation;
}

Pool::Block *Registry::remove_until_block_is_free(std::span<const Address> &begins, Pool &pool) {
  const std::lock_guard lock(lock_);
  while (!begins.empty()) {
    // A pack's allocations are neighbours, and usually go together.
    const auto first = by_begin_.find(begins.front());
    Pool::Block *block = first->second.block;
    auto last = first;
    for (; !begins.empty() && last != by_begin_.end() && last->first == begins.front() &&
           last->second.block == block;
         ++last) {
      begins = begins.subspan(1);
      --block->users;
    }
    const auto next = by_begin_.erase(first, last);
    if (block->users == 0) return block;
    if (Pool::Block *hole = cut_hole(block, next, pool)) return hole;
  }
  return nullptr;
}

/// The hole is before `next`. The block keeps an allocation on at least one side of it.
Pool::Block *Registry::cut_hole(Pool::Block *block, Map::iterator next, Pool &pool) {
  const auto is_member = [&](Map::iterator at) { return at != by_begin_.end() && at->second.block == block; };
  const bool has_left = next != by_begin_.begin() && is_member(std::prev(next)), has_right = is_member(next);
  const Address begin =
      has_left ? round_up(std::prev(next)->second.range.end(), Pool::alignment) : block->range.begin;
  const Address end = has_right ? next->first - next->first % Pool::alignment : block->range.end();
  if (end < begin + least_hole || !Pool::can_split(*block)) return nullptr;

  if (has_right) {
    Pool::Block *right = pool.split(block, end);
    for (; is_member(next); ++next, ++right->users) next->second.block = right;
    block->users -= right->users;
  }
  return has_left ? pool.split(block, begin) : block;
}

std::size_t Registry::size() const {
  const std::lock_guard lock(lock_);
  return by_begin_.size();
}

} // namespace ferry
