#include "runtime/observers/announcer.h"
#include "support/os/thread_id.h"

#include <unistd.h>

namespace ferry {

Operation &Announcer::reset(WorkStream &work_stream) {
  static std::atomic<std::uint64_t> operations{0};
  thread_local const pid_t thread = thread_id();
  needs_ = {};
  for (const Observer *observer : *observers_) {
    const Needs needs = observer->needs();
    needs_.start_times |= needs.start_times;
    needs_.durations |= needs.durations || needs.start_times;
    needs_.in_step |= needs.in_step;
  }
  work_stream_ = &work_stream;
  first_timed_ = SIZE_MAX;
  operation_.phases.clear();
  operation_.transfers.clear();
  return operation_ = {.id = ++operations,
                       .device = &device_,
                       .thread = thread,
                       .stream = work_stream.number(),
                       .began = Clock::now(),
                       .phases = std::move(operation_.phases),
                       .transfers = std::move(operation_.transfers)};
}

void Announcer::tell(void (Observer::*event)(const Operation &)) {
  for (Observer *observer : *observers_)
    (observer->*event)(operation_);
}

/// A pair of device timers costs 6 us, so the host's clock is used where it is as good: for a kernel that its
/// thread waits for, and for a small copy, whose cost is that of submitting it.
bool Announcer::needs_timers(const Phase &phase) const {
  constexpr std::size_t largest_small_copy = WorkStream::staging_size;
  return needs_.start_times ||
         (needs_.durations && (operation_.is_queued || phase.bytes > largest_small_copy));
}

void Announcer::record_timer(std::size_t index) {
  while (timers_.size() <= index)
    timers_.push_back(device_.device.context().create_timer());
  work_stream_->record(*timers_[index]);
}

void Announcer::open_phase(Phase::Kind kind, std::span<const Transfer> transfers) {
  Phase &phase = operation_.phases.emplace_back(Phase{kind, operation_.transfers.size(), transfers.size()});
  for (const Transfer &transfer : transfers)
    phase.bytes += transfer.bytes;
  operation_.transfers.insert(operation_.transfers.end(), transfers.begin(), transfers.end());
  for (Observer *observer : *observers_)
    observer->submitting(operation_, phase);
  const std::size_t index = operation_.phases.size() - 1;
  if (needs_timers(phase))
    first_timed_ = std::min(first_timed_, index);
  if (index >= first_timed_)
    record_timer(2 * index);
  else
    phase.start = Clock::now();
}

void Announcer::open_kernel(const Grid &grid, unsigned registers, bool is_specialized) {
  operation_.registers = registers;
  operation_.is_specialized = is_specialized;
  operation_.grid = grid;
  open_phase(Phase::Kind::kernel, {});
}

void Announcer::close_phase() {
  Phase &phase = operation_.phases.back();
  if (operation_.phases.size() > first_timed_)
    record_timer(2 * operation_.phases.size() - 1);
  else if (phase.kind == Phase::Kind::kernel)
    phase.start = Clock::now();
  else
    phase.duration = Clock::now() - phase.start;
  for (Observer *observer : *observers_)
    observer->submitted(operation_, phase);
}

void Announcer::kernel_finished() {
  const auto kernel = std::ranges::find(operation_.phases, Phase::Kind::kernel, &Phase::kind);
  kernel->duration = Clock::now() - kernel->start;
}

void Announcer::leave() {
  if (operation_.left != Clock::time_point())
    return;
  operation_.left = Clock::now();
  tell(&Observer::left);
}

void Announcer::end() {
  for (std::size_t index = first_timed_; index < operation_.phases.size(); ++index) {
    Phase &phase = operation_.phases[index];
    phase.duration = timers_[2 * index + 1]->since(*timers_[2 * index]);
    if (needs_.start_times)
      phase.start = device_.device.clock().when(*timers_[2 * index]);
  }
  leave();
  operation_.ended = Clock::now();
  tell(&Observer::ended);
  observers_ = nullptr;
}

void Announcer::fail() noexcept {
  try {
    leave();
    operation_.ended = Clock::now();
    tell(&Observer::failed);
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
  observers_ = nullptr;
}

} // namespace ferry
