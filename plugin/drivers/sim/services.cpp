#include "plugin/drivers/sim/services.h"

#include "plugin/drivers/sim/accesses.h"
#include "plugin/drivers/sim/block.h"
#include "plugin/drivers/sim/c_library.h"
#include "plugin/drivers/sim/rounding.h"

namespace ferry::sim {
namespace {

GpuThread &own(Thread *thread) { return *static_cast<GpuThread *>(thread); }

u64 wait_for(Thread *thread, const GpuThread::Wait &wait) {
  own(thread).wait = wait;
  return own(thread).block->wait(own(thread));
}

u64 resolve_service(Thread *thread, u64 address, u64 size, u64 access, u64 site) {
  return resolve_access(own(thread), {address, size}, access, site);
}

u64 poll_service(Thread *thread, u64 changed_memory) {
  own(thread).block->poll(own(thread), changed_memory != 0);
  return 0;
}

u64 sleep_service(Thread *thread) {
  own(thread).block->yield(own(thread));
  return 0;
}

u64 clock_service(Thread *thread) {
  poll_service(thread, 0);
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

u64 barrier_service(Thread *thread, u64 kind, u64 number, u64 threads, u64 vote, u64 site) {
  if (number >= limits::barriers_per_block || threads % warp_size != 0)
    own(thread).block->fault(
        own(thread), site,
        fmt::format("waited at barrier {} for {} threads; there are {} barriers, and they count "
                    "whole warps",
                    number, threads, limits::barriers_per_block));
  return wait_for(thread, {GpuThread::Wait::Kind::barrier, static_cast<u8>(number), static_cast<u32>(threads),
                           vote, kind, site});
}

u64 collective_service(Thread *thread, u64 operation, u64 mask, u64 value, u64 selector, u64 site) {
  return wait_for(thread, {GpuThread::Wait::Kind::collective, static_cast<u8>(operation),
                           static_cast<u32>(mask), value, selector, site});
}

u64 active_mask_service(Thread *thread, u64 instruction, u64 site) {
  return wait_for(thread, {.kind = GpuThread::Wait::Kind::convergence, .value = instruction, .site = site});
}

u64 function_service(Thread *thread, u64 address, u64 site) {
  Block &block = *own(thread).block;
  if (!block.launch().kernel.module->has_function_at(address))
    block.fault(own(thread), site,
                fmt::format("called {:#x}, which is no function of the GPU image", address));
  return 0;
}

u64 stop_service(Thread *thread, u64 reason, u64 text, u64 site) {
  Block &block = *own(thread).block;
  switch (static_cast<Stop>(reason)) {
  case Stop::exit: block.exit(own(thread));
  case Stop::trap: block.fault(own(thread), site, "reached a trap");
  case Stop::stack_overflow: block.fault(own(thread), site, "ran out of stack");
  default: block.fault(own(thread), site, fmt::format("cannot go on: {}", pointer_to<const char>(text)));
  }
}

u64 convert_service(Thread * /*thread*/, u64 bits, u64 from, u64 to, u64 rounding) {
  return convert_number(bits, static_cast<Format>(from), static_cast<Format>(to),
                        static_cast<Rounding>(rounding));
}

u64 calculate_service(Thread * /*thread*/, u64 arithmetic, u64 format, u64 rounding, u64 a, u64 b, u64 c) {
  return calculate_rounded(static_cast<Arithmetic>(arithmetic), static_cast<Format>(format),
                           static_cast<Rounding>(rounding), {a, b, c});
}

} // namespace

const Services &services() {
  static constexpr Services table{.resolve = resolve_service,
                                  .poll = poll_service,
                                  .sleep = sleep_service,
                                  .nanoseconds = clock_service,
                                  .barrier = barrier_service,
                                  .collective = collective_service,
                                  .active_mask = active_mask_service,
                                  .require_function = function_service,
                                  .stop = stop_service,
                                  .convert = convert_service,
                                  .calculate = calculate_service,
                                  .vprintf = device_vprintf,
                                  .malloc = device_malloc,
                                  .free = device_free,
                                  .assert_fail = device_assert_fail};
  return table;
}

} // namespace ferry::sim
