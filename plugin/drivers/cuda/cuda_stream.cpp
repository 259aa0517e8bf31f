#include "plugin/drivers/cuda/cuda_stream.h"

#include "plugin/drivers/common/copy_kernels/kernel_arguments.h"
#include "plugin/drivers/cuda/cuda_events.h"
#include "plugin/drivers/cuda/cuda_module.h"
#include "plugin/drivers/cuda/launch_series.h"
#include "support/sync/threads.h"
#include "support/sync/waiting.h"

#include <future>
#include <set>

namespace ferry::cuda {
namespace {

class CudaStream final : public Stream, KernelLauncher {
public:
  CudaStream(const Gpu &gpu, CopyKernels &kernels)
      : gpu_(gpu), api_(gpu.api), kernels_(kernels),
        blocking_event_(gpu, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING) {
    const Current current(gpu_);
    api_.check(api_.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "creating a stream");
    series_.emplace(gpu_, stream_);
    void *flag = nullptr;
    if (api_.cuMemHostAlloc(&flag, cache_line, CU_MEMHOSTALLOC_DEVICEMAP) == CUDA_SUCCESS)
      flag_ = new (flag) std::atomic<std::uint32_t>(0);
  }
  ~CudaStream() override {
    const Current current(gpu_);
    api_.cuStreamSynchronize(stream_);
    series_.reset();
    api_.cuStreamDestroy(stream_);
    if (flag_ != nullptr)
      api_.cuMemFreeHost(flag_);
  }

  void copy(const CopyRun &run) override {
    const Access access(*this);
    api_.check(api_.cuMemcpyAsync(run.to, run.from, run.size, stream_), "a copy");
    last_ = Last::other;
  }

  void copy_staged(Direction direction, std::span<const CopyRun> runs) override {
    const Access access(*this);
    const bool scattered = runs.size() > CopyKernels::most_runs_for_engine;
    // Handing a download over from a running kernel to a copy engine adds 5 to 10 us.
    const bool trails_kernel = last_ == Last::kernel && direction == Direction::to_host;
    last_ = Last::other;
    if (trails_kernel && flag_ != nullptr && suit_one_block(runs)) {
      kernels_.copy_and_signal(*this, runs, address_of(flag_), ++serial_);
      last_ = Last::signal;
      return;
    }
    const auto suits_kernel = [&](const CopyRun &run) {
      return run.size <= CopyKernels::longest_run && (scattered || trails_kernel);
    };
    for_kernel_.clear();
    for (const CopyRun &run : runs) {
      if (suits_kernel(run))
        for_kernel_.push_back(run);
      else if (direction == Direction::to_device)
        api_.check(api_.cuMemcpyHtoDAsync(run.to, pointer_to(run.from), run.size, stream_),
                   "a copy to the GPU");
      else
        api_.check(api_.cuMemcpyDtoHAsync(pointer_to(run.to), run.from, run.size, stream_),
                   "a copy from the GPU");
    }
    if (!for_kernel_.empty())
      kernels_.copy_runs(*this, for_kernel_);
  }

  void copy_strided(const StridedCopy &copy, Range window) override {
    const Access access(*this);
    kernels_.copy_strided(*this, copy, window);
    last_ = Last::other;
  }

  void fill(Range range, std::uint8_t value) override {
    const Access access(*this);
    api_.check(api_.cuMemsetD8Async(range.begin, value, range.size, stream_), "filling GPU memory");
    last_ = Last::other;
  }

  void migrate(Direction direction, Range range) override {
    const Access access(*this);
    api_.check(api_.cuMemPrefetchAsync(range.begin, range.size,
                                       direction == Direction::to_device ? gpu_.device : CU_DEVICE_CPU,
                                       stream_),
               "moving managed memory");
    last_ = Last::other;
  }

  void launch(const Function &function, const Grid &grid, std::span<const std::uint64_t> arguments) override {
    const Access access(*this);
    if (function.allocates && heap_users_.insert(function.handle).second) [[unlikely]]
      launch_from_new_thread(function, grid, std::as_bytes(arguments));
    else
      launch_function(gpu_, stream_, function, grid, std::as_bytes(arguments));
    last_ = Last::kernel;
    if (function.prints)
      unflushed_printf_ = true;
  }

  void launch_in_series(const Function &function, const Grid &grid,
                        std::span<const std::uint64_t> arguments) override {
    const bool needs_care = function.prints || (function.allocates && !heap_users_.contains(function.handle));
    if (needs_care || !series_->hold(function, grid, arguments))
      launch(function, grid, arguments);
    last_ = Last::kernel;
  }

  void record(Event &event) override {
    const Access access(*this);
    static_cast<CudaEvent &>(event).record(stream_, unflushed_printf_);
  }

