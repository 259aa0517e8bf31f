#include "plugin/drivers/common/thread_stream.h"

#include "support/settings/settings.h"
#include "support/sync/threads.h"

#include <random>

namespace ferry {

/// How far a stream has come. Events share it, as they may outlive the stream.
struct ThreadStream::Progress {
  std::atomic<std::uint64_t> finished{0};
  Notifier advanced;
};

/// The point at which a stream has finished `tasks` tasks.
struct ThreadStream::Point {
  std::shared_ptr<Progress> progress;
  std::uint64_t tasks = 0;

  bool reached() const { return !progress || progress->finished.load() >= tasks; }
  void wait() const {
    const auto ready = [this] { return reached(); };
    if (spin_until(brief_spin(), ready))
      return;
    while (!ready())
      progress->advanced.sleep_unless(ready);
  }
};

namespace {

class ThreadEvent final : public Event {
public:
  explicit ThreadEvent(const DeviceFailure &failure) : failure_(failure) {}

  bool passed() override {
    const bool reached = point().reached();
    failure_.rethrow();
    return reached;
  }

  ThreadStream::Point point() {
    const std::lock_guard lock(lock_);
    return point_;
  }
  void move_to(ThreadStream::Point point) {
    const std::lock_guard lock(lock_);
    point_ = std::move(point);
  }

private:
  const DeviceFailure &failure_;
  SpinLock lock_;
  ThreadStream::Point point_; // guarded by lock_
};

class ThreadTimer final : public Timer {
public:
  std::chrono::nanoseconds since(Timer &other) override {
    return read() - static_cast<ThreadTimer &>(other).read();
  }

  /// Shared with the stream, which may outlive the timer.
  const std::shared_ptr<std::atomic<Clock::time_point>> time =
      std::make_shared<std::atomic<Clock::time_point>>();
  ThreadStream::Point point;

private:
  Clock::time_point read() const {
    point.wait();
    return time->load();
  }
};

/// The delays of one stream under FERRY_CPU_JITTER.
class Jitter {
public:
  void delay() {
    if (seed_ != 0 && random_() % 4 == 0)
      std::this_thread::sleep_for(std::chrono::microseconds(random_() % 200));
  }

private:
  static inline std::atomic<std::size_t> streams{0};
  const std::size_t seed_ = settings().cpu_jitter;
  std::minstd_rand random_{seed_ * 1000 + ++streams};
};

thread_local bool is_stream_thread = false;

} // namespace

void DeviceFailure::record(std::exception_ptr failure) {
  std::call_once(first_, [&] {
    failure_ = std::move(failure);
    happened_.store(true, std::memory_order_release);
  });
}

ThreadStream::ThreadStream(DeviceFailure &failure)
    : failure_(failure), progress_(std::make_shared<Progress>()),
      thread_(start_thread("ferry-stream", [this] { serve(); })) {}

ThreadStream::~ThreadStream() {
  // An empty task stops the thread.
  enqueue(nullptr);
  thread_.join();
}

void ThreadStream::record(Event &event) { static_cast<ThreadEvent &>(event).move_to(end()); }

void ThreadStream::record(Timer &timer) {
  auto &own = static_cast<ThreadTimer &>(timer);
  enqueue([time = own.time] { *time = Clock::now(); });
  own.point = end();
}

void ThreadStream::wait(Event &event) {
  enqueue([point = static_cast<ThreadEvent &>(event).point()] { point.wait(); });
}

void ThreadStream::write_count(Address count, std::uint32_t value) {
  enqueue([count, value] { pointer_to<std::atomic<std::uint32_t>>(count)->store(value); });
}

void ThreadStream::wait_for_count(Address count, std::uint32_t value) {
  enqueue([word = pointer_to<std::atomic<std::uint32_t>>(count), value] {
    wait_until([&] { return static_cast<std::int32_t>(*word - value) >= 0; });
  });
}

void ThreadStream::synchronize() {
  end().wait();
  failure_.rethrow();
}

bool ThreadStream::finishes_within(std::chrono::nanoseconds patience) {
  const bool finished = spin_until(patience, [point = end()] { return point.reached(); });
  failure_.rethrow();
  return finished;
}

bool ThreadStream::is_own_thread() { return is_stream_thread; }

ThreadStream::Point ThreadStream::end() const { return {progress_, enqueued_.load()}; }

void ThreadStream::enqueue(Task task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  enqueued_.fetch_add(1);
  has_work_.notify();
}

ThreadStream::Task ThreadStream::next_task() {
  const auto ready = [this] { return enqueued_.load() > progress_->finished.load(); };
  if (!spin_until(brief_spin(), ready))
    while (!ready())
      has_work_.sleep_unless(ready);
  const std::lock_guard lock(mutex_);
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

void ThreadStream::serve() {
  is_stream_thread = true;
  Jitter jitter;
  while (const Task task = next_task()) {
    jitter.delay();
    try {
      if (!failure_.happened())
        task();
    } catch (const std::exception &) {
      failure_.record(std::current_exception());
    }
    progress_->finished.fetch_add(1);
    progress_->advanced.notify();
  }
}

std::unique_ptr<Event> make_thread_event(const DeviceFailure &failure) {
  return std::make_unique<ThreadEvent>(failure);
}
std::unique_ptr<Timer> make_thread_timer() { return std::make_unique<ThreadTimer>(); }

} // namespace ferry
