#include "runtime/launch/kernel.h"

#include "runtime/device/contract.h"
#include "support/error.h"

#include <cstring>

namespace ferry {

KernelTraits read_kernel_environment(Bytes environment, bool ferry_runtime) {
  if (environment.empty()) return {.ferry_runtime = ferry_runtime};
  struct Layout {
    std::uint8_t state_machine, nested_parallelism, mode;
    std::int32_t min_threads, max_threads, min_teams, max_teams, reduction_size, reduction_slots;
  } layout{};
  // Two pointers follow. Clang 23 has dropped the number of slots.
  constexpr std::size_t size_with_slots = 48, size_without_slots = 40;
  if (environment.size() != size_with_slots && environment.size() != size_without_slots)
    fail("the kernel environment has {} bytes, which is not a layout that Ferry knows", environment.size());
  std::memcpy(&layout, environment.data(), sizeof layout);
  if (environment.size() == size_without_slots) {
    layout.reduction_slots = 0;
    if (layout.reduction_size != 0 && !ferry_runtime)
      fail("teams reductions of clang 23 are supported only with Ferry's device runtime");
  }

  using Mode = KernelTraits::Mode;
  constexpr std::uint8_t spmd_without_loop = 6;
  constexpr std::array modes{Mode::bare, Mode::generic, Mode::spmd, Mode::generic_as_spmd};
  if (layout.mode >= modes.size() && layout.mode != spmd_without_loop)
    fail("the kernel has execution mode {}, which is not supported", layout.mode);
  if (layout.mode == spmd_without_loop && !ferry_runtime)
    fail("kernels built with -fopenmp-assume-teams-oversubscription are supported only with Ferry's device "
         "runtime");
  const auto positive = [](std::int32_t value) { return static_cast<std::uint32_t>(std::max(value, 0)); };
  KernelTraits traits{modes.at(layout.mode % modes.size()), positive(layout.min_threads),
                      positive(layout.max_threads),         positive(layout.reduction_size),
                      positive(layout.reduction_slots),     ferry_runtime};
  if (ferry_runtime && traits.mode != Mode::bare) {
    const contract::Mode mode = contract::mode_of(layout.mode, layout.reduction_slots);
    if (mode == contract::Mode::solo) traits.mode = Mode::solo;
    traits.style = static_cast<std::uint8_t>(contract::style_of(mode, traits.reduction_size != 0));
  }
  return traits;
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
