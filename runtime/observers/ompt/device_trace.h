#pragma once

#include "support/sync/waiting.h"

#include <omp-tools.h>

#include <mutex>
#include <span>

namespace ferry::ompt {

/// One device's OMPT trace: fills the tool's buffers with records. A pointer to it is the tool's
/// `ompt_device_t`. Thread-safe.
///
/// An operation's records are written when it ends, so a flush delivers every operation that has ended.
class DeviceTrace {
public:
  DeviceTrace(int device, int processors) : device_(device), processors_(processors) {}

  /// Finds the entry points of OpenMP's device tracing interface.
  static ompt_interface_fn_t lookup(const char *name);
  /// Device times are the host's steady clock, in nanoseconds.
  static ompt_device_time_t time_of(Clock::time_point point);

  int processors() const { return processors_; }
  bool running() const { return running_.load(std::memory_order_relaxed); }

  /// Records come in their plain types, and are written in the `emi` ones if the tool has selected those.
  void write(std::span<const ompt_record_ompt_t> records);

  ompt_set_result_t select(bool enable, unsigned type);
  bool start(ompt_callback_buffer_request_t request, ompt_callback_buffer_complete_t complete);
  bool pause(bool paused);
  bool flush();
  bool stop();

private:
  bool make_room();

  const int device_;
  const int processors_;
  std::atomic<bool> running_{false};
  /// Guards everything below. It is held across the tool's callbacks, which may flush.
  std::recursive_mutex mutex_;
  /// A bit for each ompt_callbacks_t.
  std::uint64_t selected_ = 0;
  ompt_callback_buffer_request_t request_ = nullptr;
  ompt_callback_buffer_complete_t complete_ = nullptr;
  ompt_buffer_t *buffer_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
};

} // namespace ferry::ompt
