#pragma once

#include "plugin/drivers/driver.h"
#include "plugin/memory/claims.h"

#include <mutex>

namespace ferry {

/// Keeps room on a device for all of the heap's managed memory, since a GPU can hang once its kernels use
/// more than it holds. The driver itself would promise any amount. Thread-safe.
class Budget {
public:
  struct Limits {
    std::optional<std::size_t> managed_bytes;
    /// The device's memory, and its identity if other processes may use it too.
    std::size_t total_bytes = SIZE_MAX;
    std::string shared_identity;
  };

  Budget(Context &context, Limits limits) : context_(context), limits_(std::move(limits)) {}

  /// For device or managed memory. False if there is no room.
  bool take(MemoryKind kind, std::size_t size);
  void give_back(MemoryKind kind, std::size_t size);

  std::size_t managed_bytes();

private:
  bool claim(std::size_t bytes);

  Context &context_;
  const Limits limits_;

  /// Guards everything below. Never held across a driver call.
  std::mutex mutex_;
  std::size_t device_bytes_ = 0;
  std::size_t managed_bytes_ = 0;
  /// The most room that has been seen for device and managed memory together. The driver's current free
  /// memory cannot serve instead, since managed pages that are on the device would then count twice.
  std::size_t capacity_ = 0;
  /// Made with the first managed memory.
  std::optional<Claims> claims_;
};

} // namespace ferry
