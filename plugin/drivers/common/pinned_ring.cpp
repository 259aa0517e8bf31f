#include "plugin/drivers/common/pinned_ring.h"

#include "support/base/values.h"
#include "support/sync/waiting.h"

#include <cstring>

namespace ferry {
namespace {

/// The GPU writes these words at any time.
std::uint64_t read_shared(std::uint64_t &word) {
  return std::atomic_ref(word).load(std::memory_order_acquire);
}

contract::RingHead &allocate_ring(Context &context, std::size_t capacity) {
  const std::size_t size = sizeof(contract::RingHead) + capacity * sizeof(std::uint64_t);
  const Address memory = context.allocate(MemoryKind::pinned, size);
  if (memory == 0)
    fail("cannot pin {} for the messages of its kernels", format_size(size));
  return *static_cast<contract::RingHead *>(std::memset(pointer_to(memory), 0, size));
}

} // namespace

PinnedRing::PinnedRing(Context &context, std::size_t capacity)
    : context_(context), capacity_(capacity), head_(allocate_ring(context, capacity)) {}

std::vector<MessageRing::Words> PinnedRing::take(bool device_has_failed) {
  std::vector<Words> messages;
  for (const std::uint64_t end = read_shared(head_.reserved); head_.consumed < end;) {
    const std::uint64_t start = head_.consumed;
    // The wait has limits, since a message is never completed if it found no room or its kernel has faulted.
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
    const auto is_complete = [&] { return (read_shared(word(start)) & contract::message_is_complete) != 0; };
    wait_until([&] {
      return is_complete() || device_has_failed || read_shared(head_.lost) != 0 || Clock::now() > deadline;
    });
    const bool is_readable = is_complete();
    const std::uint64_t length = read_shared(word(start)) & ~contract::message_is_complete;
    if (length == 0 || length > capacity_ || (!is_readable && !device_has_failed))
      break;

    Words words;
    word(start) = 0;
    for (std::uint64_t place = start + 1; place < start + length; ++place)
      words.push_back(std::exchange(word(place), 0));
    std::atomic_ref(head_.consumed).store(start + length, std::memory_order_release);
    if (is_readable)
      messages.push_back(std::move(words));
  }
  return messages;
}

bool PinnedRing::let_kernels_wait() {
  head_.is_drained = 1;
  return true;
}

bool PinnedRing::is_half_full() {
  return !has_overflowed() && read_shared(head_.reserved) - head_.consumed > capacity_ / 2;
}

bool PinnedRing::has_overflowed() { return read_shared(head_.lost) != 0; }

std::size_t PinnedRing::recover_from_overflow() {
  if (head_.lost == 0)
    return 0;
  // Messages after the first that was lost cannot be found.
  std::size_t lost = head_.lost;
  for (std::uint64_t place = 0; place < capacity_; ++place)
    word(place) = 0;
  head_ = {.is_drained = head_.is_drained};
  return lost;
}

} // namespace ferry
