#pragma once

#include "plugin/drivers/driver.h"

#include <atomic>
#include <functional>
#include <mutex>

namespace ferry {

/// A stream of a GPU, as the copy kernels need it.
class KernelLauncher {
public:
  /// `arguments` are the kernel's parameters, each at its own alignment.
  virtual void launch_packed(const Function &function, const Grid &grid, Bytes arguments) = 0;

protected:
  ~KernelLauncher() = default;
};

/// Launches Ferry's own copy kernels on one GPU, real or simulated.
class CopyKernels {
public:
  using Loader = std::function<std::unique_ptr<Module>(Bytes image)>;

  /// Each copy-engine call costs about 2 us, and one kernel that does them all about 4.
  static constexpr std::size_t most_runs_for_engine = 2;
  /// For a longer run a copy engine's speed matters more than its latency, and it leaves the SMs free.
  static constexpr std::size_t longest_run = 128 * kib;

  /// Loads the kernels now if they were built for this GPU: a later load could wait for running kernels.
  /// Otherwise the driver compiles them, which is slow, at their first use.
  CopyKernels(Loader loader, const DeviceInfo &info);

  void copy_runs(KernelLauncher &queue, std::span<const CopyRun> runs);
  /// At most `few_runs` short runs. Afterwards the kernel writes `serial` to the host word at `flag`.
  void copy_and_signal(KernelLauncher &queue, std::span<const CopyRun> runs, Address flag,
                       std::uint32_t serial);
  void copy_strided(KernelLauncher &queue, const StridedCopy &copy, Range window);

private:
  void load(Bytes image);
  /// Loads the embedded PTX if `image` is empty.
  void ensure_loaded(Bytes image = {});
  template <unsigned Capacity>
  void launch_runs(const Function &kernel, KernelLauncher &queue, std::span<const CopyRun> runs);

  Loader loader_;
  std::size_t max_blocks_;
  std::mutex loading_;
  std::atomic<bool> is_loaded_{false}; // set under loading_, once the fields below are written
  // These are written once, under loading_.
  std::unique_ptr<Module> module_;
  Function few_;
  Function many_;
  Function signalling_;
  Function strided_;
};

} // namespace ferry
