#pragma once

#include "plugin/drivers/cuda/cuda_api.h"

#include <mutex>

namespace ferry::cuda {

/// Launches Ferry's own copy kernels on one GPU. Callers have made its context current.
class CopyKernels {
public:
  /// Loads the kernels now if they were built for this GPU: a later load could wait for running kernels.
  /// Otherwise the driver compiles them, which is slow, at their first use.
  CopyKernels(const Gpu &gpu, const DeviceInfo &info);

  void copy_runs(CUstream stream, std::span<const CopyRun> runs);
  /// At most `few_runs` short runs. Afterwards the kernel writes `ticket` to the host word at `flag`.
  void copy_and_signal(CUstream stream, std::span<const CopyRun> runs, Address flag, std::uint32_t ticket);
  void copy_strided(CUstream stream, const StridedCopy &copy, Range window);

private:
  void load(Bytes image);
  void ensure_loaded();
  template <unsigned Capacity>
  void launch_runs(const Function &kernel, CUstream stream, std::span<const CopyRun> runs);

  const Gpu &gpu_;
  std::size_t max_blocks_;
  std::once_flag loaded_;
  // These are written once, under loaded_.
  std::unique_ptr<Module> module_;
  Function few_, many_, signalling_, strided_;
};

} // namespace ferry::cuda
