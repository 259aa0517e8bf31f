#include "plugin/drivers/cpu/cpu_stream.h"

#include "plugin/drivers/cpu/cpu_module.h"
#include "plugin/drivers/strided.h"
#include "support/settings.h"
#include "support/threads.h"
#include "support/waiting.h"

#include <cstring>
#include <deque>
#include <mutex>
#include <random>

namespace ferry::cpu {
namespace {

/// Kernels need the cores that a longer spin would take.
constexpr auto brief_spin = std::chrono::microseconds(20);

/// How far a stream has come. Events share it, as they may outlive the stream.
struct Progress {
  std::atomic<std::uint64_t> finished{0};
  Doorbell advanced;
};

/// The point at which a stream has finished `tasks` tasks.
struct Point {
  std::shared_ptr<Progress> progress;
  std::uint64_t tasks = 0;

  bool reached() const { return !progress || progress->finished.load() >= tasks; }
  void wait() const {
    const auto ready = [this] { return reached(); };
    if (spin_until(brief_spin, ready)) return;
    while (!ready()) progress->advanced.sleep_unless(ready);
  }
};

class CpuEvent final : public Event {
public:
  bool passed() override { return point().reached(); }

  Point point() {
    const std::lock_guard lock(lock_);
    return point_;
  }
  void move_to(Point point) {
    const std::lock_guard lock(lock_);
    point_ = std::move(point);
  }

private:
  SpinLock lock_;
  Point point_; // guarded by lock_
};

class CpuTimer final : public Timer {
public:
  std::chrono::nanoseconds since(Timer &other) override {
    return read() - static_cast<CpuTimer &>(other).read();
  }

  /// Shared with the stream, which may outlive the timer.
  const std::shared_ptr<std::atomic<Clock::time_point>> time =
      std::make_shared<std::atomic<Clock::time_point>>();
  Point point;

private:
  Clock::time_point read() const { return point.wait(), time->load(); }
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

void copy_run(const CopyRun &run) { std::memmove(pointer_to(run.to), pointer_to(run.from), run.size); }

class CpuStream final : public Stream {
public:
  CpuStream() : thread_(start_thread("ferry-stream", [this] { serve(); })) {}
  ~CpuStream() override {
    enqueue(nullptr);
    thread_.join();
  }

  void copy(const CopyRun &run) override {
    enqueue([run] { copy_run(run); });
  }
  void copy_staged(Direction /*direction*/, std::span<const CopyRun> runs) override {
    enqueue([kept = std::vector(runs.begin(), runs.end())] { std::ranges::for_each(kept, copy_run); });
  }
  void copy_strided(const StridedCopy &copy, Range window) override {
    enqueue([copy, window] { copy_strided_on_host(copy, window); });
  }
  void fill(Range range, std::uint8_t value) override {
    enqueue([range, value] { std::memset(pointer_to(range.begin), value, range.size); });
  }
  void launch(const Function &function, const Grid & /*grid*/,
              std::span<const std::uint64_t> arguments) override {
    enqueue(bind_kernel(function, arguments));
  }
  void record(Event &event) override { static_cast<CpuEvent &>(event).move_to(end()); }
  void record(Timer &timer) override {
    auto &own = static_cast<CpuTimer &>(timer);
    enqueue([time = own.time] { *time = Clock::now(); });
    own.point = end();
  }
  void wait(Event &event) override {
    enqueue([point = static_cast<CpuEvent &>(event).point()] { point.wait(); });
  }
  void write_count(Address count, std::uint32_t value) override {
    enqueue([count, value] { pointer_to<std::atomic<std::uint32_t>>(count)->store(value); });
  }
  void wait_for_count(Address count, std::uint32_t value) override {
    enqueue([word = pointer_to<std::atomic<std::uint32_t>>(count), value] {
      wait_until([&] { return static_cast<std::int32_t>(*word - value) >= 0; });
    });
  }
  void synchronize() override { end().wait(); }
  bool finishes_within(std::chrono::nanoseconds patience) override {
    return spin_until(patience, [point = end()] { return point.reached(); });
  }

private:
  /// An empty task stops the thread.
  using Task = std::function<void()>;

  Point end() const { return {progress_, enqueued_.load()}; }

  void enqueue(Task task) {
    {
      const std::lock_guard lock(mutex_);
      tasks_.push_back(std::move(task));
    }
    enqueued_.fetch_add(1);
    has_work_.ring();
  }

  Task next_task() {
    const auto ready = [this] { return enqueued_.load() > progress_->finished.load(); };
    if (!spin_until(brief_spin, ready))
      while (!ready()) has_work_.sleep_unless(ready);
    const std::lock_guard lock(mutex_);
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  void serve() {
    is_stream_thread = true;
    Jitter jitter;
    while (const Task task = next_task()) {
      jitter.delay();
      task();
      progress_->finished.fetch_add(1);
      progress_->advanced.ring();
    }
  }

  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::atomic<std::uint64_t> enqueued_{0};
  Doorbell has_work_;
  std::mutex mutex_;
  std::deque<Task> tasks_; // guarded by mutex_
  std::thread thread_;
};

} // namespace

std::unique_ptr<Stream> make_stream() { return std::make_unique<CpuStream>(); }
std::unique_ptr<Event> make_event() { return std::make_unique<CpuEvent>(); }
std::unique_ptr<Timer> make_timer() { return std::make_unique<CpuTimer>(); }

bool on_stream_thread() { return is_stream_thread; }

} // namespace ferry::cpu
