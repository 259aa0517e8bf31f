#include "plugin/drivers/sim/gpu_thread.h"

#include "plugin/drivers/sim/block.h"
#include "plugin/drivers/sim/limits.h"
#include "support/settings/settings.h"

#include <sys/mman.h>

namespace ferry::sim {
namespace {

/// Host stack that is kept for the `Services`, and for the frame of the function that finds the stack full.
constexpr std::size_t spare_native_stack = 256 * kib;

// Only the pages that are used take memory. A function's frame may be many times larger here than on the GPU.
std::size_t native_stack_bytes() {
  return spare_native_stack + 256 * kib + std::size_t{32} * configured_stack();
}
std::size_t local_bytes() { return limits::largest_stack + std::size_t{4} * configured_stack(); }

} // namespace

u32 configured_stack() {
  return std::min<std::size_t>(settings().stack_size.value_or(default_stack_size), limits::largest_stack);
}

u32 largest_fiber_stack() {
  return std::min<u64>(limits::largest_stack,
                       limits::memory / limits::multiprocessors / limits::threads_per_multiprocessor);
}

GpuThread::GpuThread() : Thread() {
  // Stacks that all began at the same place in a page would compete for a few sets of the cache.
  constexpr std::size_t step = 320;
  constexpr std::size_t steps = 12;
  static std::atomic<std::size_t> made{0};
  memory_.size = native_stack_bytes() + steps * step + local_bytes();
  void *memory = mmap(nullptr, memory_.size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED)
    fail_with_errno("allocating the stack of a simulated thread");
  madvise(memory, memory_.size, MADV_NOHUGEPAGE);
  memory_.begin = address_of(memory);
  middle_ = memory_.begin + native_stack_bytes() + (1 + made++ % steps) * step;
}

GpuThread::~GpuThread() { munmap(pointer_to(memory_.begin), memory_.size); }

void GpuThread::reset(Block &owner, const Thread &model) {
  static_cast<Thread &>(*this) = model;
  block = &owner;
  local = pointer_to<u8>(middle_);
  local_size = memory_.end() - middle_;
  native_stack_limit = memory_.begin + spare_native_stack;
  const auto start = [](Fiber * /*from*/, Fiber *self) {
    GpuThread &thread = *static_cast<GpuThread *>(self);
    thread.block->run_threads(thread);
  };
  static_cast<Fiber &>(*this) = Fiber::starting_at(start, middle_);
}

} // namespace ferry::sim
