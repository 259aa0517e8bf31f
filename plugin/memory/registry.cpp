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

Pool::Block *Registry::remove_until_block_is_free(std::span<const Address> &begins) {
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
    by_begin_.erase(first, last);
    if (block->users == 0) return block;
  }
  return nullptr;
}

std::size_t Registry::size() const {
  const std::lock_guard lock(lock_);
  return by_begin_.size();
}

} // namespace ferry
