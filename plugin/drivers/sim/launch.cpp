#include "plugin/drivers/sim/launch.h"

#include "plugin/drivers/sim/gpu_thread.h"
#include "plugin/drivers/sim/limits.h"
#include "plugin/drivers/sim/services.h"
#include "plugin/images/cubin.h"
#include "support/base/values.h"
#include "support/settings/settings.h"

#include <cstdio>
#include <numeric>

namespace ferry::sim {
namespace {

u64 volume(const std::array<u32, 3> &extents) { return u64{extents[0]} * extents[1] * extents[2]; }

bool fits(const std::array<u32, 3> &extents, const std::array<u32, 3> &most) {
  return std::ranges::equal(extents, most,
                            [](u32 extent, u32 limit) { return extent >= 1 && extent <= limit; });
}

u64 next_jitter_seed() {
  static std::atomic<u64> launches{0};
  constexpr u64 odd_mixer = 0x9e3779b97f4a7c15;
  return settings().cpu_jitter == 0 ? 0
                                    : ((settings().cpu_jitter << 32U) + ++launches) * odd_mixer >> 16U | 1U;
}

} // namespace

Launch::Launch(SimDevice &on, const Function &function, const Grid &shape, Bytes packed, bool monitored)
    : device(on), kernel(*static_cast<const SimKernel *>(function.handle)),
      entry(kernel.module->entry_of(kernel)), grid(shape), arguments(as_text(packed)),
      monitor(monitored ? on.monitor.load() : nullptr), jitter_seed(next_jitter_seed()),
      block_count(volume(grid.blocks)), block_threads(volume(grid.threads)) {
  try {
    require_gpu_limits();
  } catch (const Error &error) {
    fail("{} failed: {}", describe_launch(grid), error.what());
  }
  most_resident_ = u64{limits::multiprocessors} * kernel.resident_blocks(block_threads, grid.shared_bytes);
  // A step that shares no factor with the number of blocks visits each block once.
  if (jitter_seed != 0)
    for (block_step_ = jitter_seed % block_count; std::gcd(block_step_, block_count) != 1;)
      ++block_step_;
  prepare_model();
}

void Launch::require_gpu_limits() const {
  if (!fits(grid.blocks, limits::grid_size))
    fail("a grid has from 1x1x1 to {}x{}x{} teams", limits::grid_size[0], limits::grid_size[1],
         limits::grid_size[2]);
  if (!fits(grid.threads, limits::block_size) || block_threads > limits::threads_per_block)
    fail("a team has from 1 to {} threads, and at most {} along z", limits::threads_per_block,
         limits::block_size[2]);
  if (block_threads > kernel.most_threads())
    fail("a team of this kernel, with its {} registers and its bounds, has at most {} threads",
         kernel.gpu_registers, kernel.most_threads());
  if (kernel.required_threads != 0 && block_threads != kernel.required_threads)
    fail("the kernel needs exactly {} threads", kernel.required_threads);
  if (kernel.gpu_shared_bytes + grid.shared_bytes > limits::shared_per_block)
    fail("a team has at most {} of shared memory, and the kernel's own variables take {}",
         format_size(limits::shared_per_block), format_size(kernel.gpu_shared_bytes));
  if (kernel.gpu_stack_bytes != FunctionResources::unbounded &&
      kernel.gpu_stack_bytes > largest_fiber_stack())
    fail("each thread needs a stack of {}, and the GPU has room for {}", format_size(kernel.gpu_stack_bytes),
         format_size(largest_fiber_stack()));
  if (arguments.size() != kernel.parameter_bytes)
    fail("the kernel takes {} bytes of arguments, not {}", kernel.parameter_bytes, arguments.size());
}

void Launch::prepare_model() {
  constexpr u64 dynamic_alignment = 16;
  constexpr u64 no_device_address = u64{1} << 63U;
  model.block_size = grid.threads;
  model.grid_size = grid.blocks;
  model.services = &services();
  model.device_base =
      monitor != nullptr || jitter_seed != 0 ? no_device_address : device.memory.addresses().begin;
  model.page_table = device.memory.page_table();
  model.dynamic_shared_address = round_up(kernel.shared_bytes, dynamic_alignment);
  model.dynamic_shared_size = grid.shared_bytes;
  model.shared_size = model.dynamic_shared_address + grid.shared_bytes;
  // The driver makes the stack as large as a kernel needs, if the linker could tell.
  model.stack_left =
      kernel.gpu_stack_bytes == FunctionResources::unbounded ? kernel.module->unbounded_stack() : UINT32_MAX;
}

void Launch::run() {
  device.scheduler.run(*this);
  const std::lock_guard lock(mutex_);
  if (!output_.empty()) {
    std::fwrite(output_.data(), 1, output_.size(), stdout);
    std::fflush(stdout);
  }
  if (!fault_.empty())
    throw DeviceFault(fault_);
}

Range Launch::claim_blocks(unsigned workers) {
  // The shares shrink towards the end, so that the workers finish together.
  constexpr u64 most = 64;
  u64 first = claimed_.load(std::memory_order_relaxed);
  u64 count = 0;
  do
    count = std::min(divide_up(block_count - first, 2 * u64{workers} - 1), most);
  while (count != 0 && !claimed_.compare_exchange_weak(first, first + count, std::memory_order_relaxed));
  return {first, count};
}

u64 Launch::number_of_block(u64 place) const {
  __extension__ using Wide = unsigned __int128;
  return jitter_seed == 0 ? place : (Wide{place} * block_step_ + (jitter_seed >> 8U)) % block_count;
}

bool Launch::add_resident_block() {
  if (++added_blocks_ < most_resident_)
    return true;
  remove_resident_block();
  return false;
}

void Launch::stop(std::string fault) {
  const std::lock_guard lock(mutex_);
  if (fault_.empty())
    fault_ = std::move(fault);
  stopped_ = true;
}

void Launch::print(std::string_view text) {
  const std::lock_guard lock(mutex_);
  output_ += text;
}

bool Launch::is_first_report_at(u64 site) {
  const std::lock_guard lock(mutex_);
  return reported_.insert(site).second;
}

} // namespace ferry::sim
