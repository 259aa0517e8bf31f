#include "runtime/launch/kernel.h"

#include "support/error.h"

#include <cstring>

namespace ferry {

KernelTraits read_kernel_environment(Bytes environment) {
  struct Layout {
    std::uint8_t state_machine, nested_parallelism, mode;
    std::int32_t min_threads, max_threads, min_teams, max_teams, reduction_size, reduction_slots;
    Address location, dynamic_environment;
  } layout{};
  if (environment.size() != sizeof layout)
    fail("the kernel environment has {} bytes, which is not a layout that Ferry knows", environment.size());
  std::memcpy(&layout, environment.data(), sizeof layout);

  using Mode = KernelTraits::Mode;
  constexpr std::array modes{Mode::bare, Mode::generic, Mode::spmd, Mode::generic_as_spmd};
  if (layout.mode >= modes.size())
    fail("the kernel has execution mode {}, which is not supported", layout.mode);
  const auto positive = [](std::int32_t value) { return static_cast<std::uint32_t>(std::max(value, 0)); };
  return {modes.at(layout.mode), positive(layout.min_threads), positive(layout.max_threads),
          positive(layout.reduction_size), positive(layout.reduction_slots)};
}

unsigned Kernel::resident_blocks(Context &context, unsigned threads, std::uint32_t shared_bytes) const {
  constexpr std::uint64_t answer_mask = 0xffff;
  const std::uint64_t question = std::uint64_t{shared_bytes} << 32U | std::uint64_t{threads} << 16U;
  std::uint64_t known = occupancy.load(std::memory_order_relaxed);
  if ((known & ~answer_mask) != question) {
    known = question | context.resident_blocks(function, threads, shared_bytes);
    occupancy.store(known, std::memory_order_relaxed);
  }
  return known & answer_mask;
}

} // namespace ferry
