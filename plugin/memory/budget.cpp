#include "plugin/memory/budget.h"

namespace ferry {

bool Budget::take(MemoryKind kind, std::size_t size) {
  if (kind == MemoryKind::device) {
    const std::lock_guard lock(mutex_);
    if (managed_bytes_ != 0 && device_bytes_ + managed_bytes_ + size > capacity_)
      return false;
    device_bytes_ += size;
    return true;
  }
  // A sixteenth is left for the driver's page tables, and for the stacks and code of kernels.
  const std::size_t available = context_.free_memory() / 16 * 15;
  const std::lock_guard lock(mutex_);
  capacity_ = std::max(capacity_, available + device_bytes_);
  if (managed_bytes_ + size > (limit_ ? std::min(*limit_, available) : available / sharers_))
    return false;
  managed_bytes_ += size;
  return true;
}

void Budget::give_back(MemoryKind kind, std::size_t size) {
  const std::lock_guard lock(mutex_);
  (kind == MemoryKind::device ? device_bytes_ : managed_bytes_) -= size;
}

std::size_t Budget::managed_bytes() {
  const std::lock_guard lock(mutex_);
  return managed_bytes_;
}

} // namespace ferry
