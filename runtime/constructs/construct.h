#pragma once

#include "runtime/constructs/constants.h"
#include "runtime/constructs/kernel_call.h"
#include "runtime/constructs/reduction_results.h"
#include "runtime/images/images.h"
#include "runtime/mapping/copy_planner.h"
#include "runtime/mapping/placement.h"
#include "runtime/mapping/planner.h"
#include "runtime/observers/announcer.h"

namespace ferry {

class MovedWaits;
class RunAhead;

/// Earlier work that a construct depends on, and that its work stream follows on the device.
class Predecessors {
public:
  virtual bool are_complete() const = 0;
  virtual void await() = 0;
  /// Whether they include work that is not Ferry's. Such work may write any host memory, and not only the
  /// pinned and managed memory that the driver knows.
  virtual bool include_foreign_work() const = 0;

protected:
  ~Predecessors() = default;
};

/// Takes one construct at a time from its clauses to its end. Each thread keeps one for each device, and a
/// queued construct borrows one. It has all the working storage, so that a warm construct allocates nothing.
///
/// `State` has the steps. After `start`, and after each `advance` that returns false, the work stream holds
/// work; `advance` goes on from there once that has finished. Who waits in between, and how, is up to the
/// caller.
class Construct {
public:
  struct Request {
    ConstructKind kind = ConstructKind::target;
    /// The compiler's ";file;function;line;column;;", or null.
    const char *location = nullptr;
    /// These are for ConstructKind::target.
    const Kernel *kernel = nullptr;
    LaunchRequest launch;

    bool nowait = false;
    Address caller = 0;
    /// The work stream is a queue's.
    bool is_queued = false;
    /// A mark or a wait is sure to follow soon. See `Stream::launch_in_series`.
    bool is_in_series = false;
    /// May be null.
    Predecessors *predecessors = nullptr;
  };

  Construct(const ObservedDevice &device, Images &images, RunAhead &run_ahead, MovedWaits &moved_waits);

  /// For the caller to fill before `start`.
  Clauses &clauses() { return plan_.clauses; }

  /// Plans the construct, and submits all that need not wait for the device. Call `Images::catch_up` first.
  void start(const Request &request, WorkStream &work_stream);
  /// The device address of an item's base. Valid between `start` and the first `advance`.
  Address device_base(std::size_t item) const { return plan_.device_base(item); }
  /// Whether the device can use that address: the item is mapped, or memory is unified.
  bool is_reachable(std::size_t item) const {
    return plan_.matches[item].object != Plan::none || images_.unified();
  }
  /// Notes that the program is about to be told the item's device address.
  void expose(std::size_t item);

  /// Whether the construct's end will change nothing in host memory or the present table that a later
  /// construct could notice, once `release_early` has been called. False once it has advanced.
  bool has_unobservable_end() const;
  /// As in `Planner`. If it succeeds, the work stream may be given further work.
  bool release_early(bool all) {
    return request_.kind != ConstructKind::target || planner_.release_early(all);
  }
  /// Null unless Ferry keeps the program's memory within the device's reach.
  UnifiedMemory *unified_memory() const { return images_.unified_memory(); }
  /// Whether the device will read the program's own memory.
  bool uploads_directly() const { return submitted_.direct_upload; }
  bool is_unified() const { return images_.unified(); }

  /// Returns whether the construct is over.
  bool advance();
  /// Waits and advances until the construct is over.
  void finish();
  /// Like `finish`, but on another work stream. The construct's work so far must have finished.
  void finish_on(WorkStream &work_stream);

  /// Tells the observers that the calling thread goes on without waiting for the construct.
  void note_deferral() {
    if (announcer_.active())
      announcer_.defer();
  }
  /// Tells the observers that the construct has failed, and will not be advanced again.
  void note_failure() noexcept {
    if (announcer_.active())
      announcer_.fail();
  }

  const Request &request() const { return request_; }
  const Plan &plan() const { return plan_; }
  const KernelCall &call() const { return call_; }
  /// True from `start` until the construct is over. Any thread may call this.
  bool is_active() const { return state() != State::idle; }
  /// The kernel, from its launch until it is known to have finished; otherwise null.
  const Kernel *running_kernel() const {
    const State now = state();
    return now == State::kernel_running || now == State::frozen ? request_.kernel : nullptr;
  }
  /// Any thread may call this once the process is bound to end. A construct with a running kernel then never
  /// advances again, so that it can be described. Returns whether the device had reached that kernel.
  bool freeze_if_suspect();

private:
  /// `start` leads from `idle` through `submitting` to one of the states that wait for the work stream.
  /// `advance` does what that state has left to do, and leads through `finishing` back to `idle`.
  enum class State : std::uint8_t {
    idle,
    submitting,
    /// Next: lower the counts, and download.
    kernel_running,
    /// The kernel may have failed, and another thread is describing it. This state is never left.
    frozen,
    /// An `exit data` follows pending predecessors. Next: lower the counts, and download.
    exit_pending,
    /// An update follows pending predecessors. Next: download.
    download_pending,
    /// An update's download is on its way to pinned memory. Next: copy it to the program's.
    delivery_pending,
    /// The counts have yet to be retired, but there is nothing more to submit.
    submitted,
    /// `advance` has been called, and the last download may be in flight.
    finishing,
  };

  /// What `start` has put into the work stream.
  struct Submitted {
    bool direct_upload = false;
    /// A download has been submitted, or is expected to follow the kernel.
    bool download = false;
    /// The pinned memory that the download has been prefetched to, or 0.
    Address prefetch = 0;
    /// The work stream and segment of the kernel's launch.
    const WorkStream *kernel_work_stream = nullptr;
    std::uint32_t kernel_segment = 0;
  };

  State state() const { return state_.load(std::memory_order_acquire); }
  void set_state(State next) { state_.store(next, std::memory_order_release); }
  bool has_pending_predecessors() const {
    return request_.predecessors != nullptr && !request_.predecessors->are_complete();
  }
  void acquire(bool create);
  void allocate();
  void migrate();
  void enter();
  void enter_region();
  void publish_uploads();
  void leave_data();
  void queue_download();
  void launch();
  Address launch_environment(const Grid &grid);
  void leave_kernel();
  bool plan_upload(CopyPlanner::Occasion occasion);
  void submit_upload();
  bool may_predecessors_write_source();
  void download(CopyPlanner::Occasion occasion);
  void submit_download();
  void describe(Operation &operation) const;
  template <class Submit> void as_phase(Phase::Kind kind, Submit submit);

  Device &device_;
  const int device_number_;
  Images &images_;
  RunAhead &run_ahead_;
  MovedWaits &moved_waits_;
  PresentTable &table_;
  Constants constants_;
  Plan plan_;
  Planner planner_;
  Placement placement_;
  CopyPlanner copy_planner_;
  Batch batch_;
  Announcer announcer_;
  KernelCall call_;
  ReductionResults results_;
  Migration::Moves moves_;

  Request request_;
  WorkStream *work_stream_ = nullptr;
  /// Only the construct's owner changes this, except from `kernel_running` to `frozen`.
  std::atomic<State> state_{State::idle};
  /// Another thread may read the kernel's fields while the state is `kernel_running` or `frozen`.
  Submitted submitted_;
  /// A target region has allocated memory that it frees again at its end. The reclaimer counts such regions,
  /// so that an allocation which does not fit can wait for them.
  bool has_transient_memory_ = false;
};

} // namespace ferry
