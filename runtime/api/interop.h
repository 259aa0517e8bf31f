#pragma once

#include "runtime/api/handles.h"
#include "runtime/launch/target.h"

namespace ferry::api {

/// What an `omp_interop_t` stands for: a device, and a stream that the program has to itself.
class Interop {
public:
  explicit Interop(Target &target) : target_(target), lane_(target.device.lanes().detach()) {}

  Target &target() const { return target_; }

  /// Lends `use` the stream, which takes one thread at a time.
  template <class Use> auto with_stream(Use use) {
    const std::lock_guard lock(mutex_);
    return use(lane_->object->stream());
  }

private:
  Target &target_;
  std::mutex mutex_;
  PerThread<Lane>::Loan lane_; // guarded by mutex_
};

using Interops = Handles<Interop>;

} // namespace ferry::api
