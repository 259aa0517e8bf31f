#include "runtime/launch/completion.h"

#include "runtime/launch/explanation.h"
#include "runtime/launch/libomp.h"

namespace ferry {
namespace {

using namespace std::chrono_literals;

/// A chain of short kernels is quickest if each task ends without being queued again.
constexpr auto moment = 25us;

/// Tasks whose handle is set, and whether the process has begun to exit.
std::atomic<std::size_t> unfinished_tasks{0};
std::atomic<bool> exiting{false};

/// libomp can hang in its own shutdown if a task is queued again meanwhile. This runs before that, and from
/// then on every task ends when it is next run. A task that only the exiting thread could run never is, hence
/// the limit.
[[gnu::destructor]] void end_deferral() {
  exiting = true;
  const Clock::time_point deadline = Clock::now() + 1s;
  wait_until([&] { return unfinished_tasks == 0 || Clock::now() > deadline; });
}

/// A construct that has left its thread, together with its lane.
class Deferred final : public FinishStep {
public:
  explicit Deferred(Target &target)
      : target_(target), device_(target.device), construct_(target.constructs.detach()),
        lane_(device_.lanes().detach()) {}

  void await(EventPool::Loan event) { device_.collector().defer(std::move(event), *this); }

  void finish(std::exception_ptr failure) noexcept override {
    Construct &construct = *construct_->object;
    Lane &lane = *lane_->object;
    try {
      if (failure) std::rethrow_exception(failure);
      lane.mark_finished();
      if (!construct.advance()) return await(device_.events().record(lane.stream()));
    } catch (const std::exception &error) {
      fail_construct(target_, construct, error);
    }
    lane_.reset();
    construct_.reset();
    // The task's owner may delete this from here on.
    over_.store(true, std::memory_order_release);
  }

  bool poll() {
    if (!over_.load(std::memory_order_acquire)) device_.collector().reap(*this);
    return over_.load(std::memory_order_acquire);
  }

  Clock::duration age() const { return Clock::now() - born_; }

private:
  Target &target_;
  Device &device_;
  PerThread<Construct>::Loan construct_;
  PerThread<Lane>::Loan lane_;
  const Clock::time_point born_ = Clock::now();
  std::atomic<bool> over_{false};
};

/// libomp puts an unfinished task back on top of its thread's queue, where it would hide the tasks below
/// for as long as the device works. Yielding runs the next of them, whose own poll yields in turn. Only the
/// innermost poll finds nothing to run, and it is the one to rest.
void let_other_tasks_run(Clock::duration age) {
  constexpr unsigned deepest_nesting = 128;
  thread_local unsigned depth = 0;
  thread_local std::uint64_t polls = 0;
  const std::uint64_t mine = ++polls;
  if (depth < deepest_nesting) {
    ++depth;
    __kmpc_omp_taskyield(nullptr, __kmpc_global_thread_num(nullptr), 0);
    --depth;
  }
  if (polls == mine && age > spin_time()) Backoff::nap(age);
}

} // namespace

void **deferral_handle(bool nowait) {
  if (!nowait || settings().synchronous || settings().check) return nullptr;
  // Without a task team nobody would ever poll.
  const std::int32_t thread = __kmpc_global_thread_num(nullptr);
  void **handle = __kmpc_omp_has_task_team(thread) ? __kmpc_omp_get_target_async_handle_ptr(thread) : nullptr;
  return handle != nullptr && *handle == nullptr ? handle : nullptr;
}

void complete(Target &target, void **handle) {
  Construct &construct = target.constructs.mine();
  if (handle == nullptr) return construct.finish();
  Lane &lane = target.device.lanes().mine();
  do {
    if (lane.busy() && !lane.stream().finishes_within(std::min<Clock::duration>(moment, spin_time()))) {
      EventPool::Loan event = target.device.events().record(lane.stream());
      construct.note_deferral();
      auto deferred = std::make_unique<Deferred>(target);
      deferred->await(std::move(event));
      *handle = deferred.release();
      ++unfinished_tasks;
      if (exiting) poll_deferred(handle);
      return;
    }
    lane.mark_finished();
  } while (!construct.advance());
}

void poll_deferred(void **handle) {
  auto *deferred = static_cast<Deferred *>(*handle);
  if (deferred == nullptr) return;
  if (!deferred->poll()) {
    let_other_tasks_run(deferred->age());
    if (exiting) wait_until([deferred] { return deferred->poll(); });
    if (!deferred->poll()) return;
  }
  delete deferred;
  *handle = nullptr;
  --unfinished_tasks;
}

void fail_construct(Target &target, Construct &construct, const std::exception &failure) noexcept {
  construct.note_failure();
  // The program is exiting without having waited for this one.
  if (construct.request().nowait && dynamic_cast<const DriverGone *>(&failure) != nullptr) return;
  report_failure(failure, explain_failure(target, construct, failure));
}

void report_failure(const std::exception &failure, std::string_view message) noexcept {
  if (dynamic_cast<const DriverGone *>(&failure) == nullptr) die(message);
  static std::atomic_flag reported;
  if (!reported.test_and_set())
    print_warning(std::string(message) + ", so this construct and later ones do not use the GPU");
}

} // namespace ferry
