#pragma once

#include "plugin/drivers/driver.h"

#include <mutex>

namespace ferry {

/// Keeps room on a device for all of the heap's managed memory, since a GPU can hang once its kernels use
/// more than it holds. The driver itself would promise any amount. Thread-safe.
class Budget {
public:
  /// Without a `limit`, the free memory is split equally among the `sharers`, and the heap gets one part.
  Budget(Context &context, std::optional<std::size_t> limit, std::size_t sharers)
      : context_(context), limit_(limit), sharers_(sharers) {}

  /// For device or managed memory. False if there is no room.
  bool take(MemoryKind kind, std::size_t size);
  void give_back(MemoryKind kind, std::size_t size);

  std::size_t managed_bytes();

private:
  Context &context_;
  const std::optional<std::size_t> limit_;
  const std::size_t sharers_;

  /// Guards everything below. Never held across a driver call.
  std::mutex mutex_;
  std::size_t device_bytes_ = 0;
  std::size_t managed_bytes_ = 0;
  /// The most room that has been seen for device and managed memory together. The driver's current free
  /// memory cannot serve instead, since managed pages that are on the device would then count twice.
  std::size_t capacity_ = 0;
};

} // namespace ferry
