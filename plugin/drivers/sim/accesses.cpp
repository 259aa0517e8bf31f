#include "plugin/drivers/sim/accesses.h"

#include "plugin/drivers/sim/block.h"
#include "support/base/text.h"
#include "support/os/memory_map.h"

#include <cstring>

namespace ferry::sim {
namespace {

using Target = BadAccess::Target;

class Resolution {
public:
  Resolution(GpuThread &thread, Range range, unsigned access, u64 site)
      : thread_(thread), block_(*thread.block), launch_(block_.launch()), range_(range), access_(access),
        site_(site) {}

  Address resolve() {
    if (range_.begin % range_.size != 0)
      fault("at a misaligned address");
    const Range within{static_cast<u32>(range_.begin), range_.size};
    const Address window = range_.begin - within.begin;
    switch (range_.begin >> window_shift) {
    case static_cast<u64>(Window::shared): return in_shared_memory(window, within);
    case static_cast<u64>(Window::local): return in_local_memory(window, within);
    case static_cast<u64>(Window::parameter): return in_parameters(within);
    default: return launch_.monitor != nullptr ? in_monitored_memory() : in_global_memory();
    }
  }

private:
  [[noreturn]] void fault(const char *where, const std::string &advice = {}) {
    block_.fault(thread_, site_,
                 fmt::format("{} {} {} ({:#x}){}", (access_ & writes) != 0 ? "wrote" : "read",
                             format_count(range_.size, "byte"), where, range_.begin, advice));
  }

  // On the GPU, an address in shared or local memory refers to the block or thread that uses the address,
  // whichever one it came from.
  Address in_shared_memory(Address window, Range within) {
    if (launch_.monitor != nullptr && within.end() > thread_.shared_size)
      return report_and_redirect({Target::beyond_shared_memory});
    if (launch_.monitor != nullptr && window != thread_.shared_window)
      return report_and_redirect({Target::other_teams_shared_memory});
    if (within.end() > round_up(thread_.shared_size, limits::shared_step))
      fault("outside its team's shared memory");
    return address_of(thread_.shared) + within.begin;
  }

  Address in_local_memory(Address window, Range within) {
    if (launch_.monitor != nullptr && window != thread_.local_window && within.end() <= thread_.local_size)
      return report_and_redirect(
          {.target = Target::other_threads_stack,
           .owner = static_cast<unsigned>((window >> 32U) % limits::threads_per_block)});
    if (launch_.monitor != nullptr && within.end() > thread_.local_top)
      return report_and_redirect({Target::beyond_own_stack});
    // All threads' stacks have the same addresses, so one lane would get the whole warp's update.
    if ((access_ & combines) != 0 && block_.has_other_lanes(thread_))
      fault("atomically on its stack, which a GPU may combine with those of other threads");
    if (within.end() > std::min(thread_.local_top + configured_stack(), thread_.local_size))
      fault("outside its stack");
    return address_of(thread_.local) + within.begin;
  }

  Address in_parameters(Range within) {
    if ((access_ & writes) != 0)
      fault("to the kernel's parameters, which are constant");
    if (within.end() > launch_.arguments.size())
      fault("outside the kernel's parameters");
    return address_of(launch_.arguments.data()) + within.begin;
  }

  Address in_global_memory() {
    const DeviceMemory &memory = launch_.device.memory;
    if (memory.is_allocated(range_.begin))
      return memory.host_address(range_.begin);
    if (memory.addresses().contains(range_.begin))
      fault("of device memory that is not allocated");
    if (const auto reachable = launch_.device.space.find(range_.begin))
      return remember({reachable->range});
    if (is_mapped_readable(range_.begin))
      fault("of the host's memory",
            note("a pointer keeps the host's address unless its target is mapped, also within mapped data"));
    fault("outside the device's memory");
  }

