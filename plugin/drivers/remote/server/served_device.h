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
  /// The client learns of a failure only later, when it has already sent work that depends on the failed one.
  /// So the first failure fails all later work too.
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
    if (!device_->failure)
      try {
        work(*stream_);
      } catch (const Error &) {
        device_->failure = std::current_exception();
      }
  }
  /// Returns staging memory, aligned as `model` is, that lasts until the next checkpoint has passed. For a
  /// download, its contents are then sent to the client.
  Range stage(Direction direction, std::size_t size, Address model);
  void raise_count();
  std::uint32_t count() const;

  void add_checkpoint();
  bool has_checkpoints() const { return !checkpoints_.empty(); }
  /// If the oldest checkpoint has passed, or the device has failed, calls `report` with the checkpoint's
  /// downloads (none after a failure) and drops the checkpoint. Returns whether it has done so.
  bool pass_checkpoint(const std::function<void(std::span<const Range>)> &report);
  /// The bytes of staging memory that the stream holds: in all, and taken since the last checkpoint.
  std::size_t staged_bytes() const { return staged_bytes_; }
  std::size_t newly_staged_bytes() const { return open_.staged_bytes; }

  /// Waits for the stream's work. A failure is kept for the next checkpoint to report.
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
  /// The unused part of the last buffer of `open_`.
  Range room_;
  std::deque<Checkpoint> checkpoints_;
  std::size_t staged_bytes_ = 0;
  std::vector<std::unique_ptr<Event>> idle_events_;
  std::unique_ptr<Staging> count_;
  std::uint32_t counts_enqueued_ = 0;
  /// Declared last, so that the stream's work is over before the other members are destroyed.
  const std::unique_ptr<Stream> stream_;
};

} // namespace ferry::remote
