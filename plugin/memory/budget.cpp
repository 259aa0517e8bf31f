#include "plugin/memory/budget.h"

namespace ferry {
namespace {

/// A sixteenth is left for the driver's page tables, and for the stacks and code of kernels.
std::size_t usable_part(std::size_t bytes) { return bytes / 16 * 15; }

} // namespace

/// The claim comes before the look at the others', so two processes cannot both get the last room. The caller
/// holds the mutex.
bool Budget::claim(std::size_t bytes) {
  if (!claims_)
    return true;
  const std::size_t own = device_bytes_ + managed_bytes_;
  claims_->set_own(own + bytes);
  if (bytes == 0 || claims_->of_others() + own + bytes <= usable_part(limits_.total_bytes))
    return true;
  claims_->set_own(own);
  return false;
}

bool Budget::take(MemoryKind kind, std::size_t size) {
  if (kind == MemoryKind::device) {
    const std::lock_guard lock(mutex_);
    if (managed_bytes_ != 0 && (device_bytes_ + managed_bytes_ + size > capacity_ || !claim(size)))
      return false;
    device_bytes_ += size;
    return true;
  }
  const std::size_t available = usable_part(context_.free_memory());
  const std::lock_guard lock(mutex_);
  capacity_ = std::max(capacity_, available + device_bytes_);
  if (!claims_ && !limits_.shared_identity.empty())
    claims_.emplace(limits_.shared_identity);
  if (size > available || device_bytes_ + managed_bytes_ + size > capacity_ ||
      managed_bytes_ + size > limits_.managed_bytes.value_or(SIZE_MAX) || !claim(size))
    return false;
  managed_bytes_ += size;
  return true;
}

void Budget::give_back(MemoryKind kind, std::size_t size) {
  const std::lock_guard lock(mutex_);
  (kind == MemoryKind::device ? device_bytes_ : managed_bytes_) -= size;
  claim(0);
}

std::size_t Budget::managed_bytes() {
  const std::lock_guard lock(mutex_);
  return managed_bytes_;
}

} // namespace ferry
