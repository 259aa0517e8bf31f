#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace ferry::api {

/// The objects of one type that the program holds by handle. Handles are never reused, so a stale or foreign
/// one is found out. Thread-safe, and never destroyed.
template <class T> class Handles {
public:
  static Handles &instance() {
    static auto &all = *new Handles;
    return all;
  }

  void *add(std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    return live_.emplace(reinterpret_cast<void *>(next_++), std::move(object)).first->first;
  }

  /// These return null for an unknown handle.
  std::shared_ptr<T> find(void *handle) {
    const std::lock_guard lock(mutex_);
    const auto found = live_.find(handle);
    return found != live_.end() ? found->second : nullptr;
  }
  std::shared_ptr<T> remove(void *handle) {
    const std::lock_guard lock(mutex_);
    auto found = live_.extract(handle);
    return found ? std::move(found.mapped()) : nullptr;
  }

private:
  std::mutex mutex_;
  /// Each type numbers its handles in a range of its own, so a handle of another type is not found.
  std::uintptr_t next_ = reinterpret_cast<std::uintptr_t>(this) << 24U; // guarded by mutex_
  std::map<void *, std::shared_ptr<T>> live_;                           // guarded by mutex_
};

} // namespace ferry::api
