// The state of the stand-in, and what all its entry points have in common.
//
// Work is carried out as late as the API allows: only when someone waits for it or asks about it. Code that
// reuses a buffer too early therefore gets wrong bytes every time.
#pragma once

#include "test/fake_cuda/control.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <deque>
#include <memory>
#include <mutex>
#include <string_view>

namespace fake_cuda {

constexpr std::size_t device_memory = std::size_t{16} << 30U;
constexpr int multiprocessors = 132;
constexpr int threads_per_multiprocessor = 2048;
constexpr int threads_per_block = 1024;

/// Ends an entry point, which returns `result`.
struct Refusal {
  CUresult result;
};

inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition)
    throw Refusal{otherwise};
}

/// A device, which is also its primary context.
struct Device {
  int ordinal = 0;
  unsigned capability = 0;
  unsigned retains = 0;
  /// A failure of earlier work, which every call on the context returns from then on.
  CUresult sticky = CUDA_SUCCESS;
  std::size_t allocated = 0;
};

/// A stream's work. A task that returns false is still running.
struct Queue {
  Device &device;
  std::deque<std::function<bool()>> tasks{};
  std::uint64_t finished = 0;

  std::uint64_t end() const { return finished + tasks.size(); }
  /// Carries out what it can of the first `point` tasks. Returns whether they are over, or have failed.
  bool advance(std::uint64_t point);
  /// Lets other threads call while it waits. Refuses if the work has failed.
  void wait(std::uint64_t point);
};

struct Allocation {
  enum class Kind : std::uint8_t { device, variable, managed, pinned, registered };

  Kind kind = Kind::device;
  CUdeviceptr begin = 0;
  std::size_t size = 0;
  /// Differs from `begin` for device memory, whose own addresses fault when the host touches them.
  std::byte *backing = nullptr;
  Device *device = nullptr;
};

struct Failure {
  /// 0 fails every call.
  std::size_t calls_left = 0;
  CUresult result = CUDA_SUCCESS;
};

struct Machine {
  /// Guards everything below and all that it leads to. Emulations run under it, and call back.
  std::recursive_mutex mutex;
  bool initialized = false;
  bool shut_down = false;
  std::deque<Device> devices;
  std::map<CUdeviceptr, Allocation> allocations;
  std::map<const void *, std::shared_ptr<Queue>> queues;
  /// The device whose work is being carried out, if any.
  Device *working = nullptr;
  std::map<std::string, Failure, std::less<>> failures;
  std::map<std::string, Emulation> emulations;
  std::map<std::string, std::size_t> calls;
  std::vector<Launch> launches;
  Usage usage;
};

/// Never destroyed, as calls come until the process has ended.
Machine &machine();

/// Runs the body of the entry point `symbol` under the lock, unless the call is to fail.
CUresult run_entry_point(std::string_view symbol, const std::function<void()> &body);
/// By reference, so that nothing is allocated before the thread counts as inside the driver.
template <class Body> CUresult call(std::string_view symbol, const Body &body) {
  return run_entry_point(symbol, std::cref(body));
}

/// Refuses if the thread has no context, or its context has failed.
Device &current_device();
/// Refuses unless the stream is live, and belongs to the current context.
Queue &queue_of(CUstream stream);
/// As freeing memory and unloading a module do.
void wait_for_device(const Device &device);

const Allocation &allocate(Allocation::Kind kind, std::size_t size);
void release(CUdeviceptr begin);
/// The allocation that holds the whole range, or null.
const Allocation *find_allocation(CUdeviceptr address, std::size_t size);
/// See Control::reach.
void *reach(CUdeviceptr address, std::size_t size);

/// The emulations of the kernels that Ferry's CUDA driver brings along.
std::map<std::string, Emulation> copy_kernel_emulations();

/// 1 or 0, by FAKE_CUDA_TOGGLE.
int has_feature(const char *name, bool is_usual);
/// By FAKE_CUDA_VERSION, and otherwise that of the toolkit.
int driver_version();

} // namespace fake_cuda
