// Streams, events and timers for the devices that run on the host's cores.
#pragma once

#include "plugin/drivers/driver.h"
#include "support/sync/waiting.h"

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace ferry {

/// The first failure of a device's work. As on a GPU, it fails all the device's later work. Thread-safe.
class DeviceFailure {
public:
  void record(std::exception_ptr failure);
  bool happened() const { return happened_.load(std::memory_order_acquire); }
  void rethrow() const {
    if (happened())
      std::rethrow_exception(failure_);
  }

private:
  std::once_flag first_;
  std::exception_ptr failure_; // written once, before happened_
  std::atomic<bool> happened_{false};
};

/// A stream that is a real thread. Kernels must not run on the program's threads: one that opens `teams` from
/// inside a host parallel region or a helper task corrupts the host OpenMP library's state.
class ThreadStream : public Stream {
public:
  explicit ThreadStream(DeviceFailure &failure);
  ~ThreadStream() override;

  void record(Event &event) final;
  void record(Timer &timer) final;
  void wait(Event &event) final;
  void write_count(Address count, std::uint32_t value) final;
  void wait_for_count(Address count, std::uint32_t value) final;
  void synchronize() final;
  bool finishes_within(std::chrono::nanoseconds patience) final;

  static bool is_own_thread();

  struct Progress;
  struct Point;

protected:
  /// A task must not use the stream, whose destructor waits for tasks only once the derived part is gone.
  using Task = std::function<void()>;
  void enqueue(Task task);

private:
  Point end() const;
  Task next_task();
  void serve();

  DeviceFailure &failure_;
  const std::shared_ptr<Progress> progress_;
  std::atomic<std::uint64_t> enqueued_{0};
  Notifier has_work_;
  std::mutex mutex_;
  std::deque<Task> tasks_; // guarded by mutex_
  std::thread thread_;
};

std::unique_ptr<Event> make_thread_event(const DeviceFailure &failure);
std::unique_ptr<Timer> make_thread_timer();

/// How long these devices' threads spin for work. Kernels need the cores that a longer spin would take.
inline Clock::duration brief_spin() { return std::chrono::microseconds(are_cores_contended() ? 0 : 20); }

} // namespace ferry