  Address in_monitored_memory() {
    SimDevice &device = launch_.device;
    // Another thread may free a block of the heap at any time, so it is never remembered.
    if (const std::optional<Range> block = device.heap.nearest_block(range_.begin))
      return covers(*block) ? device.memory.host_address(range_.begin)
                            : report_and_redirect({.target = Target::device_heap, .neighbour = *block});
    for (Address byte = range_.begin; byte < range_.begin + (may_be_widened() ? range_.size : 1); ++byte)
      if (const auto permit = launch_.monitor->permit(byte); permit && covers(permit->range))
        return remember(*permit);
    if (const auto variable = launch_.kernel.module->nearest_variable(range_.begin))
      return covers(variable->first)
                 ? remember({variable->first})
                 : report_and_redirect({.neighbour = variable->first, .neighbour_name = variable->second});
    if (device.memory.addresses().contains(range_.begin))
      return report_and_redirect({Target::device_memory});
    if (const auto reachable = device.space.find(range_.begin))
      return remember({reachable->range});
    return report_and_redirect({Target::host_memory});
  }

  /// The compiler makes an atomic on a char or short into loads and atomics on the whole word around it.
  bool may_be_widened() const { return range_.size == sizeof(u32) && (access_ & reads) != 0; }
  bool covers(Range allowed) const {
    return allowed.contains(range_) || (may_be_widened() && allowed.overlaps(range_));
  }

  Address remember(const AccessMonitor::Permit &permit) {
    const Address host = launch_.device.memory.host_address(range_.begin);
    block_.known_ranges[block_.next_known_range++ % block_.known_ranges.size()] = {permit,
                                                                                   host - range_.begin};
    permit.note_access(range_.intersection(permit.range), (access_ & reads) != 0, (access_ & writes) != 0);
    return host;
  }

  Address report_and_redirect(BadAccess bad) {
    // A bad read gives zeros, so a loop that searches for another value might never end.
    constexpr u32 most_bad_accesses = 1'000'000;
    if (thread_.bad_accesses == most_bad_accesses)
      block_.fault(thread_, site_, "");
    // Only a thread's first bad access is reported, since its later ones may be mere consequences.
    const u64 site = thread_.site_or_caller(site_);
    if (thread_.bad_accesses++ == 0 && launch_.is_first_report_at(site)) {
      bad.range = range_;
      bad.writes = (access_ & writes) != 0;
      bad.line = launch_.kernel.module->line_of(site);
      bad.team = block_.number();
      bad.thread = thread_.number;
      launch_.monitor->report(bad);
    }
    thread_.discard = {};
    return address_of(thread_.discard.data());
  }

  GpuThread &thread_;
  Block &block_;
  Launch &launch_;
  const Range range_;
  const unsigned access_;
  const u64 site_;
};

[[gnu::noinline]] Address resolve_in_full(GpuThread &thread, Range range, unsigned access, u64 site) {
  return Resolution(thread, range, access, site).resolve();
}

} // namespace

Address resolve_access(GpuThread &thread, Range range, unsigned access, u64 site) {
  if ((range.begin & (range.size - 1)) != 0)
    return resolve_in_full(thread, range, access, site);
  // Unoptimised code reaches all its variables this way.
  if (const u64 offset = range.begin - thread.local_window;
      offset < thread.local_top && offset + range.size <= thread.local_top && (access & combines) == 0)
    return address_of(thread.local) + offset;
  if (const u64 offset = range.begin - thread.device_base;
      offset < device_span && thread.page_table[offset / device_page] == 0)
    return range.begin + device_span;
  thread.block->jitter(thread);
  for (const Block::KnownRange &known : thread.block->known_ranges) {
    const u64 offset = range.begin - known.range.begin;
    if (offset >= known.range.size || offset + range.size > known.range.size)
      continue;
    known.note_access(range, (access & reads) != 0, (access & writes) != 0);
    return range.begin + known.distance;
  }
  return resolve_in_full(thread, range, access, site);
}

} // namespace ferry::sim
