// The host's end of an image's messages: what its kernels print, and why one has stopped.
#pragma once

#include "include/contract/messages.h"
#include "plugin/drivers/driver.h"
#include "runtime/images/message_text.h"

#include <mutex>

namespace ferry {

/// Thread-safe.
class Messages {
public:
  Messages(Context &context, std::span<const ElfFile::Symbol> symbols);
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

  Context &context_;
  ConstantStrings constants_;
  std::mutex mutex_;
  // The pointers are set before any kernel runs. What they point at is guarded by mutex_.
  std::unique_ptr<MessageRing> printed_;
  std::unique_ptr<MessageRing> stopped_;
  std::size_t running_kernels_ = 0;    // guarded by mutex_
  std::optional<Message> stop_reason_; // guarded by mutex_
};

} // namespace ferry
