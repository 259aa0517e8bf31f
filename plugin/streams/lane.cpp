#include "plugin/streams/lane.h"

#include "support/settings.h"

namespace ferry {

Lane::Lane(Context &context, Memory &memory, unsigned number)
    : context_(context), memory_(memory), number_(number), synchronous_(settings().synchronous),
      uploaded_(context.create_event()), stream_(context.create_stream()) {}

Lane::~Lane() {
  stream_.reset();
  if (staging_ != 0) context_.release(MemoryKind::pinned, staging_);
  if (scratch_.size != 0) memory_.release_parts({&scratch_.begin, 1});
}

void Lane::synchronize() {
  if (busy_) stream_->synchronize();
  mark_finished();
}

void Lane::mark_finished() {
  busy_ = false;
  staging_used_ = 0;
  landed_.store(announced_.load(std::memory_order_relaxed), std::memory_order_release);
}

Address Lane::take_staging(std::size_t size) {
  if (size > staging_size - staging_used_) return 0;
  if (staging_ == 0) staging_ = context_.allocate(MemoryKind::pinned, staging_size);
  if (staging_ == 0) return 0;
  return staging_ + std::exchange(staging_used_, staging_used_ + round_up(size, Pool::alignment));
}

Range Lane::replace_scratch(std::size_t size) {
  usable_scratch_ = 0;
  if (std::exchange(scratch_.size, 0) != 0) memory_.release_parts({&scratch_.begin, 1});
  Range part{0, size};
  memory_.allocate_pack({&part, 1});
  return scratch_ = part;
}

void Lane::announce_uploads() {
  const std::uint64_t serial = next_arrival().serial;
  if (busy_)
    stream_->record(*uploaded_);
  else
    landed_.store(serial, std::memory_order_release);
  announced_.store(serial, std::memory_order_release);
}

void Lane::await(Arrival arrival) {
  if (arrival.lane == this || arrival.landed()) return;
  wait_until([&] { return arrival.announced(); });
  // The event may by now stand for later uploads of that lane, which only makes the wait longer.
  if (!arrival.landed()) stream().wait(*arrival.lane->uploaded_);
}

} // namespace ferry
