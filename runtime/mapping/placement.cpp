#include "runtime/mapping/placement.h"

namespace ferry {
namespace {

/// A larger entry gains nothing from sharing a copy, and should not be kept alive by its neighbours.
constexpr std::size_t largest_packed_entry = 256 * kib;

int rank_in_pack(const Use &use) { return use.uploads ? (use.downloads ? 1 : 0) : (use.downloads ? 2 : 3); }

} // namespace

void Placement::allocate(const Plan &plan) try { allocate_all(plan); } catch (const OutOfMemory &) {
  parts_.clear();
  members_.clear();
  std::vector<Entry *> placed;
  for (const Use &use : plan.uses)
    if (use.fresh && use.entry->device != 0)
      placed.push_back(use.entry);
  release(placed);
  for (Entry *entry : placed) {
    entry->device = entry->block = 0;
    entry->host_pinned = false;
  }
  throw;
}

void Placement::allocate_all(const Plan &plan) {
  const std::size_t largest_packed = guard_ == 0 ? largest_packed_entry : 0;
  for (int rank = 0; rank < 4; ++rank)
    for (const Use &use : plan.uses)
      if (use.fresh && use.range.size <= largest_packed && rank_in_pack(use) == rank)
        add_to_pack(use);
  allocate_pack();

  for (const Use &use : plan.uses) {
    if (!use.fresh || use.range.size <= largest_packed)
      continue;
    add_to_pack(use);
    allocate_pack();
    if (settings().lock_mapped_buffers && !use.firstprivate)
      pin_host(*use.entry);
  }
}

void Placement::add_to_pack(const Use &use) {
  const auto offset_after = [&use](std::size_t end) {
    // Arrays start on a boundary that suits the device's memory transactions, whatever the host's alignment.
    if (use.range.size >= 2 * Pool::alignment)
      end = round_up(end, Pool::alignment);
    return next_congruent(end, use.range.begin, use.alignment);
  };
  if (!parts_.empty() && offset_after(parts_.back().end()) + use.range.size > Pool::largest_shared_block)
    allocate_pack();
  parts_.push_back({offset_after(parts_.empty() ? guard_ : parts_.back().end()), use.range.size});
  members_.push_back(use.entry);
}

void Placement::allocate_pack() try {
  if (parts_.empty())
    return;
  const Address block = device_.memory().allocate_pack(parts_, guard_);
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    members_[index]->device = parts_[index].begin;
    members_[index]->block = block;
  }
  parts_.clear();
  members_.clear();
} catch (const OutOfMemory &error) {
  const Entry &last = *members_.back();
  throw OutOfMemory(fmt::format("cannot map {}: {}", describe_variable(last.name, last.host), error.what()));
}

void Placement::pin_host(Entry &entry) {
  try {
    device_.pins().pin(entry.host);
    entry.host_pinned = true;
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): memory that cannot be pinned is staged instead
  }
}

void Placement::release(std::span<Entry *const> entries) {
  if (entries.empty())
    return;
  released_.clear();
  for (const Entry *entry : entries) {
    if (entry->host_pinned)
      device_.pins().unpin(entry->host.begin);
    if (!entry->permanent())
      released_.push_back(entry->device);
  }
  // Sorting brings the parts of a block together, so that it can be freed whole without being split first.
  if (!std::ranges::is_sorted(released_))
    std::ranges::sort(released_);
  device_.memory().release_parts(released_);
}

} // namespace ferry
