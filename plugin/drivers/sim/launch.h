#pragma once

#include "plugin/drivers/sim/sim_module.h"

namespace ferry::sim {

/// One run of a kernel: what all the workers that take part in it share.
class Launch {
public:
  /// Throws if the GPU would refuse the launch. Ferry's own kernels are not `monitored`.
  Launch(SimDevice &on, const Function &function, const Grid &shape, Bytes packed, bool monitored);

  /// Returns when the kernel has ended and its output is written. Throws a DeviceFault if it has failed.
  void run();

  /// Some of the next blocks, by their places in the order of starting; empty if none is left. Neighbouring
  /// blocks use neighbouring data, so they go to one core.
  Range claim_blocks(unsigned workers);
  u64 number_of_block(u64 place) const;
  /// A worker calls this for each block that it runs beside its first. False if the GPU would have no room.
  bool add_resident_block();
  void remove_resident_block() { --added_blocks_; }
  bool has_blocks_left() const {
    return claimed_.load(std::memory_order_relaxed) < block_count && !stopped();
  }

  /// Counts changes that could end a thread's wait for another.
  void note_progress() { progress_.fetch_add(1, std::memory_order_relaxed); }
  u64 progress() const { return progress_.load(std::memory_order_relaxed); }

  /// Ends the kernel early. The first `fault` that is not empty fails it.
  void stop(std::string fault);
  bool stopped() const { return stopped_.load(std::memory_order_relaxed); }

  void print(std::string_view text);
  /// True once for each site.
  bool is_first_report_at(u64 site);

  SimDevice &device;
  const SimKernel &kernel;
  const Routine entry;
  const Grid grid;
  const std::string arguments;
  AccessMonitor *const monitor;
  /// 0 without FERRY_CPU_JITTER; else different for each launch.
  const u64 jitter_seed;
  const u64 block_count;
  const u32 block_threads;
  /// The fields that are the same for all the launch's threads. Only the constructor writes them.
  Thread model{};

private:
  void require_gpu_limits() const;
  void prepare_model();

  u64 most_resident_ = 0;
  u64 block_step_ = 1;
  alignas(64) std::atomic<u64> claimed_{0};
  alignas(64) std::atomic<u64> added_blocks_{0};
  alignas(64) std::atomic<u64> progress_{0};
  alignas(64) std::atomic<bool> stopped_{false};
  std::mutex mutex_;
  std::string fault_;
  std::string output_;     // guarded by mutex_
  std::set<u64> reported_; // guarded by mutex_
};

} // namespace ferry::sim