  void record(Timer &timer) override {
    const Access access(*this);
    static_cast<CudaTimer &>(timer).record(stream_);
  }

  void wait(Event &event) override {
    const Access access(*this);
    api_.check(api_.cuStreamWaitEvent(stream_, static_cast<CudaEvent &>(event).handle(), 0),
               "waiting for an event");
    last_ = Last::other;
  }

  void write_count(Address count, std::uint32_t value) override {
    const Access access(*this);
    api_.check(api_.cuStreamWriteValue32(stream_, count, value, 0), "signalling from a stream");
    last_ = Last::other;
  }

  void wait_for_count(Address count, std::uint32_t value) override {
    const Access access(*this);
    api_.check(api_.cuStreamWaitValue32(stream_, count, value, CU_STREAM_WAIT_VALUE_GEQ),
               "making a stream wait");
    last_ = Last::other;
  }

  void *native() override {
    const Access access(*this);
    return stream_;
  }

  void synchronize() override {
    // The flag never shows a failure, so even FERRY_WAIT=spin moves on to an event in the end.
    constexpr auto longest_blind_spin = std::chrono::milliseconds(100);
    const Clock::duration patience = spin_time();
    if (finishes_within(std::min<Clock::duration>(patience, longest_blind_spin)))
      return;
    const Access access(*this);
    blocking_event_.record(stream_, false);
    if (patience > longest_blind_spin)
      wait_until([this] { return blocking_event_.passed(); });
    blocking_event_.synchronize();
    last_ = Last::other;
    unflushed_printf_ = false;
  }

  /// Has the stream write a number to host memory and watches for it. That is quicker than the driver's
  /// wait, and takes none of its locks.
  bool finishes_within(std::chrono::nanoseconds patience) override {
    const Access access(*this);
    if (last_ != Last::signal &&
        (flag_ == nullptr ||
         api_.cuStreamWriteValue32(stream_, address_of(flag_), ++serial_, 0) != CUDA_SUCCESS))
      return false;
    last_ = Last::signal;
    if (!spin_until(patience, [this] { return flag_->load(std::memory_order_acquire) == serial_; }))
      return false;
    last_ = Last::other;
    if (!unflushed_printf_ && !gpu_.locks_managed_memory)
      return true;
    api_.check(api_.cuStreamSynchronize(stream_), device_work);
    unflushed_printf_ = false;
    return true;
  }

private:
  /// For adding work to the stream, which must follow the launches that have been held back.
  struct Access {
    explicit Access(CudaStream &stream) : current(stream.gpu_) { stream.series_->submit(); }
    Current current;
  };

  /// The latest work in the stream. A signal is the write of `serial_` to `flag_`.
  enum class Last : std::uint8_t { kernel, signal, other };

  /// The caller has made the context current.
  void launch_packed(const Function &function, const Grid &grid, Bytes arguments) override {
    launch_function(gpu_, stream_, function, grid, arguments);
  }

  /// At a kernel's first launch the driver may set up the device heap. That goes wrong if the calling
  /// thread's stack is pinned, as it is under unified shared memory: the kernel then faults or hangs.
  void launch_from_new_thread(const Function &function, const Grid &grid, Bytes arguments) {
    std::packaged_task<void()> task([&] {
      const Current current(gpu_);
      launch_function(gpu_, stream_, function, grid, arguments);
    });
    std::future<void> result = task.get_future();
    try {
      start_thread("ferry-launch", std::ref(task)).join();
    } catch (const std::system_error &) {
      task();
    }
    result.get();
  }

  static bool suit_one_block(std::span<const CopyRun> runs) {
    constexpr std::size_t most_bytes = 16 * kib;
    std::size_t bytes = 0;
    for (const CopyRun &run : runs)
      bytes += run.size;
    return runs.size() <= few_runs && bytes <= most_bytes;
  }

  static constexpr std::size_t cache_line = 64;

  const Gpu &gpu_;
  const Api &api_;
  CopyKernels &kernels_;
  /// Wakes a sleeping wait.
  CudaEvent blocking_event_;
  CUstream stream_ = nullptr;
  std::optional<LaunchSeries> series_;
  /// In pinned memory; null if there was none to be had.
  std::atomic<std::uint32_t> *flag_ = nullptr;
  std::uint32_t serial_ = 0;
  Last last_ = Last::other;
  std::atomic<bool> unflushed_printf_{false};
  std::vector<CopyRun> for_kernel_;
  /// The kernels that this stream has already launched and whose images use the device heap.
  std::set<void *> heap_users_;
};

} // namespace

std::unique_ptr<Stream> make_stream(const Gpu &gpu, CopyKernels &kernels) {
  return std::make_unique<CudaStream>(gpu, kernels);
}

} // namespace ferry::cuda
