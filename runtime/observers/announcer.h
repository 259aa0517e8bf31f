#pragma once

#include "runtime/observers/observer_list.h"

namespace ferry {

/// Tells the observers about one operation at a time, and times its phases. One thread uses it at a time.
/// Only `begin`, `active` and `move_to` may be called while it is not active.
class Announcer {
public:
  explicit Announcer(const ObservedDevice &device) : device_(device) {}

  /// If anybody listens, becomes active and has `describe` fill in the new operation.
  template <class Describe> void begin(WorkStream &work_stream, Describe describe) {
    observers_ = current_observers.load(std::memory_order_acquire);
    if (observers_ == nullptr) [[likely]]
      return;
    describe(reset(work_stream));
    tell(&Observer::began);
  }
  bool active() const { return observers_ != nullptr; }
  bool in_step() const { return needs_.in_step; }

  void planned() { tell(&Observer::planned); }
  /// An `open_` call and `close_phase` enclose the submission of copies, or of the kernel.
  void open_phase(Phase::Kind kind, std::span<const Transfer> transfers);
  void open_kernel(const Grid &grid, unsigned registers, bool is_specialized);
  void close_phase();
  /// The kernel is known to have finished.
  void kernel_finished();
  /// The calling thread goes on before the operation has ended.
  void defer() {
    operation_.is_deferred = true;
    leave();
  }
  void leave();
  void note_chance_to_run_ahead() { operation_.could_run_ahead = true; }
  /// The further phases are on this work stream.
  void move_to(WorkStream &work_stream) { work_stream_ = &work_stream; }

  /// These make the announcer inactive. The work stream must have finished before `end` is called.
  void end();
  void fail() noexcept;

private:
  Operation &reset(WorkStream &work_stream);
  void tell(void (Observer::*event)(const Operation &));
  bool needs_timers(const Phase &phase) const;
  void record_timer(std::size_t index);

  const ObservedDevice &device_;
  const ObserverList *observers_ = nullptr;
  Needs needs_;
  WorkStream *work_stream_ = nullptr;
  Operation operation_;
  /// The phases from this one on have timers. The host's clock times those before it.
  std::size_t first_timed_ = SIZE_MAX;
  /// Two for each phase.
  std::vector<std::unique_ptr<Timer>> timers_;
};

} // namespace ferry
