#include "plugin/transfer/batch.h"

#include "support/os/pages.h"

namespace ferry {
namespace {

/// Moving this many bytes for nothing costs about as much as one more entry in a copy kernel's list.
constexpr std::size_t longest_joined_gap = kib;
static_assert(longest_joined_gap < Registry::least_hole);

/// Calls `visit(part, overlap)` for each of the ascending `parts` that overlaps `window`.
template <class Part, class Visit>
void for_each_in_window(const std::vector<Part> &parts, Range window, Visit visit) {
  auto part =
      std::ranges::partition_point(parts, [&](const Part &p) { return p.position + p.size <= window.begin; });
  for (; part != parts.end() && part->position < window.end(); ++part)
    visit(*part, window.intersection({part->position, part->size}));
}

} // namespace

void Batch::clear(std::size_t least_direct_size) {
  least_direct_size_ = least_direct_size;
  pieces_.clear();
  runs_.clear();
  direct_.clear();
}

std::size_t Batch::place(Range device, Joining joining) {
  const Joining last = std::exchange(last_joining_, joining);
  if (!runs_.empty() && joining.block != 0 && joining.block == last.block) {
    Run &run = runs_.back();
    const Address end = run.device + run.size;
    const std::size_t longest_gap = joining.across_gap && last.across_gap ? longest_joined_gap : 0;
    if (device.begin >= end && device.begin - end <= longest_gap) {
      run.size = device.end() - run.device;
      return run.position + (device.begin - run.device);
    }
  }
  // With the same alignment on both sides, the device can use its widest accesses.
  const std::size_t position =
      next_congruent(size(), device.begin, device.size >= 4 * kib ? Pool::alignment : 16);
  runs_.push_back({position, device.size, device.begin});
  return position;
}

void Batch::add(DeviceRange device, Address host, Joining joining) {
  if (device.size() == 0)
    return;
  if (asks_driver(device.size()))
    if (const auto known = context_.describe(host);
        known && known->range.contains(Range{host, device.size()})) {
      direct_.push_back({device.begin(), host, device.size()});
      return;
    }
  pieces_.push_back({place(device.range(), joining), device.size(), host, false});
}

void Batch::add_word(DeviceRange device, std::uint64_t value, Joining joining) {
  const DeviceRange word(device.range(), {device.begin(), sizeof value});
  pieces_.push_back({place(word.range(), joining), sizeof value, value, true});
}

void Batch::populate_host_side(Range window) const {
  constexpr std::size_t least_worth_asking = 256 * kib;
  for_each_in_window(pieces_, window, [](const Piece &piece, Range part) {
    if (part.size >= least_worth_asking)
      populate_if_fresh({piece.host + (part.begin - piece.position), part.size});
  });
}

void Batch::move_host_side(Direction direction, Address stage, Range window, Stores stores) const {
  for_each_in_window(pieces_, window, [&](const Piece &piece, Range part) {
    const Address staged = stage + (part.begin - window.begin);
    const Address host = (piece.word ? address_of(&piece.host) : piece.host) + (part.begin - piece.position);
    if (direction == Direction::to_device)
      host_copy(staged, host, part.size, stores);
    else
      host_copy(host, staged, part.size, stores);
  });
}

void Batch::list_runs(Direction direction, Address stage, Range window) {
  window_runs_.clear();
  for_each_in_window(runs_, window, [&](const Run &run, Range part) {
    const Address staged = stage + (part.begin - window.begin);
    const Address device = run.device + (part.begin - run.position);
    window_runs_.push_back(direction == Direction::to_device ? CopyRun{device, staged, part.size}
                                                             : CopyRun{staged, device, part.size});
  });
}

void Batch::move_device_side(Direction direction, Address stage, Range window, Stream &stream) {
  list_runs(direction, stage, window);
  stream.copy_staged(direction, window_runs_);
}

void Batch::move_device_side_unpinned(Direction direction, Address stage, Range window, Stream &stream) {
  list_runs(direction, stage, window);
  for (const CopyRun &run : window_runs_)
    stream.copy(run);
}

} // namespace ferry
