#pragma once

#include "plugin/drivers/sim/gpu_thread.h"
#include "plugin/drivers/sim/launch.h"
#include "plugin/drivers/sim/limits.h"

#include <random>

namespace ferry::sim {

/// Fibers that no thread is using.
using IdleThreads = std::vector<std::unique_ptr<GpuThread>>;

/// The threads of one block, which take turns on one worker. A thread runs until it ends, waits, or has
/// polled memory so often that it may be waiting for another.
///
/// A thread that ends or faults in the middle of a call is not unwound. So the caller of a `[[noreturn]]`
/// member must not own anything that needs a destructor.
class Block {
public:
  enum class Status : u8 { running, over };

  explicit Block(IdleThreads &idle) : idle_(idle) {}

  void start(Launch &launch, u64 number);
  /// Gives each runnable thread a turn. The block is over once all have ended or the launch has stopped.
  Status run_round();

  Launch &launch() const { return *launch_; }
  u64 number() const { return number_; }
  /// Whether another thread of its warp has yet to end.
  bool has_other_lanes(const GpuThread &thread) const {
    return warps_[thread.number / warp_size].live != 1U << thread.lane();
  }
  /// "thread 5 of team 2"
  std::string name_of(const GpuThread &thread) const;

  /// A range that the block's threads have recently been allowed to use, cached to save a further look-up.
  struct KnownRange : AccessMonitor::Permit {
    /// Added to an address in the range, this gives the host's address.
    u64 distance = 0;
  };
  std::array<KnownRange, 6> known_ranges;
  u32 next_known_range = 0;

  // The functions below are called on the fiber of their `thread`.
  [[noreturn]] void run_threads(GpuThread &thread);
  /// The thread has filled in its `wait`. Returns that wait's result.
  u64 wait(GpuThread &thread);
  void poll(GpuThread &thread, bool changed_memory);
  /// Under FERRY_CPU_JITTER, sometimes lets the others run.
  void jitter(GpuThread &thread) {
    if (launch_->jitter_seed != 0) [[unlikely]]
      interrupt_at_random(thread);
  }
  void yield(GpuThread &thread);
  [[noreturn]] void exit(GpuThread &thread);
  /// Stops the launch. `what` follows the thread's name in the message; an empty `what` means no failure.
  [[noreturn]] void fault(GpuThread &thread, u64 site, std::string what);

private:
  /// Each field is a mask of lanes.
  struct Warp {
    u32 live = 0;
    u32 in_collective = 0;
    u32 converging = 0;
    /// At a barrier that the warp as a whole has not arrived at yet.
    u32 at_barrier = 0;
  };
  struct Barrier {
    /// How many warps have arrived, and the thread count that they gave; 0 means the whole block.
    u32 warps = 0;
    u32 members = 0;
    u32 votes = 0;
    u32 threads = 0;
    std::vector<GpuThread *> waiting;
  };

  GpuThread **lanes_of(u32 warp) { return &threads_[warp * warp_size]; }
  void start_thread();
  void run_ready_threads();
  /// Switches to the next thread, or back to the worker. Returns when `thread` is resumed.
  void suspend(GpuThread &thread);
  void end_thread(u32 number);
  void release_threads();
  void wake(GpuThread &thread);
  void interrupt_at_random(GpuThread &thread);
  void try_barrier(u32 warp);
  void try_to_complete(Barrier &barrier);
  void try_collective(u32 warp, u32 lane);
  bool converge();
  std::string describe_deadlock() const;

  IdleThreads &idle_;
  Launch *launch_ = nullptr;
  u64 number_ = 0;
  Thread model_{};
  std::vector<u8> shared_;
  std::minstd_rand random_;
  /// The order in which threads start; empty if they start in the order of their numbers.
  std::vector<u32> order_;
  u32 started_ = 0;
  u32 live_warps_ = 0;
  u32 waiting_ = 0;
  bool made_progress_ = false;

  std::array<Warp, limits::threads_per_block / warp_size> warps_;
  std::array<Barrier, limits::barriers_per_block> barriers_;
  /// By number; set only while a thread waits.
  std::array<GpuThread *, limits::threads_per_block> threads_{};
  std::vector<std::unique_ptr<GpuThread>> owned_;
  /// Fibers whose threads have ended, and which can take others.
  std::vector<GpuThread *> spare_;
  /// The threads that run next, those that are having their turn now, and those that wait for the next round.
  std::vector<GpuThread *> ready_;
  std::vector<GpuThread *> running_;
  std::vector<GpuThread *> yielded_;
  std::size_t next_running_ = 0;
  Fiber worker_;
};

} // namespace ferry::sim
