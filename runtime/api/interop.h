#pragma once

#include "runtime/api/handles.h"
#include "runtime/constructs/target.h"
#include "support/base/no_copy.h"

namespace ferry::api {

/// What an `omp_interop_t` stands for: a device, and a stream that the program has to itself.
class Interop {
public:
  explicit Interop(Target &target);
  FERRY_NO_COPY(Interop);
  ~Interop();

  /// For each of the device's interop objects, records an event after the work that is in its stream now.
  static std::vector<EventPool::Loan> record_all(Target &target);
  EventPool::Loan record() const { return work_stream_->object->record_end(target_.device.events()); }

  Target &target() const { return target_; }

  /// Calls `use` with the stream, which only one thread may use at a time.
  template <class Use> auto with_stream(Use use) {
    const std::lock_guard lock(mutex_);
    return use(work_stream_->object->stream());
  }

private:
  Target &target_;
  std::mutex mutex_;
  const PerThread<WorkStream>::Loan work_stream_; // its stream is guarded by mutex_
};

using Interops = Handles<Interop>;

} // namespace ferry::api
