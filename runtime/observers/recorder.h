#pragma once

#include "runtime/observers/audience.h"

namespace ferry {

/// Tells the observers of one operation at a time, and times its phases. One thread uses it at a time.
/// Only `begin` and `active` may be called while it is not active.
class Recorder {
public:
  explicit Recorder(const ObservedDevice &device) : device_(device) {}

  /// If anybody listens, becomes active and has `describe` fill in the new operation.
  template <class Describe> void begin(Lane &lane, Describe describe) {
    audience_ = current_audience.load(std::memory_order_acquire);
    if (audience_ == nullptr) [[likely]]
      return;
    describe(reset(lane));
    tell(&Observer::began);
  }
  bool active() const { return audience_ != nullptr; }
  bool in_step() const { return needs_.in_step; }

  void planned() { tell(&Observer::planned); }
  /// Brackets the submission of copies, or of the kernel.
  void open_phase(Phase::Kind kind, std::span<const Transfer> transfers);
  void open_kernel(const Grid &grid, unsigned registers, bool is_specialized);
  void close_phase();
  /// The kernel is known to have finished.
  void kernel_finished();
  void leave();
  void note_chance_to_run_ahead() { operation_.could_run_ahead = true; }
  /// The further phases are on this lane.
  void move_to(Lane &lane) { lane_ = &lane; }

  /// These make it inactive. For `end`, the lane has finished.
  void end();
  void fail() noexcept;

private:
  Operation &reset(Lane &lane);
  void tell(void (Observer::*event)(const Operation &));
  bool needs_timers(const Phase &phase) const;
  void record_timer(std::size_t index);

  const ObservedDevice &device_;
  const Audience *audience_ = nullptr;
  Needs needs_;
  Lane *lane_ = nullptr;
  Operation operation_;
  /// The phases from this one on have timers. The host's clock times those before it.
  std::size_t first_timed_ = SIZE_MAX;
  /// Two for each phase.
  std::vector<std::unique_ptr<Timer>> timers_;
};

} // namespace ferry
