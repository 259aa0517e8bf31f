#pragma once

#include "runtime/api/handles.h"
#include "runtime/launch/target.h"

namespace ferry::api {

/// What an `omp_interop_t` stands for: a device, and a stream that the program has to itself.
class Interop {
public:
  explicit Interop(Target &target);
  Interop(const Interop &) = delete;
  Interop &operator=(const Interop &) = delete;
  ~Interop();

  /// An event after the work so far, for each of the device's objects.
  static std::vector<EventPool::Loan> record_all(Target &target);
  EventPool::Loan record() const { return lane_->object->record_end(target_.device.events()); }

  Target &target() const { return target_; }

  /// Lends `use` the stream, which takes one thread at a time.
  template <class Use> auto with_stream(Use use) {
    const std::lock_guard lock(mutex_);
    return use(lane_->object->stream());
  }

private:
  Target &target_;
  std::mutex mutex_;
  const PerThread<Lane>::Loan lane_; // its stream is guarded by mutex_
};

using Interops = Handles<Interop>;

} // namespace ferry::api
