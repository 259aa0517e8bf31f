#include "plugin/memory/pool.h"

#include <absl/cleanup/cleanup.h>

#include <mutex>

namespace ferry {
namespace {

/// A GPU maps memory in pages of this size, so a smaller step would save nothing.
constexpr std::size_t slab_step = 2 * mib;
constexpr std::size_t shared_slab_size = 2 * slab_step;

bool fills_slab(const Pool::Block &block) { return block.before == nullptr && block.after == nullptr; }

} // namespace

Pool::~Pool() {
  for (const auto *slabs : {&busy_slabs_, &idle_slabs_})
    for (const Slab &slab : *slabs)
      return_slab(slab.range);
}

Address Pool::take_slab(std::size_t size) {
  if (budget_ == nullptr)
    return context_.allocate(kind_, size);
  if (!budget_->take(kind_, size))
    return 0;
  absl::Cleanup refund = [&] { budget_->give_back(kind_, size); };
  const Address memory = context_.allocate(kind_, size);
  if (memory != 0)
    std::move(refund).Cancel();
  return memory;
}

void Pool::return_slab(Range slab) {
  context_.release(kind_, slab.begin);
  if (budget_ != nullptr)
    budget_->give_back(kind_, slab.size);
}

Pool::Block *Pool::allocate(std::size_t size) {
  if (size > SIZE_MAX / 2)
    return nullptr;
  if (size > limits_.largest_cached_block)
    return grow(size, Slab::Use::uncached);
  const Slab::Use use = size <= largest_shared_block ? Slab::Use::shared : Slab::Use::single;
  const std::size_t rounded = round_up(size, use == Slab::Use::shared ? alignment : slab_step);
  if (Block *block = reuse(rounded, use))
    return block;
  if (Block *block = grow(rounded, use))
    return block;
  // A nearly full device may have room for the block, but not for a whole slab.
  return grow(size, Slab::Use::uncached);
}

Pool::Block *Pool::reuse(std::size_t size, Slab::Use use) {
  const std::lock_guard lock(lock_);
  const Gaps &gaps = gaps_of(use);
  const auto best = gaps.lower_bound(Gap{size, 0, nullptr});
  if (best == gaps.end() || (use == Slab::Use::single && best->size > size + size / 4))
    return nullptr;
  Block *block = best->block;
  unlist_gap(block);
  block->is_untouched = false;
  if (fills_slab(*block)) {
    busy_slabs_.splice(busy_slabs_.end(), idle_slabs_, block->slab->position);
    usage_.idle -= block->range.size;
  }
  return claim(block, size);
}

Pool::Block *Pool::grow(std::size_t size, Slab::Use use) {
  const std::size_t slab_size = use == Slab::Use::shared ? shared_slab_size : size;
  Address memory = take_slab(slab_size);
  if (usage().idle != 0 && (memory == 0 || context_.free_memory() < limits_.low_memory)) {
    trim();
    if (memory == 0)
      memory = take_slab(slab_size);
  }
  if (memory == 0)
    return nullptr;

  const std::lock_guard lock(lock_);
  Slab &slab = busy_slabs_.emplace_back(Slab{{memory, slab_size}, use, this});
  slab.position = std::prev(busy_slabs_.end());
  slab.first = nodes_.new_object<Block>(Block{
      .range = slab.range, .is_untouched = use == Slab::Use::single && size >= 32 * mib, .slab = &slab});
  slab_ranges_.insert(slab.range);
  usage_.reserved += slab_size;
  return claim(slab.first, size);
}

Pool::Block *Pool::claim(Block *block, std::size_t size) {
  if (can_split(*block) && block->range.size > size)
    list_gap(cut(block, size));
  usage_.in_use += block->range.size;
  return block;
}

/// Shrinks the block to `size` bytes, and returns the rest as a new block.
Pool::Block *Pool::cut(Block *block, std::size_t size) {
  auto *rest = nodes_.new_object<Block>(Block{.range = {block->range.begin + size, block->range.size - size},
                                              .slab = block->slab,
                                              .before = block,
                                              .after = block->after});
  if (rest->after != nullptr)
    rest->after->before = rest;
  block->after = rest;
  block->range.size = size;
  return rest;
}

Pool::Block *Pool::split(Block *block, Address at) {
  const std::lock_guard lock(lock_);
  return cut(block, at - block->range.begin);
}

void Pool::release(Block *block) {
  std::unique_lock lock(lock_);
  usage_.in_use -= block->range.size;
  Slab &slab = *block->slab;
  if (slab.use == Slab::Use::uncached) {
    const Range memory = forget(slab);
    lock.unlock();
    return_slab(memory);
    return;
  }
  if (block->after != nullptr && block->after->free) {
    unlist_gap(block->after);
    absorb_next(block);
  }
  if (block->before != nullptr && block->before->free) {
    block = block->before;
    unlist_gap(block);
    absorb_next(block);
  }
  list_gap(block);
  if (!fills_slab(*block))
    return;
  // A slab that can never fit under the limit should go first, and not take the whole cache with it.
  const bool oversized = slab.range.size > limits_.idle_bytes;
  idle_slabs_.splice(oversized ? idle_slabs_.begin() : idle_slabs_.end(), busy_slabs_, slab.position);
  usage_.idle += slab.range.size;
  if (usage_.idle <= limits_.idle_bytes)
    return;
  lock.unlock();
  trim(limits_.idle_bytes);
}

void Pool::trim(std::size_t keep) {
  for (;;) {
    std::unique_lock lock(lock_);
    if (usage_.idle <= keep)
      return;
    Slab &slab = idle_slabs_.front();
    unlist_gap(slab.first);
    usage_.idle -= slab.range.size;
    busy_slabs_.splice(busy_slabs_.end(), idle_slabs_, slab.position);
    const Range memory = forget(slab);
    lock.unlock();
    return_slab(memory);
  }
}

void Pool::list_gap(Block *block) {
  block->free = true;
  gaps_of(block->slab->use).insert({block->range.size, block->range.begin, block});
}

void Pool::unlist_gap(Block *block) {
  block->free = false;
  gaps_of(block->slab->use).erase(Gap{block->range.size, block->range.begin, block});
}

void Pool::absorb_next(Block *block) {
  Block *next = block->after;
  block->range.size += next->range.size;
  block->after = next->after;
  if (block->after != nullptr)
    block->after->before = block;
  nodes_.delete_object(next);
}

/// Drops a busy slab that is one unlisted block, and returns its memory for the caller to release.
Range Pool::forget(Slab &slab) {
  const Range range = slab.range;
  nodes_.delete_object(slab.first);
  busy_slabs_.erase(slab.position);
  slab_ranges_.erase(range.begin);
  usage_.reserved -= range.size;
  return range;
}

bool Pool::covers(Address address) const {
  const std::lock_guard lock(lock_);
  return slab_ranges_.find(address) != nullptr;
}

Pool::Usage Pool::usage() const {
  const std::lock_guard lock(lock_);
  return usage_;
}

} // namespace ferry
