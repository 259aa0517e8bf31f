// The host's end of an image's messages: what its kernels print, and why one has stopped.
#pragma once

#include "include/contract/messages.h"
#include "plugin/drivers/driver.h"
#include "runtime/images/message_text.h"

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace ferry {

/// Thread-safe.
class Messages {
public:
  Messages(Context &context, std::span<const ElfFile::Symbol> symbols);
  FERRY_NO_COPY(Messages);
  ~Messages();
  /// These create a ring and return its address. Each is called only if the image has a variable for it.
  Address add_print_ring();
  Address add_stop_ring();

  /// Every kernel of the image runs between these two calls. The second writes out what kernels have printed.
  void kernel_starts() {
    if (printed_)
      count_kernel();
  }
  void kernel_finished() {
    if (printed_)
      print(/*device_has_failed=*/false);
  }

  /// After a fault: prints the rest, and returns the reason if a kernel has stopped itself.
  std::optional<Message> kernel_failed();

private:
  void count_kernel();
  void print(bool device_has_failed);
  void write_messages(bool device_has_failed);
  void drain();

  Context &context_;
  ConstantStrings constants_;
  std::mutex mutex_;
  // The pointers are set before any kernel runs. What they point at is guarded by mutex_.
  std::unique_ptr<MessageRing> printed_;
  std::unique_ptr<MessageRing> stopped_;
  std::size_t running_kernels_ = 0;    // guarded by mutex_
  std::optional<Message> stop_reason_; // guarded by mutex_
  /// Makes room while a kernel prints more than the ring holds. A forked child does not have this thread.
  std::thread drainer_;
  const pid_t process_ = getpid();
  std::atomic<bool> is_ending_{false};
};

} // namespace ferry
