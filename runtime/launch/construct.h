#pragma once

#include "runtime/launch/geometry.h"
#include "runtime/launch/images.h"
#include "runtime/mapping/motion.h"
#include "runtime/mapping/placement.h"
#include "runtime/mapping/planner.h"
#include "runtime/observers/recorder.h"

namespace ferry {

/// Takes one construct at a time from its clauses to its end. Each thread keeps one for each device, with
/// all its working storage, so that a warm construct allocates nothing.
///
/// After `start`, and after each `advance` that returns false, the lane holds work; `advance` goes on from
/// there once that has finished. Who waits in between, and how, is up to the caller.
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
  };

  Construct(const ObservedDevice &device, Images &images);

  /// For the caller to fill before `start`.
  Clauses &clauses() { return plan_.clauses; }

  /// Like `Images::find_kernel`, but with no lock once this thread has seen the region.
  const Kernel *find_kernel(Address region);

  /// Plans the construct, and submits all of it that need not wait for the device.
  void start(const Request &request, Lane &lane);
  /// What the device calls an item's base. Valid between `start` and the first `advance`.
  Address device_base(std::size_t item) const { return plan_.device_base(item); }
  /// Whether the device can use that address: the item is mapped, or memory is unified.
  bool is_reachable(std::size_t item) const {
    return plan_.matches[item].object != Plan::none || images_.unified();
  }
  /// Returns whether the construct is over.
  bool advance();
  /// Waits and advances until it is.
  void finish();

  /// Its thread goes on without it.
  void note_deferral() {
    if (recorder_.active()) recorder_.leave();
  }
  /// It will not be advanced again.
  void note_failure() noexcept {
    if (recorder_.active()) recorder_.fail();
  }

  const Request &request() const { return request_; }
  const Plan &plan() const { return plan_; }
  /// From its launch until it is known to have finished; else null. Any thread may ask.
  const Kernel *running_kernel() const { return running_kernel_.load(std::memory_order_acquire); }

private:
  struct KnownKernel {
    Address region = 0;
    std::uint64_t generation = 0;
    const Kernel *kernel = nullptr;
  };

  void acquire(bool create);
  void enter();
  void launch();
  const Kernel &choose_version(Grid &grid);
  std::optional<Range> find_reach(std::size_t argument) const;
  Address launch_environment(const Grid &grid);
  void leave_kernel();
  void move(Motion::Occasion occasion);
  void describe(Operation &operation) const;
  template <class Submit> void as_phase(Phase::Kind kind, Submit submit);

  Device &device_;
  Images &images_;
  Plan plan_;
  Planner planner_;
  Placement placement_;
  Motion motion_;
  Batch batch_;
  Recorder recorder_;
  std::vector<std::uint64_t> arguments_;
  /// For each argument after the hidden one, its place among the items.
  std::vector<std::size_t> argument_items_;
  std::array<KnownKernel, 251> known_kernels_;

  Request request_;
  Lane *lane_ = nullptr;
  std::atomic<const Kernel *> running_kernel_{nullptr};
  /// Where the downloads that are expected after the kernel already lie, or 0.
  Address prefetched_ = 0;
};

} // namespace ferry
