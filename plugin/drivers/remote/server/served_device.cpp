#include "plugin/drivers/remote/server/served_device.h"

#include "support/base/values.h"

#include <atomic>
#include <bit>

namespace ferry::remote {
namespace {

constexpr std::size_t smallest_buffer = 64 * kib;
constexpr std::size_t most_idle_bytes = 128 * mib;
/// With the same alignment on both sides, the device can use its widest accesses.
constexpr std::size_t widest_access = 16;

} // namespace

ServedDevice::Buffer ServedDevice::take_buffer(std::size_t least_size) {
  const std::size_t size = std::bit_ceil(std::max(least_size, smallest_buffer));
  if (auto idle = idle_buffers_.extract(size)) {
    idle_bytes_ -= size;
    return {std::move(idle.mapped()), size};
  }
  Buffer buffer{context->allocate_staging(size + widest_access), size};
  if (!buffer.memory)
    fail("the server cannot pin {} for a copy", format_size(size));
  return buffer;
}

void ServedDevice::keep_buffer(Buffer buffer) {
  // After a failure every buffer is kept, since its stream may not have stopped using it.
  if (idle_bytes_ + buffer.size > most_idle_bytes && !failure)
    return;
  idle_bytes_ += buffer.size;
  idle_buffers_.emplace(buffer.size, std::move(buffer.memory));
}

void ServedStream::drain() noexcept try { stream_->synchronize(); } catch (const std::exception &) {
  if (!device_->failure)
    device_->failure = std::current_exception();
}

Range ServedStream::stage(Direction direction, std::size_t size, Address model) {
  const auto place = [&] { return Range{next_congruent(room_.begin, model, widest_access), size}; };
  if (!room_.contains(place())) {
    const ServedDevice::Buffer &buffer = open_.buffers.emplace_back(device_->take_buffer(size));
    room_ = {buffer.memory->address, buffer.size + widest_access};
    open_.staged_bytes += buffer.size;
    staged_bytes_ += buffer.size;
  }
  const Range staged = place();
  room_ = Range::between(staged.end(), room_.end());
  if (direction == Direction::to_host)
    open_.downloads.push_back(staged);
  return staged;
}

void ServedStream::raise_count() {
  attempt([this](Stream &stream) {
    if (!count_) {
      count_ = device_->context->allocate_staging(sizeof(std::uint32_t));
      if (!count_)
        fail("the server cannot pin any memory");
      new (pointer_to(count_->address)) std::atomic<std::uint32_t>(0);
    }
    stream.write_count(count_->address, ++counts_enqueued_);
  });
}

std::uint32_t ServedStream::count() const {
  return count_ ? pointer_to<std::atomic<std::uint32_t>>(count_->address)->load() : 0;
}

void ServedStream::add_checkpoint() {
  attempt([this](Stream &stream) {
    if (idle_events_.empty())
      idle_events_.push_back(device_->context->create_event());
    open_.event = std::move(idle_events_.back());
    idle_events_.pop_back();
    stream.record(*open_.event);
  });
  checkpoints_.push_back(std::exchange(open_, {}));
  room_ = {};
}

bool ServedStream::pass_checkpoint(const std::function<void(std::span<const Range>)> &report) {
  if (checkpoints_.empty())
    return false;
  Checkpoint &oldest = checkpoints_.front();
  bool has_passed = true;
  attempt([&](Stream & /*stream*/) { has_passed = oldest.event->passed(); });
  if (!has_passed)
    return false;
  report(device_->failure ? std::span<const Range>() : oldest.downloads);
  for (ServedDevice::Buffer &buffer : oldest.buffers)
    device_->keep_buffer(std::move(buffer));
  if (oldest.event)
    idle_events_.push_back(std::move(oldest.event));
  staged_bytes_ -= oldest.staged_bytes;
  checkpoints_.pop_front();
  return true;
}

} // namespace ferry::remote
