// A device, and its streams, as a server keeps them for its client.
#pragma once

#include "plugin/drivers/driver.h"

#include <deque>
#include <functional>
#include <map>

namespace ferry::remote {

struct ServedDevice {
  ServedDevice(const Driver &opener, std::unique_ptr<Context> opened)
      : driver(opener), context(std::move(opened)) {}

  /// Its size is a power of 2.
  struct Buffer {
    std::unique_ptr<Staging> memory;
    std::size_t size = 0;
  };
  /// Throws if there is no memory.
  Buffer take_buffer(std::size_t least_size);
  void keep_buffer(Buffer buffer);

  const Driver &driver;
  const std::unique_ptr<Context> context;
  /// The client learns of a failure only later, and has built on the work by then. So the first one fails all
  /// that follows.
  std::exception_ptr failure;

private:
  std::multimap<std::size_t, std::unique_ptr<Staging>> idle_buffers_;
  std::size_t idle_bytes_ = 0;
};

class ServedStream {
public:
  explicit ServedStream(std::shared_ptr<ServedDevice> device)
      : device_(std::move(device)), stream_(device_->context->create_stream()) {}

  ServedDevice &device() { return *device_; }

  /// Does nothing once the device has failed, and fails it if `work` throws an Error.
  template <class Work> void attempt(Work work) {
    if (!device_->failure) try {
        work(*stream_);
      } catch (const Error &) {
        device_->failure = std::current_exception();
      }
  }
  /// Staging memory until the next checkpoint has passed, aligned as `model` is. A download's is sent to the
  /// client then.
  Range stage(Direction direction, std::size_t size, Address model);
  void raise_count();
  std::uint32_t count() const;

  void add_checkpoint();
  bool has_checkpoints() const { return !checkpoints_.empty(); }
  /// If the oldest has passed, or the device has failed: hands its downloads to `report`, and drops it.
  bool pass_checkpoint(const std::function<void(std::span<const Range>)> &report);
  /// Of the staging memory that is taken: in all, and since the last checkpoint.
  std::size_t staged_bytes() const { return staged_bytes_; }
  std::size_t newly_staged_bytes() const { return open_.staged_bytes; }

  /// It reports no failure, as the next checkpoint does that.
  void drain() noexcept;

private:
  struct Checkpoint {
    std::unique_ptr<Event> event;
    std::vector<ServedDevice::Buffer> buffers;
    std::vector<Range> downloads;
    std::size_t staged_bytes = 0;
  };

  const std::shared_ptr<ServedDevice> device_;
  Checkpoint open_;
  /// What is left of its last buffer.
  Range room_;
  std::deque<Checkpoint> checkpoints_;
  std::size_t staged_bytes_ = 0;
  std::vector<std::unique_ptr<Event>> idle_events_;
  std::unique_ptr<Staging> count_;
  std::uint32_t counts_enqueued_ = 0;
  /// Last, so that its work is over before the rest goes.
  const std::unique_ptr<Stream> stream_;
};

} // namespace ferry::remote
